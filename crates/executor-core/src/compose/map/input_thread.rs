//! Reading an input that blocks on a thread of its own, so that a map can wait for results too.

use crate::error::contain;
use crate::notify::subscribers::{Subscribers, Subscription};
use crate::sync::Ordering::{Acquire, Release};
use crate::sync::{Arc, AtomicBool, Mutex, ThreadBuilder};
use crate::wait::blocking_call::Wait;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::task::Waker;
use std::{fmt, io, thread};

/// The input of a map after [`with_input_thread`](crate::Map::with_input_thread).
pub struct InputThread<T> {
    slot: Arc<Slot<T>>,
    signal: Arc<InputSignal>,
    has_ended: bool,
}

/// What the input's `next` returned, or its panic.
type Slot<T> = Mutex<Option<thread::Result<Option<T>>>>;

/// The state of the slot between the two threads. Each changes it and then wakes the other.
#[derive(Default)]
pub(super) struct InputSignal {
    is_full: AtomicBool,
    is_closed: AtomicBool,
    changes: Subscribers,
}

impl InputSignal {
    /// Whether [`InputThread::next`] would return without blocking.
    pub(super) fn is_ready(&self) -> bool {
        self.is_full.load(Acquire)
    }

    pub(super) fn subscribe(&self, waker: Waker) -> Subscription {
        self.changes.subscribe(waker)
    }

    fn set(&self, flag: &AtomicBool, value: bool) {
        flag.store(value, Release);
        self.changes.wake_all();
    }

    fn await_until(&self, condition: impl Fn() -> bool) {
        if !condition() {
            let mut wait = Wait::uninterruptible();
            let _changes = self.subscribe(wait.waker());
            _ = wait.until(condition);
        }
    }
}

impl<T: Send + 'static> InputThread<T> {
    pub(super) fn start(
        mut items: impl Iterator<Item = T> + Send + 'static,
        signal: &Arc<InputSignal>,
    ) -> io::Result<Self> {
        let (slot, signal) = (Arc::<Slot<T>>::default(), Arc::clone(signal));
        let this = Self {
            slot: Arc::clone(&slot),
            signal: Arc::clone(&signal),
            has_ended: false,
        };
        let read = move || {
            let is_closed = || signal.is_closed.load(Acquire);
            while !is_closed() {
                let next = catch_unwind(AssertUnwindSafe(|| items.next()));
                let is_last = !matches!(next, Ok(Some(_)));
                *slot.lock() = Some(next);
                signal.set(&signal.is_full, true);
                if is_last {
                    return;
                }
                signal.await_until(|| !signal.is_ready() || is_closed());
            }
        };
        let builder = ThreadBuilder::new().name("map-input".to_owned());
        builder.spawn(|| contain(read)).map(|_detached| this)
    }
}

impl<T> Iterator for InputThread<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        if self.has_ended {
            return None;
        }
        self.signal.await_until(|| self.signal.is_ready());
        let next = self.slot.lock().take()?;
        self.has_ended = !matches!(next, Ok(Some(_)));
        // The end stays ready.
        self.signal.set(&self.signal.is_full, self.has_ended);
        next.unwrap_or_else(|payload| resume_unwind(payload))
    }
}

impl<T> Drop for InputThread<T> {
    fn drop(&mut self) {
        self.signal.set(&self.signal.is_closed, true);
    }
}

impl<T> fmt::Debug for InputThread<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InputThread").finish_non_exhaustive()
    }
}
