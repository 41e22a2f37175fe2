//! Marking a thread, such as a timer's, that must not wait for room in an executor.

use crate::error::contain;
use std::cell::Cell;

crate::per_thread! {
    static MAY_BLOCK: Cell<bool> = Cell::new(true);
}

/// Whether this thread may wait for room. If not, what it hands on goes through a `Backlog`.
#[inline]
pub fn may_block() -> bool {
    MAY_BLOCK.try_with(Cell::get).unwrap_or(true)
}

/// Runs `body`, and contains its panic, as a thread that [may not block](may_block).
pub fn without_blocking(body: impl FnOnce()) {
    let outer = MAY_BLOCK.try_with(|it| it.replace(false)).unwrap_or(true);
    contain(body);
    _ = MAY_BLOCK.try_with(|it| it.set(outer));
}
