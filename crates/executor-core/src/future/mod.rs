//! Tasks with a result: making them, and waiting for them.

mod erased_borrow;
mod future_task;
mod handle;
mod join;

pub use erased_borrow::ErasedBorrow;
pub use future_task::FutureTask;
pub use handle::{Canceller, TaskHandle};
