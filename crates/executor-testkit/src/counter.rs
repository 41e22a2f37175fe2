//! Counting runs and drops.

use crate::PATIENCE;
use parking_lot::{Condvar, Mutex};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// A count that can be waited for. Clones share it.
#[derive(Clone, Default)]
pub struct Counter(Arc<(Mutex<usize>, Condvar)>);

impl Counter {
    /// A count of zero.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one.
    pub fn increment(&self) {
        *self.0.0.lock() += 1;
        self.0.1.notify_all();
    }

    /// The count.
    pub fn get(&self) -> usize {
        *self.0.0.lock()
    }

    /// A closure that adds one when it is called.
    pub fn task(&self) -> impl FnOnce() + Send + use<> {
        let counter = self.clone();
        move || counter.increment()
    }

    /// A value that adds one when it is dropped.
    pub fn drop_token(&self) -> OnDrop {
        OnDrop::new(self.task())
    }

    /// Waits until the count is `count` or more.
    #[track_caller]
    pub fn await_at_least(&self, count: usize) {
        let is_reached = self.reaches_within(count, PATIENCE);
        assert!(is_reached, "gave up waiting for {count}, at {self:?}");
    }

    pub(crate) fn reaches_within(&self, count: usize, timeout: Duration) -> bool {
        let mut now = self.0.0.lock();
        (self.0.1).wait_while_for(&mut now, |now| *now < count, timeout);
        *now >= count
    }
}

impl fmt::Debug for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

/// A value whose destructor calls a closure: to count, to panic, or to call back into an executor.
pub struct OnDrop(Option<Box<dyn FnOnce() + Send>>);

impl OnDrop {
    /// A value that will call `action`.
    pub fn new(action: impl FnOnce() + Send + 'static) -> Self {
        Self(Some(Box::new(action)))
    }

    /// A closure that captures the value, and drops it if it is called.
    pub fn captured(self) -> impl FnOnce() + Send {
        move || drop(self)
    }
}

impl Drop for OnDrop {
    fn drop(&mut self) {
        if let Some(action) = self.0.take() {
            action();
        }
    }
}

impl fmt::Debug for OnDrop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("OnDrop")
    }
}
