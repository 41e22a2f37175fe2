//! Starting workers, and what happens when that fails.

use super::run_worker::Worker;
use super::state::Pool;
use executor_core::runtime::{ControlWord, Job, Moment, Wait};
use executor_core::sync::Arc;
use executor_core::sync::Ordering::SeqCst;
use executor_core::{Clock, RunState, Task};
use std::io;
use std::time::Duration;

/// The longest wait for another submitter's thread factory, which may be waiting for this thread.
const FACTORY_TIMEOUT: Duration = Duration::from_millis(100);

pub(super) enum NotStarted {
    /// The pool's state or size does not allow another worker.
    NotAllowed,
    Failed(io::Error),
}

/// The job of a new thread.
struct NewWorker {
    pool: Arc<Pool>,
    first_task: Option<Task>,
    created: Option<Moment>,
}

/// Whether a task that goes through the queue has tried to start a worker.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prestart {
    /// It counts on the workers that there were.
    None,
    /// A worker was started for it, or could not be.
    Tried,
}

impl Job for NewWorker {
    fn run(self) {
        Worker::serve(&self.pool, |worker| {
            worker.run(self.first_task, self.created)
        });
    }

    /// Another thread would probably be lost in the same way, so none is started. If no worker is
    /// left, the queued tasks are cancelled, since nobody must wait for them in vain.
    fn abandon(self) {
        let pool = self.pool;
        if self.first_task.is_none() {
            pool.end_idling();
        }
        pool.lifecycle.worker_lost(|| {
            pool.withdraw(Vec::from_iter(self.first_task));
            if pool.lifecycle.pool_size() == 0 {
                pool.remove_if(&mut |_| true);
            }
        });
        pool.after_worker_left();
    }
}

impl Pool {
    /// Starts a worker whose first task is `task`, if the pool is running and `is_wanted` agrees.
    pub(super) fn add_worker_for(
        self: &Arc<Self>,
        task: Task,
        is_wanted: impl Fn(ControlWord) -> bool,
    ) -> Result<(), (Task, NotStarted)> {
        // The last worker may be expiring just as a task was queued, and that task comes first.
        let would_overtake = |now: ControlWord| {
            self.options.strict_order && now.workers() == 0 && !self.work.is_empty()
        };
        if !is_wanted(self.control().load()) {
            return Err((task, NotStarted::NotAllowed));
        }
        // The task is counted for as long as its worker is, or that would pass for a free one.
        self.counts.handed.fetch_add(1, SeqCst);
        let counted = self.control().begin_start(|now| {
            now.state() == RunState::Running && is_wanted(now) && !would_overtake(now)
        });
        let Some(counted) = counted else {
            self.counts.handed.fetch_sub(1, SeqCst);
            self.notify_quiescence();
            return Err((task, NotStarted::NotAllowed));
        };
        self.count_unfinished(1);
        self.start_thread(counted, Some(task))
            .map_err(|(task, cause)| {
                self.control().cancel_start();
                self.count_handed(-1);
                self.after_failed_start();
                (task.expect("it was handed over"), NotStarted::Failed(cause))
            })?;
        self.recheck_after_handing();
        Ok(())
    }

    /// Starts a worker without a first task, if `is_wanted` agrees. Returns whether it did.
    pub(super) fn add_idle_worker(
        self: &Arc<Self>,
        is_wanted: impl Fn(ControlWord) -> bool,
    ) -> bool {
        let counted = self
            .control()
            .begin_start(|now| is_wanted(now) && self.has_use_for_worker(now));
        counted.is_some_and(|counted| {
            self.start_thread(counted, None)
                .map_err(|_| self.cancel_start())
                .is_ok()
        })
    }

    /// After a shutdown, a worker is started only to serve the backlog.
    pub(super) fn has_use_for_worker(&self, now: ControlWord) -> bool {
        match now.state() {
            RunState::Running => true,
            RunState::Shutdown => !self.work.is_empty(),
            _ => false,
        }
    }

    pub(crate) fn prestart_core_thread(self: &Arc<Self>) -> bool {
        self.add_idle_worker(|now| now.workers() < self.limits.load().core)
    }

    #[inline]
    pub(crate) fn has_its_core(&self) -> bool {
        self.control().load().live_workers() >= self.limits.load().core
    }

    /// Step 1 of `execute`, for a task that must go through the queue. As there, it fails only if
    /// no worker is left to run the task.
    #[inline]
    pub(super) fn ensure_prestart(self: &Arc<Self>) -> io::Result<Prestart> {
        if self.has_its_core() {
            return Ok(Prestart::None);
        }
        let is_missing = |now: ControlWord| {
            now.state() == RunState::Running && now.workers() < self.limits.load().core
        };
        let (mut deadline, mut prestart) = (None, Prestart::None);
        loop {
            let failure = self.control().begin_start(is_missing).and_then(|counted| {
                prestart = Prestart::Tried;
                let (_, cause) = self.start_thread(counted, None).err()?;
                self.cancel_start();
                Some(cause)
            });
            let now = self.control().load();
            match failure {
                _ if now.live_workers() > 0 || now.state() != RunState::Running => {
                    return Ok(prestart);
                }
                Some(cause) => return Err(cause),
                None if self.await_start(&mut deadline) => {}
                // Its starter sees to the queue if it fails.
                None => return Ok(prestart),
            }
        }
    }

    /// Waits while all the workers are still being started, to see whether that works. Returns
    /// `false` if it is time to queue the task regardless. `deadline` begins as `None`.
    pub(super) fn await_start(&self, deadline: &mut Option<Moment>) -> bool {
        // The factory itself, or the thread that it has started, may be the one submitting.
        if self.lifecycle.is_own_thread() {
            return false;
        }
        let clock = Clock::system();
        let deadline = *deadline.get_or_insert_with(|| clock.moment().after(FACTORY_TIMEOUT));
        let mut wait = Wait::idle(&clock, deadline, &|| false);
        let _subscription = self.start_watchers.subscribe(wait.waker());
        let is_settled = || {
            let now = self.control().load();
            now.workers() == 0 || now.live_workers() > 0 || now.state() != RunState::Running
        };
        wait.check().and_then(|()| wait.until(is_settled)).is_ok()
    }

    /// Makes sure that queued tasks have a worker.
    ///
    /// They were accepted because there seemed to be one. If there is none and no thread can be
    /// had, it is too late to refuse them, so the calling thread runs them. It cannot wait for
    /// those that are not due, and cancels them.
    #[cold]
    pub(super) fn ensure_backlog_is_served(self: &Arc<Self>) {
        let is_stranded = |now: ControlWord| {
            now.workers() == 0 && now.state() < RunState::Stop && !self.work.is_empty()
        };
        while let Some(counted) = self.control().begin_start(is_stranded) {
            if self.start_thread(counted, None).is_ok() {
                return;
            }
            let accepted = self.queue().accepted();
            // Whoever queues a task after the poll sees us counted, and relies on the next round.
            let none_is_due = || !self.work.is_empty() && self.queue().accepted() == accepted;
            match self.work.poll() {
                Some(task) => Worker::serve(self, |worker| worker.run_task(&mut Some(task))),
                None if none_is_due() && self.lifecycle.pool_size() == 1 => {
                    self.discard(self.remove_if(&mut |_| true));
                }
                None => {}
            }
            self.control().cancel_start();
            self.after_worker_left();
        }
    }

    /// On failure the worker is still counted.
    fn start_thread(
        self: &Arc<Self>,
        counted: ControlWord,
        first_task: Option<Task>,
    ) -> Result<(), (Option<Task>, io::Error)> {
        if first_task.is_none() {
            self.begin_idling();
        }
        let worker = NewWorker {
            pool: Arc::clone(self),
            first_task,
            created: self.options.clock.manual_moment(),
        };
        let started = (self.lifecycle).start_thread(counted, worker, || self.is_drained());
        self.start_watchers.wake_all();
        started.map_err(|(worker, cause)| {
            if worker.first_task.is_none() {
                self.end_idling();
            }
            (worker.first_task, cause)
        })
    }

    fn cancel_start(self: &Arc<Self>) {
        self.control().cancel_start();
        self.after_failed_start();
    }

    fn after_failed_start(self: &Arc<Self>) {
        if self.control().load().live_workers() == 0 {
            self.after_worker_left();
        } else {
            // A blocked submitter may have counted on the thread, and now tries for one itself. A
            // watch on room would ask the failing factory each time, and so wake itself for ever.
            self.queue().signals().room.notify_threads();
            self.start_watchers.wake_all();
            self.notify_quiescence();
            self.try_terminate();
        }
        self.ensure_backlog_is_served();
    }

    /// Tells everybody who might care that there is a worker fewer.
    pub(super) fn after_worker_left(&self) {
        // This begins with the fence that the blocked submitters need too.
        self.start_watchers.wake_all();
        self.queue().signals().room.notify_all();
        self.notify_quiescence();
        self.try_terminate();
    }

    pub(super) fn count_handed(&self, change: i64) {
        self.counts.handed.fetch_add(change as u64, SeqCst);
        self.count_unfinished(change);
    }
}
