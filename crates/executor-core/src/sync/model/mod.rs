//! The facade under loom.

mod atomic;
mod explore;
mod time;

use std::sync::PoisonError;
use std::time::Duration;

pub use atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, await_change};
pub use explore::{Model, block_on, stop_exploring, unexplored};
pub use loom;
pub use loom::cell::UnsafeCell;
pub use loom::sync::MutexGuard;
pub use loom::sync::atomic::fence;
pub use loom::thread::{Builder as ThreadBuilder, JoinHandle, yield_now};
pub(crate) use time::{elapsed, origin};

/// Whether code is running under the model checker, which wants no spinning and tiny buffers.
pub const MODELLED: bool = true;

/// Declares a thread-local with a constant initial value.
#[macro_export]
#[doc(hidden)]
macro_rules! per_thread {
    ($(#[$doc:meta])* static $name:ident: $type:ty = $initial:expr;) => {
        $crate::sync::loom::thread_local!($(#[$doc])* static $name: $type = $initial);
    };
}

/// Model threads share one real thread, so one's panic would look like everyone's.
pub fn panicking() -> bool {
    false
}

/// Loom's mutex with parking_lot's interface.
#[derive(Debug, Default)]
pub struct Mutex<T>(loom::sync::Mutex<T>);

impl<T> Mutex<T> {
    /// Wraps `value`.
    pub fn new(value: T) -> Self {
        Self(loom::sync::Mutex::new(value))
    }

    /// Waits for the lock.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Built on a condition variable, because loom's own `park` reports false deadlocks.
#[derive(Debug, Default)]
pub(super) struct Bell {
    rung: Mutex<bool>,
    changed: loom::sync::Condvar,
}

impl Bell {
    pub(super) fn for_this_thread() -> Self {
        Self::default()
    }

    pub(super) fn wait(&self, timeout: Option<Duration>) {
        let mut rung = self.rung.lock();
        if !*rung && timeout.is_some_and(time::runs_out) {
            return;
        }
        while !*rung {
            rung = (self.changed.wait(rung)).unwrap_or_else(PoisonError::into_inner);
        }
        *rung = false;
    }

    pub(super) fn nap(&self, length: Duration) {
        time::pass(length);
    }

    pub(super) fn ring(&self) {
        *self.rung.lock() = true;
        self.changed.notify_one();
    }
}

pub(super) fn sleep(length: Duration) {
    time::pass(length);
    yield_now();
}
