//! The bound on virtual threads.
//!
//! The pool bounds only the tasks that have not started. A suspended thread is in no queue, so
//! each holds a seat from here for as long as its future lives.

use crate::alarm::Alarm;
use executor_core::RejectReason;
use executor_core::runtime::{Wait, Waiters, WakeOrder};
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::sync::{Arc, AtomicUsize, fence};
use std::time::Duration;

pub(super) struct Seats {
    pub(super) bound: usize,
    taken: AtomicUsize,
    waiters: Waiters,
    alarm: Option<Alarm>,
}

/// Dropping it gives the seat back.
pub(super) struct Seat(Arc<Seats>);

impl Seats {
    pub(super) fn new(bound: usize, alarm: Option<Alarm>) -> Arc<Self> {
        Arc::new(Self {
            bound,
            taken: AtomicUsize::new(0),
            waiters: Waiters::new(WakeOrder::OldestFirst),
            alarm,
        })
    }

    pub(super) fn taken(&self) -> usize {
        self.taken.load(SeqCst)
    }

    pub(super) fn try_take(self: &Arc<Self>) -> Option<Seat> {
        let one_more = |taken| (taken < self.bound).then_some(taken + 1);
        let before = self.taken.fetch_update(SeqCst, Relaxed, one_more).ok()?;
        if let Some(alarm) = &self.alarm {
            alarm.observe(before + 1);
        }
        Some(Seat(Arc::clone(self)))
    }

    /// Waits for a seat. Whoever makes `is_closed` true must then call [`Self::wake_all`].
    pub(super) fn await_one(
        self: &Arc<Self>,
        is_closed: impl Fn() -> bool,
    ) -> Result<Seat, RejectReason> {
        let attempt = || match is_closed() {
            true => Some(Err(RejectReason::Shutdown)),
            false => self.try_take().map(Ok),
        };
        let has_answer = || is_closed() || self.taken() < self.bound;
        let mut wait = Wait::interruptible(Duration::MAX);
        let waited = self.waiters.wait_for(&mut wait, attempt, has_answer);
        waited.unwrap_or(Err(RejectReason::Interrupted))
    }

    pub(super) fn wake_all(&self) {
        self.waiters.notify_all();
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let Self(seats) = self;
        let taken = seats.taken.fetch_sub(1, SeqCst) - 1;
        // As the protocol of `Waiters` requires.
        fence(SeqCst);
        seats.waiters.notify(|| taken <= seats.bound / 2);
    }
}
