//! The pool's owner, and its handles.

use crate::Builder;
use crate::pool::Pool;
use executor_core::runtime::ExecutorContext;
use executor_core::sync::{self, Arc};
use executor_core::{
    ConfigError, Executor, ExecutorService, Rejected, RunState, Stats, Task, Terminated, WaitError,
    WhenFull,
};
use std::panic::{RefUnwindSafe, UnwindSafe};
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

// No panic leaves a pool half changed.
impl UnwindSafe for ForkJoinHandle {}
impl RefUnwindSafe for ForkJoinHandle {}

impl ForkJoinPool {
    /// Starts from the defaults.
    pub fn builder() -> Builder {
        Builder::default()
    }

    pub(crate) fn new(pool: Arc<Pool>) -> Self {
        Self {
            handle: ForkJoinHandle::new(pool),
            closes_on_drop: true,
        }
    }

    /// Shuts down without waiting. The accepted tasks still run, unless the process ends first.
    pub fn shutdown_background(mut self) {
        self.closes_on_drop = false;
        self.shutdown();
    }

    #[inline]
    pub(crate) fn pool(&self) -> &Arc<Pool> {
        self.handle.pool()
    }
}

impl Drop for ForkJoinPool {
    fn drop(&mut self) {
        if !self.closes_on_drop {
            return;
        }
        if sync::panicking() {
            // The tasks may be waiting for something that the panicking code was going to do.
            (self.pool().parts.context).enter(|| drop(self.shutdown_now()));
        } else {
            self.close();
        }
    }
}

executor_core::forward_service!(impl[] for ForkJoinPool, |this| this.handle);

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
        &self.0.parts.context
    }

    /// For a monitor: whether `set_parallelism` would accept `workers`.
    #[doc(hidden)]
    pub fn check_parallelism(workers: usize) -> Result<(), ConfigError> {
        crate::pool::check_parallelism(workers)
    }

    /// The pool, unless it is the common one.
    fn mortal(&self) -> Option<&Arc<Pool>> {
        (!self.0.parts.is_common).then_some(&self.0)
    }
}

impl Executor for ForkJoinHandle {
    #[inline]
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.submit(self.0.adopt(task), self.0.parts.when_full)
    }

    #[inline]
    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.submit(self.0.adopt(task), WhenFull::Abort)
    }
}

impl ExecutorService for ForkJoinHandle {
    fn shutdown(&self) {
        if let Some(pool) = self.mortal() {
            pool.shutdown();
        }
    }

    /// Returns the submissions that have not started. Queued forks and unfinished virtual threads
    /// are cancelled. A `join` or a `fork_scope` that has begun runs to its end, interrupted.
    fn shutdown_now(&self) -> Vec<Task> {
        self.mortal().map(Pool::shutdown_now).unwrap_or_default()
    }

    fn run_state(&self) -> RunState {
        self.0.control.load().state()
    }

    fn await_termination(&self, timeout: Duration) -> Result<(), WaitError> {
        (self.mortal().ok_or(WaitError::TimedOut)?).await_termination(timeout)
    }

    fn terminated(&self) -> Terminated {
        (self.mortal()).map_or_else(|| Terminated::new(async {}), |pool| pool.terminated())
    }

    fn stats(&self) -> Stats {
        self.0.stats()
    }
}
