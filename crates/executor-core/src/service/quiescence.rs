//! Waiting until an executor has nothing queued or running.
//!
//! Quiescence can be over before a woken waiter looks, so whoever sees it records that for all:
//!
//! 1. A waiter takes a number, passes a fence, and looks.
//! 2. Whoever may have ended the last task passes a fence, and looks if anybody is waiting.
//! 3. To look is to read the latest number, and then the condition. If it holds, every waiter up
//!    to that number is released. A later waiter is not: it may have submitted a task first.

use crate::error::WaitError;
use crate::notify::subscribers::Subscribers;
use crate::sync::Ordering::{AcqRel, Acquire, Relaxed, SeqCst};
use crate::sync::{AtomicU64, AtomicUsize, fence};
use crate::wait::blocking_call::Wait;
use std::time::Duration;

/// The threads that are in one executor's `await_quiescence`.
#[derive(Debug, Default)]
pub(super) struct Quiescence {
    waiting: AtomicUsize,
    /// The latest waiter's number.
    arrived: AtomicU64,
    /// The waiters up to this number may return.
    released: AtomicU64,
    wakers: Subscribers,
}

impl Quiescence {
    pub(super) fn wait(
        &self,
        timeout: Duration,
        is_quiescent: impl Fn() -> bool,
    ) -> Result<(), WaitError> {
        let mut wait = Wait::interruptible(timeout);
        let number = self.arrived.fetch_add(1, AcqRel) + 1;
        self.waiting.fetch_add(1, Relaxed);
        let _subscription = self.wakers.subscribe(wait.waker());
        self.notify(is_quiescent);
        let answer = wait.until(|| self.released.load(Acquire) >= number);
        self.waiting.fetch_sub(1, Relaxed);
        answer
    }

    #[inline]
    pub(super) fn notify(&self, is_quiescent: impl FnOnce() -> bool) {
        fence(SeqCst);
        if self.waiting.load(Relaxed) > 0 {
            self.look(is_quiescent);
        }
    }

    #[cold]
    fn look(&self, is_quiescent: impl FnOnce() -> bool) {
        let latest = self.arrived.load(Acquire);
        if is_quiescent() && self.released.fetch_max(latest, AcqRel) < latest {
            self.wakers.wake_all();
        }
    }
}
