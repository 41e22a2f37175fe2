//! The facade under a model checker: what loom and shuttle have in common.

#[cfg_attr(executor_loom, path = "loom/mod.rs")]
#[cfg_attr(executor_shuttle, path = "shuttle.rs")]
mod engine;
mod threads;
mod time;

use super::Parker;
use std::pin::pin;
use std::sync::PoisonError;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

pub use checker::sync::MutexGuard;
pub use checker::sync::atomic::fence;
pub use checker::thread::{JoinHandle, yield_now};
pub use engine::*;
use threads::PanicWatch;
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

fn is_full_search() -> bool {
    std::env::var_os("EXECUTOR_MODELS_FULL").is_some()
}

/// The checker's mutex without poisoning.
#[derive(Debug, Default)]
pub struct Mutex<T>(checker::sync::Mutex<T>);

impl<T> Mutex<T> {
    /// Wraps `value`.
    pub fn new(value: T) -> Self {
        Self(checker::sync::Mutex::new(value))
    }

    /// Waits for the lock.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Built on a condition variable, because loom's own `park` reports false deadlocks.
#[derive(Debug, Default)]
pub(super) struct Signal {
    is_notified: Mutex<bool>,
    changed: checker::sync::Condvar,
}

impl Signal {
    pub(super) fn for_this_thread() -> Self {
        Self::default()
    }

    pub(super) fn wait(&self, timeout: Option<Duration>) {
        let mut is_notified = self.is_notified.lock();
        if let Some(timeout) = timeout.filter(|_| !*is_notified && runs_out()) {
            return time::pass(timeout);
        }
        while !*is_notified && !wakes_spuriously() {
            is_notified = (self.changed.wait(is_notified)).unwrap_or_else(PoisonError::into_inner);
        }
        *is_notified = false;
    }

    pub(super) fn nap(&self, length: Duration) {
        time::pass(length);
    }

    pub(super) fn notify(&self) {
        *self.is_notified.lock() = true;
        self.changed.notify_one();
    }
}

/// Runs `future` on this model thread. It is polled only when woken, so a lost wake-up deadlocks.
pub fn block_on<F: Future>(future: F) -> F::Output {
    let (mut future, parker) = (pin!(future), Parker::current());
    let waker = Waker::from(parker.clone());
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => parker.park(None),
        }
    }
}
