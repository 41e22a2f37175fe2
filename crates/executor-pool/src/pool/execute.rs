//! Where a new task goes: to a core worker, into the queue, to an extra worker, to a free
//! worker, or back.

use super::add_worker::{NotStarted, Prestart};
use super::settings::Growth;
use super::state::{Admission, Full, Pool, Refusal, RejectionPolicy};
use crate::queue::OfferError;
use executor_core::runtime::ControlWord;
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::sync::{Arc, fence};
use executor_core::{Rejected, RunState, Task};

impl Pool {
    #[inline]
    pub(crate) fn execute(self: &Arc<Self>, task: Task) -> Result<(), Rejected> {
        self.queue_or_else(task, Self::execute_slow)
    }

    #[inline]
    pub(crate) fn try_execute(self: &Arc<Self>, task: Task) -> Result<(), Rejected> {
        self.queue_or_else(task, Self::try_execute_slow)
    }

    /// The usual case alone: a running pool that has its workers, and room in the queue.
    ///
    /// It is kept apart because each move of a task through a general result type is a copy of 56
    /// bytes, and those would cost more than all the rest.
    #[inline(always)]
    fn queue_or_else(
        self: &Arc<Self>,
        task: Task,
        slow_path: impl FnOnce(&Arc<Self>, Task) -> Result<(), Rejected>,
    ) -> Result<(), Rejected> {
        let _notice = task.queue_notice();
        let is_plain = !self.lifecycle.must_capture(&task);
        let mut unplaced = Some(task);
        if let Some(task) = &mut unplaced {
            self.lifecycle.context().adopt(task);
        }
        let now = self.control().load();
        if is_plain
            && !self.options.remove_on_cancel
            && now.state() == RunState::Running
            && !self.wants_worker(now)
            && self.work.overflow_len() == 0
        {
            self.queue().offer_from(&mut unplaced);
        }
        if let Some(task) = unplaced {
            return slow_path(self, task);
        }
        self.recheck_after_queueing(Prestart::None);
        Ok(())
    }

    #[cold]
    fn execute_slow(self: &Arc<Self>, task: Task) -> Result<(), Rejected> {
        let _check = self.check_for_cancel(&task);
        match self.admit_unless(self.lifecycle.adopt(task), || self.will_wait_for_room()) {
            Ok(()) => Ok(()),
            Err((task, Refusal::Full(full))) => self.apply_policy(task, full),
            Err((task, refusal)) => Err(self.refuse(task, refusal)),
        }
    }

    #[cold]
    fn try_execute_slow(self: &Arc<Self>, task: Task) -> Result<(), Rejected> {
        let _check = self.check_for_cancel(&task);
        (self.admit(self.lifecycle.adopt(task)))
            .map_err(|(task, refusal)| self.refuse(task, refusal))
    }

    /// Whether a submitter that finds the queue full waits for as long as it takes. A free worker
    /// then makes room by itself, and the overflow list would only make a flood twice as slow.
    fn will_wait_for_room(&self) -> bool {
        !self.counts_each_result.load(Relaxed)
            && !self.options.strict_order
            && matches!(self.settings.lock().policy, RejectionPolicy::Block)
    }

    /// Places a task, if need be in the room of those that have waited too long.
    pub(super) fn admit(self: &Arc<Self>, task: Task) -> Admission {
        self.admit_unless(task, || false)
    }

    /// The same, but without step 4 if the submitter `will_wait`.
    fn admit_unless(self: &Arc<Self>, mut task: Task, will_wait: impl Fn() -> bool) -> Admission {
        task.enter_queue();
        let mut admission = match self.place(task, &will_wait) {
            Err((task, Refusal::Full(_))) if self.lifecycle.queue_watch().make_room() => {
                self.place(task, &will_wait)
            }
            settled => settled,
        };
        if let Err((task, _)) = &mut admission {
            task.leave_queue();
        }
        admission
    }

    /// The JDK's three steps, and a fourth.
    #[inline]
    fn place(self: &Arc<Self>, mut task: Task, will_wait: impl Fn() -> bool) -> Admission {
        let now = self.control().load();
        if now.state() != RunState::Running {
            return Err((task, Refusal::Shutdown));
        }
        // 1. A new worker, if the pool is short of them.
        if self.wants_worker(now) {
            match self.offer_to_new_worker(task)? {
                Some(unplaced) => task = unplaced,
                None => return Ok(()),
            }
        }
        // 2. The queue.
        match self.work.offer(task) {
            Ok(()) => {}
            // 3. A new worker, up to the maximum.
            Err(OfferError::Full(task)) => match self.offer_to_extra_worker(task) {
                // 4. A worker that is free, but has not made room in the queue yet.
                Err((task, Refusal::Full(full))) if !will_wait() => {
                    self.offer_to_free_worker(task, full)?
                }
                settled => return settled,
            },
            Err(closed) => return Err((closed.into_item(), Refusal::Shutdown)),
        }
        self.recheck_after_queueing(Prestart::None);
        Ok(())
    }

    #[inline]
    fn wants_worker(&self, now: ControlWord) -> bool {
        self.is_short_of_workers(now) || now.live_workers() == 0
    }

    #[inline]
    fn is_short_of_workers(&self, now: ControlWord) -> bool {
        let limits = self.limits.load();
        now.workers() < limits.core.max(1)
            || self.options.growth == Growth::ThreadsFirst
                && now.workers() < limits.max
                && now.workers() <= self.unfinished()
    }

    /// Hands the task back if it should be queued instead.
    ///
    /// A task is not queued while there is no thread to run it. If the first thread is still being
    /// started by somebody else, this waits to see whether that works.
    #[cold]
    fn offer_to_new_worker(
        self: &Arc<Self>,
        mut task: Task,
    ) -> Result<Option<Task>, (Task, Refusal)> {
        let mut deadline = None;
        loop {
            let Err(refused) = self.add_worker_for(task, |now| self.is_short_of_workers(now))
            else {
                return Ok(None);
            };
            let now = self.control().load();
            let has_worker = now.live_workers() > 0;
            match refused {
                (task, NotStarted::Failed(cause)) if !has_worker => {
                    return Err((task, Refusal::SpawnFailed(cause)));
                }
                (back, _)
                    if !has_worker
                        && now.state() == RunState::Running
                        && self.await_start(&mut deadline) =>
                {
                    // Under `strict_order`, older tasks that have no worker must get one first.
                    self.ensure_backlog_is_served();
                    task = back;
                }
                (task, _) => return Ok(Some(task)),
            }
        }
    }

    #[cold]
    fn offer_to_extra_worker(self: &Arc<Self>, task: Task) -> Admission {
        let added = self.add_worker_for(task, |now| now.workers() < self.limits.load().max);
        added.map_err(|(task, why)| {
            let now = self.control().load();
            let refusal = match why {
                _ if now.state() != RunState::Running => Refusal::Shutdown,
                NotStarted::NotAllowed => Refusal::Full(Full::AtMax),
                NotStarted::Failed(cause) if now.live_workers() == 0 => Refusal::SpawnFailed(cause),
                NotStarted::Failed(_) => Refusal::Full(Full::OutOfThreads),
            };
            (task, refusal)
        })
    }

    /// The worker that we counted on may have expired since, or the core may have grown.
    ///
    /// The worker or the tuner makes its change and then looks at the queue; we have queued and now
    /// look for the change. Its look passes through the queue's lock, so one of us sees the other.
    #[inline]
    pub(super) fn recheck_after_queueing(self: &Arc<Self>, prestart: Prestart) {
        if self.options.growth == Growth::ThreadsFirst {
            self.grow_for_queued_task();
        }
        let workers = self.lifecycle.pool_size();
        if workers < self.limits.load().core.max(1) {
            self.add_missing_worker(workers, prestart);
        }
        self.lifecycle.note_queued(|| self.work.len());
    }

    /// The workers that are left may all be blocked, and waiting for this very task.
    #[cold]
    fn add_missing_worker(self: &Arc<Self>, workers: usize, prestart: Prestart) {
        let limits = self.limits.load();
        if workers == 0 {
            self.ensure_backlog_is_served();
        } else if prestart == Prestart::None || limits.core_timeout {
            self.add_idle_worker(|now| now.workers() < limits.core && !self.work.is_empty());
        }
    }

    /// Two submitters can count on the same idle worker.
    #[inline(never)]
    fn grow_for_queued_task(self: &Arc<Self>) {
        self.count_unfinished(1);
        fence(SeqCst);
        self.add_idle_worker(|now| now.workers() < self.workers_needed());
    }

    /// A worker is counted a moment before its first task, and another submitter may have taken it
    /// for an idle one.
    pub(super) fn recheck_after_handing(self: &Arc<Self>) {
        if self.options.growth == Growth::ThreadsFirst {
            fence(SeqCst);
            self.add_idle_worker(|now| {
                now.workers() < self.workers_needed() && !self.work.is_empty()
            });
        }
    }

    /// How many workers there must be while tasks are queued.
    pub(super) fn workers_needed(&self) -> usize {
        self.unfinished().clamp(1, self.limits.load().max)
    }

    /// It is 0 unless the growth is `ThreadsFirst`.
    fn unfinished(&self) -> usize {
        usize::try_from(self.counts.unfinished.load(SeqCst) as i64).unwrap_or(0)
    }

    #[inline]
    pub(super) fn count_unfinished(&self, change: i64) {
        if self.options.growth == Growth::ThreadsFirst {
            self.counts.unfinished.fetch_add(change as u64, SeqCst);
        }
    }
}
