//! Counting tasks in and out.

use super::Pool;
use executor_core::runtime::Wait;
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::sync::{AtomicU64, AtomicUsize};
use executor_core::{Stats, WaitError};
use std::time::Duration;

/// What neither the inbox nor the desks count.
#[derive(Default)]
pub(super) struct Counts {
    /// Turns of virtual threads, other than the first.
    pub(super) resumed: AtomicU64,
    /// Forks into a scope by threads that are not the pool's.
    pub(super) foreign_forks: AtomicU64,
    /// Tasks that `shutdown_now` took out.
    pub(super) withdrawn: AtomicU64,
    pub(super) rejected: AtomicU64,
    pub(super) largest_size: AtomicUsize,
}

impl Pool {
    fn submitted(&self) -> u64 {
        let pushed: u64 = self.desks.all().iter().map(|desk| desk.pushes.get()).sum();
        pushed + self.inbox.accepted() + self.counts.foreign_forks.load(SeqCst)
    }

    /// A task is counted in before it can be counted out, and the outs are read first. So if the
    /// two are equal, there was a moment between the readings when no task was inside. Offers need
    /// no count: each ends within a task.
    pub(super) fn has_no_tasks(&self) -> bool {
        let out = self.ledger.finished() + self.counts.withdrawn.load(SeqCst);
        out == self.submitted() + self.counts.resumed.load(SeqCst)
    }

    pub(crate) fn is_quiescent(&self) -> bool {
        self.has_no_tasks() && self.seats.active() == 0
    }

    pub(crate) fn await_quiescence(&self, timeout: Duration) -> Result<(), WaitError> {
        if self.parts.context.is_entered() {
            return Err(WaitError::TimedOut);
        }
        let mut wait = Wait::interruptible(timeout);
        let _subscription = self.quiescence.subscribe(wait.waker());
        wait.until(|| self.is_quiescent())
    }

    pub(crate) fn steals(&self) -> u64 {
        self.desks.all().iter().map(|desk| desk.steals.get()).sum()
    }

    pub(crate) fn queued_on_desks(&self) -> usize {
        self.desks.all().iter().map(|desk| desk.tasks.len()).sum()
    }

    pub(crate) fn stats(&self) -> Stats {
        let mut stats = self.ledger.stats();
        stats.pool_size = self.control.load().workers();
        stats.active = self.seats.active();
        stats.largest_pool_size = self.counts.largest_size.load(Relaxed);
        stats.queued = self.inbox.line.len() + self.queued_on_desks();
        stats.submitted = self.submitted();
        stats.rejected = self.counts.rejected.load(Relaxed);
        stats.panicked = self.parts.context.panicked();
        stats
    }
}
