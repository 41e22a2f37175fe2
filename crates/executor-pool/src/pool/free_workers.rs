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
use crate::queue::OfferError;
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
                return;
            }
        }
    }

    /// The tasks that have been counted out.
    pub(super) fn finished(&self) -> u64 {
        self.counts.delivered.load(SeqCst) + self.counts.withdrawn.load(SeqCst)
    }

    /// Whether fewer than `limit` of the tasks that came in are unfinished. The queue has `accepted`
    /// that many. The ins are read before the outs, so this never errs towards a refusal.
    fn has_fewer_unfinished(&self, accepted: u64, limit: usize) -> bool {
        let ins = accepted + self.counts.handed.load(SeqCst);
        let is_below = |outs: u64| ins.saturating_sub(outs) < limit as u64;
        // Busy workers may be holding counts back. Adding those up is worth it beside an idle one.
        is_below(self.finished())
            || self.counts.idle.load(SeqCst) > 0 && is_below(self.finished_by_scan())
    }

    /// The same as [`Self::finished`], from each worker's own count of tasks that are wholly over.
    pub(super) fn finished_by_scan(&self) -> u64 {
        self.lifecycle.metrics().finished() + self.counts.withdrawn.load(SeqCst)
    }

    /// Whether the overflow list is using up the room that the queue has.
    pub(super) fn is_overflowing(&self) -> bool {
        let overflow = self.work.overflow_len();
        overflow > 0 && {
            let (counts, capacity) = (self.queue().rough_counts(), self.queue().capacity());
            let limit = capacity.saturating_add(self.lifecycle.pool_size());
            counts.len + overflow >= capacity && !self.has_fewer_unfinished(counts.accepted, limit)
        }
    }

    /// Offers `task` to the queue, within the bound on the queue and the list together.
    pub(super) fn offer(&self, task: Task) -> Result<(), OfferError<Task>> {
        match self.is_overflowing() {
            true => Err(OfferError::Full(task)),
            false => self.queue().offer(task),
        }
    }

    /// Queues a task for which the queue had no room, if a worker is free.
    #[cold]
    pub(super) fn offer_to_free_worker(self: &Arc<Self>, mut task: Task, full: Full) -> Admission {
        let (queue, capacity) = (self.queue(), self.queue().capacity());
        let workers = match full {
            Full::AtMax => self.limits.load().max,
            Full::OutOfThreads => self.lifecycle.pool_size(),
        };
        // A free worker is of no use to a task that is not due.
        while matches!(self.waits_in, WaitsIn::Signals | WaitsIn::SynchronousQueue) {
            let len = queue.rough_counts().len.min(capacity);
            if len < capacity {
                match self.offer(task) {
                    Ok(()) => return Ok(()),
                    Err(OfferError::Full(back)) => task = back,
                    Err(closed) => return Err((closed.into_item(), Refusal::Shutdown)),
                }
            }
            let is_free =
                || self.has_fewer_unfinished(queue.rough_counts().accepted, workers + len);
            // A lone worker runs tasks in order, and could overtake one that is being moved.
            if workers == 1 && len > 0 || !is_free() {
                break;
            }
            let mut unplaced = Some(task);
            let has_pushed = self.work.push_overflow(|| {
                // A shutdown sets the state and then looks at the list, so one sees the other.
                if self.lifecycle.run_state() != RunState::Running || !is_free() {
                    return None;
                }
                (len > 0).then(|| queue.poll()).flatten().or_else(|| {
                    self.counts.handed.fetch_add(1, SeqCst);
                    unplaced.take()
                })
            });
            self.after_overflow(has_pushed, full);
            let Some(back) = unplaced else { return Ok(()) };
            match queue.offer(back) {
                Ok(()) => return Ok(()),
                Err(OfferError::Full(back)) if self.lifecycle.run_state() == RunState::Running => {
                    task = back;
                }
                Err(closed) => return Err((closed.into_item(), Refusal::Shutdown)),
            }
        }
        Err((task, Refusal::Full(full)))
    }

    fn after_overflow(self: &Arc<Self>, has_pushed: bool, full: Full) {
        match self.waits_in {
            // A last worker may have stayed for a task that never came.
            _ if !has_pushed => self.try_terminate(),
            WaitsIn::Signals => self.queue().signals().item_added(),
            // Those that were in the queue would have taken the task, so this wakes few.
            _ => self.workers.wake_all(),
        }
        if has_pushed && matches!(full, Full::AtMax) {
            // The free worker may have retired: see `retire_if`.
            self.add_idle_worker(|now| now.workers() < self.limits.load().max);
        }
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
