//! Marking a thread, such as a timer's, that must not wait for room in an executor.

use crate::context;
use crate::error::contain;

/// Whether this thread may wait for room. If not, what it hands on goes through a `Backlog`.
#[inline]
pub fn may_block() -> bool {
    !context::get(|it| &it.must_not_block)
}

/// Runs `body`, and contains its panic, as a thread that [may not block](may_block).
pub fn without_blocking(body: impl FnOnce()) {
    let _outer = context::replace(|it| &it.must_not_block, true);
    contain(body);
}
