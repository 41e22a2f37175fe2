//! What becomes of a task for which there is no room.

use super::add_worker::Prestart;
use super::state::{Admission, Full, Pool, PoolHandle, Refusal, RejectionPolicy};
use crate::queue::{OfferError, wait_for_room};
use executor_core::kit::{Load, RoomWatch};
use executor_core::runtime::{Wait, worker};
use executor_core::sync::Arc;
use executor_core::sync::Ordering::Relaxed;
use executor_core::{RejectReason, Rejected, Task, WaitError};
use std::task::Waker;
use std::time::Duration;

impl Pool {
    #[cold]
    pub(super) fn apply_policy(self: &Arc<Self>, task: Task, full: Full) -> Result<(), Rejected> {
        let policy = self.settings.lock().policy.clone();
        let context = self.lifecycle.context();
        match policy {
            RejectionPolicy::Abort => Err(self.reject(task, RejectReason::Saturated)),
            RejectionPolicy::CallerRuns => {
                self.lifecycle.count_rejection();
                context.enter(|| task.run());
                Ok(())
            }
            RejectionPolicy::Discard => {
                self.lifecycle.count_rejection();
                context.enter(|| drop(task));
                Ok(())
            }
            RejectionPolicy::DiscardOldest => self.evict_for(task),
            RejectionPolicy::Block => self.block(task, full, Duration::MAX),
            RejectionPolicy::BlockFor(timeout) => self.block(task, full, timeout),
            RejectionPolicy::Custom(handler) => {
                self.lifecycle.count_rejection();
                (handler.rejected(task, &PoolHandle(Arc::clone(self))))
                    .map_err(|refused| refused.with_strict_order(self.options.strict_order))
            }
        }
    }

    fn evict_for(self: &Arc<Self>, mut task: Task) -> Result<(), Rejected> {
        loop {
            // After a shutdown the backlog must run, and the new task is refused anyway.
            let is_open = !self.queue().is_closed();
            let oldest = is_open.then(|| self.work.poll()).flatten();
            let admission = self.admit(task);
            let has_evicted = oldest.is_some();
            if has_evicted {
                self.lifecycle.count_rejection();
                // Dropped only now, or a destructor that submits would take the room for ever.
                self.discard(self.withdraw(Vec::from_iter(oldest)));
            }
            match admission {
                Ok(()) => return Ok(()),
                Err((back, Refusal::Full(_))) if has_evicted => task = back,
                Err((task, refusal)) => return Err(self.refuse(task, refusal)),
            }
        }
    }

    fn block(
        self: &Arc<Self>,
        mut task: Task,
        mut full: Full,
        timeout: Duration,
    ) -> Result<(), Rejected> {
        if worker::works_for(self.lifecycle.context().id()) {
            return self.run_on_own_worker(task);
        }
        let mut wait = wait_for_room(self.queue(), timeout);
        loop {
            match self.await_room(task, full, &mut wait)? {
                Ok(()) => return Ok(()),
                Err((back, Refusal::Full(why))) => (task, full) = (back, why),
                Err((task, refusal)) => return Err(self.refuse(task, refusal)),
            }
        }
    }

    fn run_on_own_worker(&self, task: Task) -> Result<(), Rejected> {
        if self.options.strict_order {
            return Err(self.reject(task, RejectReason::WouldDeadlock));
        }
        worker::with_current(|worker| worker.run_nested(task));
        Ok(())
    }

    /// Waits until the queue takes the task, or something else changes that is worth a fresh try.
    fn await_room(
        self: &Arc<Self>,
        task: Task,
        full: Full,
        wait: &mut Wait<'_>,
    ) -> Result<Admission, Rejected> {
        let mut unsent = Some(task);
        // No thread is started in here: a slow factory would hold up the other waiters.
        let attempt = || {
            unsent.as_mut()?.enter_queue();
            let refused = self.work.offer(unsent.take()?).err();
            let is_full = matches!(refused, Some(OfferError::Full(_)));
            unsent = refused.map(OfferError::into_item);
            unsent.iter_mut().for_each(Task::leave_queue);
            (!is_full || self.can_grow(full)).then_some(())
        };
        let waited = (self.queue().signals().room).wait_for(wait, attempt, || self.has_room(full));
        match (unsent, waited) {
            (None, _) => {
                self.recheck_after_queueing(Prestart::None);
                Ok(Ok(()))
            }
            (Some(task), Ok(())) => Ok(self.admit(task)),
            (Some(task), Err(WaitError::Interrupted)) => {
                Err(self.reject(task, RejectReason::Interrupted))
            }
            (Some(task), Err(_)) => Err(self.reject(task, RejectReason::Saturated)),
        }
    }

    /// Whether a submitter that found the pool `full` would get another answer now.
    pub(super) fn has_room(&self, full: Full) -> bool {
        !self.work.is_full() || self.queue().is_closed() || self.can_grow(full)
    }

    /// Puts `waker` in line with the blocked submitters.
    pub(crate) fn watch_room(self: &Arc<Self>, waker: &Waker) -> RoomWatch {
        let has_room = |pool: &Self| !pool.work.is_full();
        RoomWatch::in_line(self, |pool| &pool.queue().signals().room, has_room, waker)
    }

    fn can_grow(&self, full: Full) -> bool {
        let workers = self.lifecycle.pool_size();
        match full {
            Full::AtMax => workers < self.limits.load().max,
            // Asking a failing factory again and again would be a busy wait.
            Full::OutOfThreads => workers == 0,
        }
    }

    #[cold]
    pub(super) fn refuse(&self, task: Task, refusal: Refusal) -> Rejected {
        match refusal {
            Refusal::Full(_) => self.reject(task, RejectReason::Saturated),
            Refusal::Shutdown => self.reject(task, RejectReason::Shutdown),
            Refusal::SpawnFailed(cause) => {
                (self.reject(task, RejectReason::SpawnFailed)).with_cause(cause)
            }
        }
    }

    pub(crate) fn reject(&self, task: Task, reason: RejectReason) -> Rejected {
        let idle = self.counts.idle.load(Relaxed);
        let active = self.lifecycle.pool_size().saturating_sub(idle);
        let queued = self.queue().rough_counts().len;
        (self
            .lifecycle
            .reject(task, reason, Load::new(active, queued)))
        .with_strict_order(self.options.strict_order)
    }
}
