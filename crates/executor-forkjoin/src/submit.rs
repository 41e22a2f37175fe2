//! The ways into the pool.

use crate::pool::{Pool, position};
use crate::queue::{Closed, Entry, Kind};
use crate::worker::current;
use executor_core::kit::Load;
use executor_core::runtime::Wait;
use executor_core::sync::Ordering::SeqCst;
use executor_core::sync::{Arc, fence};
use executor_core::{RejectReason, Rejected, Task, WaitError, WhenFull};

impl Pool {
    /// Queues a task that has been through `Lifecycle::adopt`.
    #[inline]
    pub(crate) fn submit(
        self: &Arc<Self>,
        task: Task,
        when_full: WhenFull,
    ) -> Result<(), Rejected> {
        let _notice = task.queue_notice();
        current::with_worker_of(self, |worker| match worker {
            None => self.submit_external(task, when_full),
            Some(_) if self.submissions.is_closed() => {
                Err(self.reject(task, RejectReason::Shutdown))
            }
            // The submitter is itself unfinished work, so the pool cannot terminate meanwhile.
            Some(worker) => {
                worker.push(task, Kind::Internal);
                Ok(())
            }
        })
    }

    #[inline]
    fn submit_external(
        self: &Arc<Self>,
        mut task: Task,
        when_full: WhenFull,
    ) -> Result<(), Rejected> {
        // The first thread is started first, while a failure can still refuse the task.
        let mut has_started_one = false;
        if self.lifecycle.pool_size() == 0 && !self.submissions.is_closed() {
            match self.start_worker(|now| now.workers() == 0) {
                Ok(started) => has_started_one = started,
                Err(cause) => {
                    return Err((self.reject(task, RejectReason::SpawnFailed)).with_cause(cause));
                }
            }
        }
        if let Err(reason) = self.admit(when_full) {
            return Err(self.reject(task, reason));
        }
        task.enter_queue();
        self.push_shared(task, Kind::External, position::SUBMITTED);
        match has_started_one {
            true => self.signal_first_worker(),
            false => self.signal(),
        }
        self.lifecycle.note_queued(|| self.submissions.tasks.len());
        Ok(())
    }

    #[inline]
    pub(crate) fn push_shared(&self, task: Task, kind: Kind, position: u32) {
        if let Some(raw) = task.raw() {
            raw.set_position(position);
            if kind == Kind::External {
                raw.report_cancel();
            }
        }
        self.submissions.push(Entry { task, kind });
    }

    /// A thread that has no permit yet will see the task, so one task need not start two.
    #[cold]
    fn signal_first_worker(self: &Arc<Self>) {
        fence(SeqCst);
        match self.permits.are_unused() && self.lifecycle.pool_size() > 0 {
            true => self.idle.notify(|| true),
            false => self.signal(),
        }
    }

    #[inline]
    fn admit(&self, when_full: WhenFull) -> Result<(), RejectReason> {
        let attempt = || match self.submissions.admit(|| self.idle_workers()) {
            Ok(is_admitted) => is_admitted.then_some(Ok(())),
            Err(Closed) => Some(Err(RejectReason::Shutdown)),
        };
        let in_late_tasks_room = || self.lifecycle.queue_watch().make_room().then(attempt)?;
        attempt().or_else(in_late_tasks_room).unwrap_or_else(|| {
            // A hook or a thread factory may be what the workers are waiting for.
            let max_wait = (when_full.max_wait()).filter(|_| !self.lifecycle.is_own_thread());
            let mut wait = Wait::interruptible(max_wait.ok_or(RejectReason::Saturated)?);
            // A short queue would run dry while its producer waited for more room.
            wait.set_in_stream(self.submissions.capacity() >= 128);
            match (self.submissions.room).wait_for(&mut wait, attempt, || self.has_answer()) {
                Ok(answer) => answer,
                Err(WaitError::Interrupted) => Err(RejectReason::Interrupted),
                Err(_) => Err(RejectReason::Saturated),
            }
        })
    }

    /// Whether a submission would get any answer but "no room".
    pub(crate) fn has_answer(&self) -> bool {
        self.submissions.has_answer(|| self.idle_workers())
    }

    /// Queues a scope's fork. The scope is unfinished work, so the pool is still there.
    pub(crate) fn submit_scoped(self: &Arc<Self>, task: Task) {
        current::with_worker_of(self, |worker| match worker {
            Some(worker) => worker.push(task, Kind::Continuation),
            None => {
                self.counts.external_forks.fetch_add(1, SeqCst);
                self.push_shared(task, Kind::Continuation, position::SUBMITTED);
                self.signal();
            }
        });
    }

    /// Queues a virtual thread's next poll, behind everything that is in the submission queue.
    pub(crate) fn resume(self: &Arc<Self>, mut task: Task) {
        self.lifecycle.context().stamp(&mut task);
        self.counts.resumed.fetch_add(1, SeqCst);
        self.push_shared(task, Kind::Continuation, position::RESUMED);
        self.signal();
        self.uncovered_joiners.wake_all();
    }

    #[cold]
    pub(crate) fn reject(&self, task: Task, reason: RejectReason) -> Rejected {
        let load = Load::new(self.permits.active(), self.submissions.room_taken());
        self.lifecycle.reject(task, reason, load)
    }
}
