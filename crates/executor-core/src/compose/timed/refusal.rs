//! Telling the contents of a refused task why it is being dropped.

use crate::service::rejected::{RejectReason, Rejected};
use std::cell::Cell;

crate::per_thread! {
    /// A task cannot be opened, and may have been wrapped, so this is how the reason gets inside.
    static REFUSAL: Cell<Option<RejectReason>> = Cell::new(None);
}

/// Drops a refused task. A destructor inside it can [take](take_refusal) the reason.
#[cold]
pub fn drop_refused(refused: Rejected) {
    _ = REFUSAL.try_with(|refusal| refusal.set(Some(refused.reason())));
    drop(refused);
    take_refusal();
}

/// Why the task that this thread is dropping was refused, if it was.
pub fn take_refusal() -> Option<RejectReason> {
    REFUSAL.try_with(Cell::take).ok().flatten()
}
