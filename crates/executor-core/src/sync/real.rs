//! The facade in an ordinary build.

use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

pub use super::back_off_mutex::BackOffMutex;
pub use super::std_mutex::Mutex;
pub use std::sync::MutexGuard;
pub use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, fence};
pub use std::thread::{Builder as ThreadBuilder, JoinHandle, panicking, yield_now};

/// Whether code is running under the model checker, which wants no spinning and tiny buffers.
pub const MODELLED: bool = false;

/// Declares a thread-local with a constant initial value.
#[macro_export]
#[doc(hidden)]
macro_rules! per_thread {
    ($(#[$doc:meta])* static $name:ident: $type:ty = $initial:expr;) => {
        ::std::thread_local!($(#[$doc])* static $name: $type = const { $initial });
    };
}

/// On Windows, std turns a timeout of 2^32 ms, or 49.7 days, into none at all. So a longer wait is
/// made of several.
const LONGEST_PARK: Duration = Duration::from_secs(49 * 24 * 60 * 60);

/// Puts one thread to sleep and wakes it. An early notification is kept; a wait may end early.
#[derive(Debug)]
pub(super) struct Signal(thread::Thread);

impl Signal {
    pub(super) fn for_this_thread() -> Self {
        Self(thread::current())
    }

    pub(super) fn wait(&self, timeout: Option<Duration>) {
        match timeout {
            Some(timeout) => thread::park_timeout(timeout.min(LONGEST_PARK)),
            None => thread::park(),
        }
    }

    /// A wait so short that it is part of backing off, and always runs out.
    pub(super) fn nap(&self, length: Duration) {
        thread::park_timeout(length);
    }

    pub(super) fn notify(&self) {
        self.0.unpark();
    }
}

/// The instant from which the system clock counts.
pub(crate) fn origin() -> Instant {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    *ORIGIN
}

/// The time since [`origin`].
#[inline]
pub(crate) fn elapsed() -> Duration {
    origin().elapsed()
}

/// The same in nanoseconds.
#[inline]
pub(crate) fn nanos() -> u64 {
    elapsed().as_nanos() as u64
}

/// Whether a contended lock is left to the checker, as a `Mutex` is. Only loom does that.
#[inline]
pub(crate) fn abstracts_locks() -> bool {
    false
}

/// How a thread waits for a lock if [`abstracts_locks`].
pub(crate) fn await_change(_word: &AtomicU64, _locked: u64) {}
