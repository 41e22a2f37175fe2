//! The state behind the owner and its handles.
//!
//! The bound holds for two counts. A task has a *permit* until its result is delivered, and a
//! thread is a *worker* in the control word until its last hook has returned. Between the two
//! moments the executor has room for a task, but not yet for its thread. Such a task is *pending*,
//! and the next thread that ends starts one for it.
//!
//! A submitter counts a worker or adds to the pending tasks under one lock, and a worker leaves
//! under the same lock. So no task is pending unless a thread has yet to leave.

use super::pending::Pending;
use executor_core::kit::{Lifecycle, Load, TaskId, TaskSource, Worker};
use executor_core::runtime::{ControlWord, Job, Permits, contain, nesting, worker};
use executor_core::sync::Ordering::Relaxed;
use executor_core::sync::{Arc, AtomicU64, Mutex};
use executor_core::{RejectReason, Rejected, RunState, Stats, Task, WhenFull};
use std::iter;

pub(super) struct Spawner {
    pub(super) lifecycle: Lifecycle,
    pub(super) permits: Arc<Permits>,
    pub(super) when_full: WhenFull,
    pending: Mutex<Pending>,
    submitted: AtomicU64,
}

impl Spawner {
    pub(super) fn new(lifecycle: Lifecycle, max_threads: usize, when_full: WhenFull) -> Arc<Self> {
        Arc::new(Self {
            lifecycle,
            permits: Permits::new(max_threads),
            when_full,
            pending: Mutex::default(),
            submitted: AtomicU64::new(0),
        })
    }

    pub(super) fn execute(
        self: &Arc<Self>,
        task: Task,
        when_full: WhenFull,
    ) -> Result<(), Rejected> {
        let task = self.lifecycle.prepare(task);
        let max_wait = when_full.max_wait();
        // One of the executor's own threads might wait for itself.
        let runs_in_place = max_wait.is_some() && worker::works_for(self.lifecycle.context().id());
        let is_shutdown = || self.lifecycle.run_state() != RunState::Running;
        match (self.permits).acquire(max_wait.filter(|_| !runs_in_place), is_shutdown) {
            Ok(()) => self.accept(task),
            Err(RejectReason::Saturated) if runs_in_place && nesting::is_at_limit() => {
                self.permits.acquire_above_bound();
                self.accept(task)
            }
            Err(RejectReason::Saturated) if runs_in_place => {
                worker::with_current(|thread| thread.run_nested(task));
                Ok(())
            }
            Err(reason) => Err(self.reject(task, reason)),
        }
    }

    /// Finds a thread for a task that has a permit.
    fn accept(self: &Arc<Self>, task: Task) -> Result<(), Rejected> {
        let _notice = self.lifecycle.queue_notice(&task);
        let mut pending = self.pending.lock();
        let counted = self.lifecycle.control().begin_start(|now| {
            now.state() == RunState::Running && now.workers() < self.permits.bound()
        });
        if counted.is_none() && self.lifecycle.run_state() != RunState::Running {
            drop(pending);
            self.permits.release();
            return Err(self.reject(task, RejectReason::Shutdown));
        }
        // Counted first, so that no task is seen to complete before it was submitted.
        self.submitted.fetch_add(1, Relaxed);
        let Some(counted) = counted else {
            pending.push(task);
            return Ok(());
        };
        drop(pending);
        self.start_thread(counted, task).map_err(|(task, cause)| {
            self.submitted.fetch_sub(1, Relaxed);
            self.lifecycle.control().confirm_start();
            self.permits.release();
            self.leave();
            (self.reject(task, RejectReason::SpawnFailed)).with_cause(cause)
        })
    }

    fn start_thread(
        self: &Arc<Self>,
        counted: ControlWord,
        task: Task,
    ) -> Result<(), (Task, std::io::Error)> {
        let spawner = Arc::clone(self);
        let started = (self.lifecycle).start_thread(counted, NewThread { spawner, task }, || true);
        started.map_err(|(unstarted, cause)| (unstarted.task, cause))
    }

    /// Stops counting a worker, and starts another for the oldest pending task. If that fails it is
    /// too late to refuse the task, so the caller runs it.
    fn leave(self: &Arc<Self>) {
        let control = self.lifecycle.control();
        loop {
            let mut pending = self.pending.lock();
            control.begin_leaving(|_| true);
            let next = pending
                .pop()
                .map(|task| (task, control.begin_start(|_| true)));
            drop(pending);
            control.finish_leaving();
            let Some((task, Some(counted))) = next else {
                return self.lifecycle.try_terminate(|| true);
            };
            let Err((task, _logged)) = self.start_thread(counted, task) else {
                return;
            };
            control.confirm_start();
            Worker::enter(self, |worker| worker.run(task));
        }
    }

    pub(super) fn shutdown(&self) {
        self.lifecycle.shutdown();
        self.permits.wake_all();
        self.lifecycle.try_terminate(|| true);
    }

    /// A task that is within the bound counts as started, though its thread may be yet to come.
    pub(super) fn shutdown_now(&self) -> Vec<Task> {
        self.lifecycle.stop();
        let mut pending = self.pending.lock();
        let excess = self.permits.taken().saturating_sub(self.permits.bound());
        let unstarted = Vec::from_iter(iter::from_fn(|| pending.pop()).take(excess));
        drop(pending);
        unstarted.iter().for_each(|_| self.permits.release());
        self.lifecycle.interrupt_all();
        self.shutdown();
        self.lifecycle.hand_back(unstarted)
    }

    fn reject(&self, task: Task, reason: RejectReason) -> Rejected {
        let (unfinished, threads) = (self.permits.taken(), self.lifecycle.pool_size());
        let load = Load::new(unfinished.min(threads), unfinished.saturating_sub(threads));
        self.lifecycle.reject(task, reason, load)
    }

    pub(super) fn stats(&self) -> Stats {
        let mut stats = self.lifecycle.stats();
        stats.largest_pool_size = stats.largest_pool_size.max(stats.pool_size);
        stats.queued = self.pending.lock().len();
        stats.submitted += self.submitted.load(Relaxed);
        stats
    }
}

impl TaskSource for Spawner {
    fn lifecycle(&self) -> &Lifecycle {
        &self.lifecycle
    }

    fn poll(&self) -> Option<Task> {
        self.pending.lock().pop()
    }

    /// No thread waits for a second task.
    fn take(&self) -> Option<Task> {
        None
    }

    fn remove(&self, task: TaskId) -> Option<Task> {
        self.pending.lock().remove(task)
    }

    fn is_empty(&self) -> bool {
        self.pending.lock().len() == 0
    }

    fn task_ended(&self) {
        self.permits.release();
    }
}

/// What a new thread is handed.
struct NewThread {
    spawner: Arc<Spawner>,
    task: Task,
}

impl Job for NewThread {
    fn run(self) {
        let Self { spawner, task } = self;
        Worker::enter(&spawner, |worker| {
            spawner.lifecycle.worker_started();
            worker.run(task);
            spawner.lifecycle.worker_stopping();
        });
        spawner.leave();
    }

    fn abandon(self) {
        self.spawner.lifecycle.log_lost_worker();
        self.spawner.permits.release();
        contain(|| drop(self.task));
        self.spawner.leave();
    }
}
