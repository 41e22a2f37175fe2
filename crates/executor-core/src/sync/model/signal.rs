//! Putting a model thread to sleep.

use super::engine::{runs_out, wakes_spuriously};
use super::mutex::Mutex;
use super::{checker, time};
use std::sync::PoisonError;
use std::time::Duration;

/// Built on a condition variable, because loom's own `park` reports false deadlocks.
#[derive(Debug, Default)]
pub(in crate::sync) struct Signal {
    is_notified: Mutex<bool>,
    changed: checker::sync::Condvar,
}

impl Signal {
    pub(in crate::sync) fn for_this_thread() -> Self {
        Self::default()
    }

    pub(in crate::sync) fn wait(&self, timeout: Option<Duration>) {
        let mut is_notified = self.is_notified.lock();
        if let Some(timeout) = timeout.filter(|_| !*is_notified && runs_out()) {
            return time::pass(timeout);
        }
        while !*is_notified && !wakes_spuriously() {
            is_notified = (self.changed.wait(is_notified)).unwrap_or_else(PoisonError::into_inner);
        }
        *is_notified = false;
    }

    pub(in crate::sync) fn nap(&self, length: Duration) {
        time::pass(length);
    }

    pub(in crate::sync) fn notify(&self) {
        *self.is_notified.lock() = true;
        self.changed.notify_one();
    }
}
