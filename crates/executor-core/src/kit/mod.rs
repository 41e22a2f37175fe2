//! The parts for writing an executor that keeps this library's promises.
//!
//! You write the queue. The crate's example `fixed_pool` is a whole executor.
//!
//! | Part | Does |
//! |---|---|
//! | [`Lifecycle`], from [`CommonSettings`] | The run state, refusals, counts, hooks and termination |
//! | [`Worker`], on your [`TaskSource`] | Starts threads, and runs tasks with their panics and interrupts |
//! | [`Owner`] | Closes the executor when it is dropped |
//! | [`Timers`] | Keeps a scheduler's delayed and periodic tasks until they are due |
//! | `Fiber`, behind the feature `fibers` | Suspends a task that waits, so that one thread can run many in simulated time |
//! | `contract`, behind the feature of that name | Tests your executor as this library's are tested |

#[cfg(feature = "contract")]
pub mod contract;
#[cfg(feature = "fibers")]
mod fiber;
mod timers;

pub use crate::service::lifecycle::Lifecycle;
pub use crate::service::metrics::Load;
pub use crate::service::owner::Owner;
pub use crate::service::room::RoomWatch;
pub use crate::service::settings::CommonSettings;
pub use crate::service::worker::{TaskId, TaskSource, Worker};
#[cfg(feature = "fibers")]
pub use fiber::{Fiber, FiberHost};
pub use timers::Timers;
