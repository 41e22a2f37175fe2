//! One thread's means to sleep until it is woken: Java's `LockSupport`.

use super::Ordering::{AcqRel, Acquire};
use super::backend::Signal;
use super::{Arc, AtomicBool};
use std::cell::OnceCell;
use std::task::Wake;
use std::time::Duration;

crate::per_thread! {
    static CURRENT: OnceCell<Arc<Parker>> = OnceCell::new();
}

/// A permit that any thread can grant and that only the owning thread waits for.
///
/// It converts to a `Waker`, so threads and futures can wait in the same lists. A permit may be
/// left over from an earlier wait, so every caller parks in a loop around its own condition.
#[derive(Debug)]
pub struct Parker {
    permit: AtomicBool,
    signal: Signal,
}

impl Parker {
    /// The calling thread's parker, or a fresh one while its thread-locals are being destroyed.
    pub fn current() -> Arc<Self> {
        CURRENT
            .try_with(|parker| Arc::clone(parker.get_or_init(Self::fresh)))
            .unwrap_or_else(|_| Self::fresh())
    }

    /// Another parker for the calling thread, with a permit of its own.
    pub(crate) fn fresh() -> Arc<Self> {
        Arc::new(Self {
            permit: AtomicBool::new(false),
            signal: Signal::for_this_thread(),
        })
    }

    /// Sleeps until there is a permit or the time is up, or perhaps less, and uses up the permit.
    pub fn park(&self, timeout: Option<Duration>) {
        if !self.has_permit() {
            self.signal.wait(timeout);
        }
        self.use_permit();
    }

    /// Like [`park`](Self::park), for a moment. The checker lets a nap run out every time.
    pub(crate) fn nap(&self, length: Duration) {
        if !self.has_permit() {
            self.signal.nap(length);
        }
        self.use_permit();
    }

    /// Sleeps until there is a permit, and leaves it in place.
    pub(crate) fn await_permit(&self) {
        while !self.has_permit() {
            self.signal.wait(None);
        }
    }

    pub(crate) fn has_permit(&self) -> bool {
        self.permit.load(Acquire)
    }

    pub(crate) fn use_permit(&self) {
        self.permit.swap(false, AcqRel);
    }

    /// Grants the permit.
    pub fn unpark(&self) {
        self.permit.swap(true, AcqRel);
        self.signal.notify();
    }
}

impl Wake for Parker {
    fn wake(self: Arc<Self>) {
        self.unpark();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.unpark();
    }
}
