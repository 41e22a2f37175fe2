//! The facade in the tour's levels, where a person is the scheduler.
//!
//! Threads are real, but each reports its operations to a [`Scheduler`], which lets one run at a
//! time. So every atomic is `SeqCst`. The clock stands still, and no timed wait runs out.

mod atomic;
mod mutex;
mod scheduler;
mod threads;

use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub(crate) use atomic::await_change;
pub use atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize};
pub use mutex::{Mutex, Mutex as BackOffMutex, MutexGuard};
pub use scheduler::{Action, Awaited, Operation, Scheduler, has_fault, set_scheduler};
pub use std::sync::atomic::fence;
pub use std::thread::{panicking, yield_now};
pub(super) use threads::Signal;
pub use threads::{JoinHandle, ThreadBuilder};

/// As under a model checker, nothing spins and buffers are tiny.
pub const MODELLED: bool = true;

/// Declares a thread-local with a constant initial value.
#[macro_export]
#[doc(hidden)]
macro_rules! per_thread {
    ($(#[$doc:meta])* static $name:ident: $type:ty = $initial:expr;) => {
        ::std::thread_local!($(#[$doc])* static $name: $type = const { $initial });
    };
}

pub(crate) fn origin() -> Instant {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    *ORIGIN
}

pub(crate) fn elapsed() -> Duration {
    Duration::ZERO
}

pub(crate) fn nanos() -> u64 {
    0
}

/// The scheduler is told of a thread that waits for a lock, so it must not sleep in its own way.
pub(crate) fn abstracts_locks() -> bool {
    true
}
