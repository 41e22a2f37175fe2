//! A free worker is room, even if the queue is full.
//!
//! A worker is free from just before it delivers a result until it gets its next task. So the pool
//! has room while it has fewer unfinished tasks than workers and queued tasks together. To keep that
//! count off the usual path:
//!
//! 1. Tasks are counted in by the queue, which does so anyway.
//! 2. A worker counts them out in one step when it runs out of work.
//! 3. Only if the queue may hold fewer tasks than there are workers does it count out each one
//!    before the result. With a longer queue, a caller with one task for each worker cannot fill it.

use super::state::{Admission, Full, Pool, Refusal, WaitsIn};
use executor_core::runtime::Subscription;
use executor_core::sync::Arc;
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::{RunState, Task};
use std::task::Waker;

impl Pool {
    /// Applies rule 3 to the present sizes.
    pub(super) fn choose_counting(&self) {
        loop {
            let is_short = || self.queue().assured_capacity() < self.limits.load().max;
            let counts_each = is_short() || self.waits_in == WaitsIn::Scheduler;
            // Another tuner may have stored an older answer.
            if self.counts_each_result.swap(counts_each, SeqCst) == counts_each {
                break;
            }
        }
        if self.counts_each_result.load(SeqCst) {
            // A busy worker may be holding back many counts by rule 2.
            (self.lifecycle.metrics()).report_finished(|count| self.count_out(count));
        }
    }

    pub(super) fn count_out(&self, count: u64) {
        self.counts.delivered.fetch_add(count, SeqCst);
    }

    /// The tasks that have been counted out.
    pub(super) fn finished(&self) -> u64 {
        self.counts.delivered.load(SeqCst) + self.counts.withdrawn.load(SeqCst)
    }

    /// Whether fewer than `limit` tasks are unfinished, if the overflow list has that length. The ins
    /// are read before the outs, so this never errs towards a refusal.
    fn has_fewer_unfinished(&self, overflow: usize, limit: usize) -> bool {
        let ins = self.queue().rough_counts().accepted + self.not_queued() + overflow as u64;
        let is_below = |outs: u64| ins.saturating_sub(outs) < limit as u64;
        // Busy workers may be holding counts back. Adding those up is worth it beside an idle one.
        is_below(self.finished())
            || self.counts.idle.load(SeqCst) > 0 && is_below(self.finished_by_scan())
    }

    /// The same as [`Self::finished`], from each worker's own count of tasks that are wholly over.
    pub(super) fn finished_by_scan(&self) -> u64 {
        self.lifecycle.metrics().finished() + self.counts.withdrawn.load(SeqCst)
    }

    /// Accepts a task for which the queue had no room, if a worker is free.
    #[cold]
    pub(super) fn offer_to_free_worker(self: &Arc<Self>, task: Task, full: Full) -> Admission {
        // A free worker is of no use to a task that is not due.
        if matches!(self.waits_in, WaitsIn::DelayQueue | WaitsIn::Scheduler) {
            return Err((task, Refusal::Full(full)));
        }
        let (queue, capacity) = (self.queue(), self.queue().capacity());
        let workers = match full {
            Full::AtMax => self.limits.load().max,
            Full::OutOfThreads => self.lifecycle.pool_size(),
        };
        let is_free = |len: usize, overflow: usize| {
            self.has_fewer_unfinished(overflow, workers + len.min(capacity))
        };
        // The usual refusal takes no lock. Under the lock, the queue is also asked once more.
        let len = queue.rough_counts().len;
        if len >= capacity && self.work.overflow_len() == 0 && !is_free(len, 0) {
            return Err((task, Refusal::Full(full)));
        }
        // A shutdown sets the state and then looks at the list, so one of us sees the other.
        let is_running = || self.lifecycle.run_state() == RunState::Running;
        let refused = (self.work).overflow(task, |len, list| is_running() && is_free(len, list));
        // The list was not empty for a moment, which may have held these up.
        self.notify_quiescence();
        self.try_terminate();
        match refused {
            Some(task) if is_running() => return Err((task, Refusal::Full(full))),
            Some(task) => return Err((task, Refusal::Shutdown)),
            None if self.work.overflow_len() == 0 => {}
            None if self.waits_in == WaitsIn::Signals => queue.signals().item_added(),
            // A worker may be entering the queue. None is asleep there, or it would have the task.
            None => self.workers.wake_all(),
        }
        if let Full::AtMax = full {
            // The free worker may have retired: see `retire_if`. Or its start has failed, and if
            // this one fails too, the task waits beyond the bound.
            self.add_idle_worker(|now| now.workers() < workers && !self.work.is_empty());
        }
        Ok(())
    }

    /// Counts a worker that has no task, until [`Self::end_idling`].
    pub(super) fn begin_idling(&self) {
        self.counts.idle.fetch_add(1, Relaxed);
    }

    pub(super) fn end_idling(&self) {
        self.counts.idle.fetch_sub(1, Relaxed);
        self.idle_watchers.wake_all();
    }

    /// If a worker is idle, has `waker` woken when that may have changed.
    pub(super) fn watch_idle_workers(&self, waker: Waker) -> Option<Subscription> {
        let subscription = self.idle_watchers.subscribe(waker);
        (self.counts.idle.load(Relaxed) > 0).then_some(subscription)
    }
}
