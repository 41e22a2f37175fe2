//! The pool's owner, and its handles.

use crate::pool::Pool;
use executor_core::kit::RoomWatch;
use executor_core::runtime::{ExecutorContext, Moment};
use executor_core::sync::Arc;
use executor_core::{
    ConfigError, Executor, ExecutorService, RejectReason, Rejected, RunState, Stats, Task,
    TaskInfo, Terminated, WaitError, WhenFull,
};
use std::task::Waker;
use std::time::Duration;

/// A work-stealing pool for computations that split themselves, and for virtual threads.
///
/// ```
/// use executor_forkjoin::{ForkJoinPool, join, prelude::*};
///
/// let pool = ForkJoinPool::builder().parallelism(4).build()?;
///
/// let text = String::from("fork and join");
/// let (words, letters) = pool.invoke(|| join(|| text.split(' ').count(), || text.len()))?;
/// assert_eq!((words, letters), (3, 13));
///
/// assert_eq!(pool.submit(|| 6 * 7)?.join()?, 42);
/// assert_eq!(pool.spawn(async { 6 * 7 })?.join()?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Each worker has a deque for the tasks that it forks or submits, and steals from the others when
/// its own is empty. Submissions from outside wait in one bounded queue.
///
/// # Dropping it
///
/// This value owns the pool. Dropping it is [`close`](ExecutorService::close): it shuts down,
/// waits for the accepted tasks and virtual threads, and joins the threads. On one of its own
/// workers it does not wait. During a panic it does not wait either, and it cancels the queued
/// tasks and interrupts the running ones.
///
/// Async code should not block, so it calls [`shutdown_background`](Self::shutdown_background), or
/// shuts down and awaits [`terminated`](ExecutorService::terminated) before the drop.
pub struct ForkJoinPool {
    handle: ForkJoinHandle,
    closes_on_drop: bool,
}

/// Submits to, observes and tunes a [`ForkJoinPool`] from anywhere.
///
/// It has the owner's methods, clones freely, and does not keep the pool open.
///
/// ```
/// use executor_forkjoin::ForkJoinPool;
///
/// let pool = ForkJoinPool::builder().build()?;
/// let handle = pool.handle();
/// let parent = pool.spawn(async move { handle.spawn(async { 21 }).unwrap().await.unwrap() * 2 })?;
/// assert_eq!(parent.join()?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct ForkJoinHandle(Arc<Pool>);

executor_core::own_service!(ForkJoinPool, ForkJoinHandle, |handle| handle.0.lifecycle);

impl ForkJoinPool {
    pub(crate) fn new(pool: Arc<Pool>) -> Self {
        Self {
            handle: ForkJoinHandle::new(pool),
            closes_on_drop: true,
        }
    }

    #[inline]
    pub(crate) fn pool(&self) -> &Arc<Pool> {
        self.handle.pool()
    }
}

impl ForkJoinHandle {
    pub(crate) fn new(pool: Arc<Pool>) -> Self {
        Self(pool)
    }

    #[inline]
    pub(crate) fn pool(&self) -> &Arc<Pool> {
        &self.0
    }

    /// For a monitor.
    #[doc(hidden)]
    pub fn context(&self) -> &Arc<ExecutorContext> {
        self.0.lifecycle.context()
    }

    /// For a monitor: whether `set_parallelism` would accept `workers`.
    #[doc(hidden)]
    pub fn check_parallelism(workers: usize) -> Result<(), ConfigError> {
        crate::permits::check_parallelism(workers)
    }

    /// For an executor that runs on this pool: counts and describes a refusal of its own.
    #[doc(hidden)]
    pub fn reject(&self, task: Task, reason: RejectReason) -> Rejected {
        self.0.reject(task, reason)
    }

    /// For a monitor: the oldest submission, and how long it has waited if that is known.
    #[doc(hidden)]
    pub fn oldest_queued(&self, now: Moment) -> Option<(TaskInfo, Option<Duration>)> {
        let oldest = self.0.submissions.tasks.peek(|entry| {
            let waited = entry.task.nanos_waited(now).map(Duration::from_nanos);
            (entry.task.info(), waited)
        });
        self.0.signal_if_work(|| oldest.is_some());
        oldest
    }

    /// The pool, unless it is the common one.
    fn closable(&self) -> Option<&Arc<Pool>> {
        (!self.0.config.is_common).then_some(&self.0)
    }
}

impl Executor for ForkJoinHandle {
    #[inline]
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0
            .submit(self.0.lifecycle.adopt(task), self.0.config.when_full)
    }

    #[inline]
    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.submit(self.0.lifecycle.adopt(task), WhenFull::Abort)
    }

    fn capture_context(&self, task: Task) -> Task {
        self.0.lifecycle.capture_context(task)
    }

    fn watch_room(&self, waker: &Waker) -> Option<RoomWatch> {
        let (pool, has_room) = (&self.0, Pool::has_answer);
        Some(RoomWatch::in_line(
            pool,
            |pool| &pool.submissions.room,
            has_room,
            waker,
        ))
    }
}

impl ExecutorService for ForkJoinHandle {
    fn shutdown(&self) {
        if let Some(pool) = self.closable() {
            pool.shutdown();
        }
    }

    /// Returns the submissions that have not started. Queued forks and unfinished virtual threads
    /// are cancelled. A `join` or a `fork_scope` that has begun runs to its end, interrupted.
    fn shutdown_now(&self) -> Vec<Task> {
        self.closable().map(Pool::shutdown_now).unwrap_or_default()
    }

    fn run_state(&self) -> RunState {
        self.0.lifecycle.run_state()
    }

    fn await_termination(&self, timeout: Duration) -> Result<(), WaitError> {
        if self.0.config.is_common {
            (self.0.lifecycle).await_quiescence(timeout, || self.0.is_quiescent())?;
            return Err(WaitError::TimedOut);
        }
        self.0.lifecycle.await_termination(timeout)
    }

    fn close(&self) {
        if let Some(pool) = self.closable() {
            pool.shutdown();
            pool.lifecycle.await_closed();
        }
    }

    fn leave_on_drop(&self) {
        self.0.lifecycle.leave_on_drop();
    }

    fn terminated(&self) -> Terminated {
        self.0.lifecycle.terminated()
    }

    fn stats(&self) -> Stats {
        self.0.stats()
    }
}
