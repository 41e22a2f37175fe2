//! The ways into the pool.

use super::Pool;
use crate::queue::{Closed, Entry, Kind};
use crate::worker::{Worker, current};
use executor_core::runtime::Wait;
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::sync::{Arc, fence};
use executor_core::{RejectReason, Rejected, Task, WaitError, WhenFull};

impl Pool {
    /// Tells a joiner that the task is worth looking for here.
    #[inline]
    pub(crate) fn adopt(&self, mut task: Task) -> Task {
        self.parts.context.adopt(&mut task);
        task
    }

    #[inline]
    pub(crate) fn submit(
        self: &Arc<Self>,
        task: Task,
        when_full: WhenFull,
    ) -> Result<(), Rejected> {
        current::with_worker_of(self, |worker| match worker {
            None => self.submit_from_outside(task, when_full),
            Some(_) if self.inbox.is_closed() => Err(self.reject(task, RejectReason::Shutdown)),
            // The submitter is itself unfinished work, so the pool cannot terminate meanwhile.
            Some(worker) => {
                worker.push(task, Kind::Inside);
                Ok(())
            }
        })
    }

    fn submit_from_outside(
        self: &Arc<Self>,
        task: Task,
        when_full: WhenFull,
    ) -> Result<(), Rejected> {
        // The first thread is started first, while a failure can still refuse the task.
        let mut has_started_one = false;
        if self.control.load().workers() == 0 && !self.inbox.is_closed() {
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
        let kind = Kind::Outside;
        self.inbox.push(Entry { task, kind });
        match has_started_one {
            true => self.signal_newcomer(),
            false => self.signal(),
        }
        if let Some(watch) = &self.parts.backlog_watch {
            watch.note_arrival(|| self.inbox.line.len());
        }
        Ok(())
    }

    /// A thread that has not sat down yet will see the task, so one task need not start two.
    #[cold]
    fn signal_newcomer(self: &Arc<Self>) {
        fence(SeqCst);
        match self.seats.are_unused() && self.control.load().workers() > 0 {
            true => self.idle.notify(|| true),
            false => self.signal(),
        }
    }

    #[inline]
    fn admit(&self, when_full: WhenFull) -> Result<(), RejectReason> {
        let attempt = || match self.inbox.admit() {
            Ok(is_admitted) => is_admitted.then_some(Ok(())),
            Err(Closed) => Some(Err(RejectReason::Shutdown)),
        };
        attempt().unwrap_or_else(|| {
            // A hook or a thread factory may be what the workers are waiting for.
            let patience = (when_full.patience()).filter(|_| !self.parts.context.is_entered());
            let mut wait = Wait::interruptible(patience.ok_or(RejectReason::Saturated)?);
            match (self.inbox.room).wait_for(&mut wait, attempt, || self.inbox.has_answer()) {
                Ok(answer) => answer,
                Err(WaitError::Interrupted) => Err(RejectReason::Interrupted),
                Err(_) => Err(RejectReason::Saturated),
            }
        })
    }

    /// Runs a task that the caller will wait for: on this thread, if a seat is vacant.
    pub(crate) fn run_or_queue(self: &Arc<Self>, task: Task) -> Result<(), Rejected> {
        if let Err(Closed) = self.inbox.admit_awaited() {
            return Err(self.reject(task, RejectReason::Shutdown));
        }
        let (task, kind) = (self.adopt(task), Kind::Awaited);
        if self.seats.try_take() {
            let has_work = Worker::serve(self, |guest| {
                guest.run_task(Entry { task, kind });
                guest.stand_up();
                fence(SeqCst);
                guest.sees_work()
            });
            // Away from the desk, or the last hook could fork into a pool that has ended.
            self.settle();
            if has_work {
                self.signal();
            }
        } else {
            self.inbox.push(Entry { task, kind });
            self.signal();
        }
        Ok(())
    }

    /// Queues a scope's fork. The scope is unfinished work, so the pool is still there.
    pub(crate) fn add_part(self: &Arc<Self>, task: Task) {
        let kind = Kind::Part;
        current::with_worker_of(self, |worker| match worker {
            Some(worker) => worker.push(task, kind),
            None => {
                self.counts.foreign_forks.fetch_add(1, SeqCst);
                self.inbox.push(Entry { task, kind });
                self.signal();
            }
        });
    }

    /// Queues a virtual thread's next turn, behind everything that is in the inbox.
    pub(crate) fn resume(self: &Arc<Self>, mut task: Task) {
        self.parts.context.stamp(&mut task);
        let kind = Kind::Part;
        self.counts.resumed.fetch_add(1, SeqCst);
        self.inbox.push(Entry { task, kind });
        self.signal();
        self.uncovered_joiners.wake_all();
    }

    #[cold]
    pub(crate) fn reject(&self, task: Task, reason: RejectReason) -> Rejected {
        self.counts.rejected.fetch_add(1, Relaxed);
        tracing::trace!(pool = self.name(), "task rejected");
        let state = self.control.load().state();
        Rejected::new(task, reason).with_executor(self.name(), state, self.stats())
    }
}
