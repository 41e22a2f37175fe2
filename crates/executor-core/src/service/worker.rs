//! A worker for any executor that keeps its tasks in one place.
//!
//! No task is left without a thread. A submitter queues its task, passes a fence, and starts a
//! worker if there are too few. A worker that leaves, or that could not be started, lowers the
//! count, passes a fence, and looks at the queue. So at least one of them sees the other.

use super::control::ControlWord;
use super::lifecycle::Lifecycle;
use super::metrics::WorkerMetrics;
use super::run_state::RunState;
use super::threads::Job;
use crate::notify::latch::Latch;
use crate::sync::Ordering::{Relaxed, SeqCst};
use crate::sync::{Arc, fence};
use crate::task::{RawTask, RunOutcome, Task, before_result};
use crate::wait::worker::{self, CurrentWorker, Help};
use std::cell::Cell;
use std::fmt;
use std::rc::Rc;

/// The queue of an executor, as its [`Worker`]s see it.
///
/// Read the [run state](Lifecycle::run_state) under the lock that adds a task, so that a task is
/// either refused or seen by [`is_empty`](Self::is_empty).
pub trait TaskSource: Send + Sync + 'static {
    /// The executor's lifecycle.
    fn lifecycle(&self) -> &Lifecycle;

    /// Removes the next task. It returns `None` only if there is none.
    fn poll(&self) -> Option<Task>;

    /// Like [`poll`](Self::poll), but waits for a task. `None` retires the worker, which it must do
    /// once the executor is shut down and empty. The worker stays if a task is queued by then, unless
    /// the others make up the `max_workers` last given to [`Worker::start`].
    fn take(&self) -> Option<Task>;

    /// Removes that task, if it is queued, for a worker that joins it and would otherwise block.
    fn remove(&self, task: TaskId) -> Option<Task>;

    /// Whether no task is queued.
    fn is_empty(&self) -> bool;

    /// Called once for each task that the methods above gave out, when it has ended and before its
    /// handle has the result. From then on its worker should count as room.
    fn task_ended(&self) {}
}

/// Identifies a task that has a handle, for as long as the task exists.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId(pub(crate) usize);

impl TaskId {
    /// The id of `task`, or `None` if it has no handle and so cannot be joined.
    pub fn of(task: &Task) -> Option<Self> {
        task.raw().map(Self::of_raw)
    }

    fn of_raw(raw: &RawTask) -> Self {
        Self(raw.address())
    }
}

/// Runs the tasks of a [`TaskSource`], with their hooks, panics, interrupts and counts.
///
/// A task that joins a queued task of the same source runs that itself, and so cannot deadlock.
pub struct Worker<S> {
    source: Arc<S>,
    metrics: Arc<WorkerMetrics>,
}

impl<S: TaskSource> Worker<S> {
    /// Starts a worker, if a task is queued and there are fewer than `max_workers`. Call it after
    /// queueing a task, with no lock held.
    ///
    /// If no thread can be started and there is no worker, the caller runs the queued tasks.
    pub fn start(source: &Arc<S>, max_workers: usize) {
        let lifecycle = source.lifecycle();
        if lifecycle.max_workers.load(Relaxed) != max_workers {
            lifecycle.max_workers.store(max_workers, Relaxed);
        }
        fence(SeqCst);
        let is_wanted = |now| needs_worker(&**source, now, max_workers);
        if let Some(counted) = lifecycle.control().begin_start(is_wanted) {
            let thread = NewThread(Arc::clone(source));
            if (lifecycle.start_thread(counted, thread, || source.is_empty())).is_err() {
                lifecycle.control().cancel_start();
                Self::run_stranded(source);
            }
        }
    }

    /// Runs the next task on the calling thread, for an executor that starts no threads. It returns
    /// `None` if there is none, or after `shutdown_now`.
    pub fn run_next(source: &Arc<S>) -> Option<RunOutcome> {
        let lifecycle = source.lifecycle();
        (lifecycle.control()).begin_start(|now| now.state() < RunState::Stop)?;
        let outcome = Self::enter(source, |worker| source.poll().map(|task| worker.run(task)));
        lifecycle.control().cancel_start();
        lifecycle.try_terminate(|| source.is_empty());
        outcome
    }

    /// Runs the tasks that were accepted because there seemed to be a worker.
    fn run_stranded(source: &Arc<S>) {
        let lifecycle = source.lifecycle();
        fence(SeqCst);
        while needs_worker(&**source, lifecycle.control().load(), 1) {
            Self::run_next(source);
        }
        lifecycle.try_terminate(|| source.is_empty());
    }

    /// Runs `body` with the calling thread as a worker. The control word must count it already.
    #[doc(hidden)]
    pub fn enter<R>(source: &Arc<S>, body: impl FnOnce(&Self) -> R) -> R {
        let lifecycle = source.lifecycle();
        let this = Rc::new(Self {
            source: Arc::clone(source),
            metrics: lifecycle.metrics().open(),
        });
        let result = (lifecycle.context()).enter(|| worker::enter(this.clone(), || body(&this)));
        lifecycle.metrics().close(&this.metrics);
        result
    }

    /// Runs a task that the source gave out.
    #[doc(hidden)]
    pub fn run(&self, task: Task) -> RunOutcome {
        let has_ended = Cell::new(false);
        let end = || {
            if !has_ended.replace(true) {
                self.source.task_ended();
            }
        };
        let outcome = before_result(task, &end, |task| self.run_counted(task));
        end();
        outcome
    }

    fn run_counted(&self, task: Task) -> RunOutcome {
        let context = self.source.lifecycle().context();
        self.metrics.start();
        let outcome = context.enter(|| context.run(task));
        self.metrics.finish(outcome);
        outcome
    }
}

fn needs_worker(source: &impl TaskSource, now: ControlWord, max_workers: usize) -> bool {
    now.workers() < max_workers && now.state() < RunState::Stop && !source.is_empty()
}

impl<S: TaskSource> CurrentWorker for Worker<S> {
    fn executor(&self) -> u32 {
        self.source.lifecycle().context().id()
    }

    fn stop(&self) -> &Latch {
        self.source.lifecycle().stop_latch()
    }

    fn help(&self, task: &RawTask) -> Help {
        let is_ours = task.executor_id() == self.executor();
        match is_ours.then(|| self.source.remove(TaskId::of_raw(task))) {
            Some(Some(task)) => {
                self.run(task);
                Help::Ran
            }
            _ => Help::Unable,
        }
    }

    fn run_nested(&self, task: Task) {
        self.source.lifecycle().count_nested();
        self.run_counted(task);
    }
}

impl<S: TaskSource> fmt::Debug for Worker<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Worker")
            .field(self.source.lifecycle())
            .finish()
    }
}

/// What a new thread is handed.
struct NewThread<S>(Arc<S>);

impl<S: TaskSource> Job for NewThread<S> {
    fn run(self) {
        let (source, lifecycle) = (&*self.0, self.0.lifecycle());
        Worker::enter(&self.0, |worker| {
            lifecycle.worker_started();
            loop {
                while let Some(task) = source.take() {
                    worker.run(task);
                }
                lifecycle.control().begin_leaving(|_| true);
                fence(SeqCst);
                // The other workers may all be blocked, and waiting for the very task that is queued.
                let max = lifecycle.max_workers.load(Relaxed).max(1);
                if !(lifecycle.control()).cancel_leaving(|now| needs_worker(source, now, max)) {
                    break;
                }
            }
        });
        lifecycle.worker_stopped(|| source.is_empty());
    }

    fn abandon(self) {
        self.0.lifecycle().worker_lost(|| ());
        Worker::run_stranded(&self.0);
    }
}
