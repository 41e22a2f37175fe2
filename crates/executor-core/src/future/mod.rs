//! Tasks with a result: making them, and waiting for them.

mod cancel_on_drop;
mod erased_borrow;
mod exited;
mod future_task;
mod handle;
mod held;
mod join;

pub use cancel_on_drop::CancelOnDrop;
pub use erased_borrow::ErasedBorrow;
pub use exited::Exited;
pub use future_task::FutureTask;
pub use handle::{Canceller, TaskHandle};
pub use held::HeldTask;
