//! The facade under a model checker: what loom and shuttle have in common.

mod block_on;
#[cfg_attr(executor_loom, path = "loom/mod.rs")]
#[cfg_attr(executor_shuttle, path = "shuttle.rs")]
mod engine;
mod mutex;
mod once_lock;
mod search;
mod signal;
mod threads;
mod time;

pub use block_on::block_on;
pub use checker::sync::MutexGuard;
pub use checker::sync::atomic::fence;
pub use checker::thread::{JoinHandle, yield_now};
pub use engine::*;
pub use mutex::{Mutex, Mutex as BackOffMutex};
pub use once_lock::OnceLock;
pub(super) use signal::Signal;
pub use threads::{ThreadBuilder, panicking};
pub(crate) use time::{elapsed, nanos, origin};

/// Whether code is running under the model checker, which wants no spinning and tiny buffers.
pub const MODELLED: bool = true;

/// Declares a thread-local with a constant initial value.
#[macro_export]
#[doc(hidden)]
macro_rules! per_thread {
    ($(#[$doc:meta])* static $name:ident: $type:ty = $initial:expr;) => {
        $crate::sync::checker::thread_local!($(#[$doc])* static $name: $type = $initial);
    };
}

/// Declares a static that each execution makes anew, and drops as its first thread ends.
#[macro_export]
#[doc(hidden)]
macro_rules! per_process {
    (static $name:ident: $type:ty = $initial:expr;) => {
        $crate::sync::checker::lazy_static!(static ref $name: $type = $initial;);
    };
}
