//! The pool's owner, and its handles.

use crate::Builder;
use crate::pool::Pool;
use executor_core::sync::{self, Arc};
use executor_core::{
    Executor, ExecutorService, Rejected, RunState, Stats, Task, Terminated, WaitError,
};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::time::Duration;

/// Runs tasks on a pool of threads: Java's `ThreadPoolExecutor`.
///
/// ```
/// use executor_pool::{ThreadPoolExecutor, prelude::*};
///
/// let pool = ThreadPoolExecutor::builder().name("io").threads(4).build()?;
/// let length = pool.submit(|| "some slow work".len())?;
/// assert_eq!(length.join()?, 14);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Where a task goes
///
/// By the first rule that applies:
///
/// 1. If there are fewer workers than the core size, it gets a new worker.
/// 2. If the queue has room, it waits there.
/// 3. If there are fewer workers than the maximum, it gets a new worker.
/// 4. The [`RejectionPolicy`](crate::RejectionPolicy) decides.
///
/// # Dropping it
///
/// This value owns the pool. Dropping it is [`close`](ExecutorService::close): it shuts down,
/// waits for the accepted tasks and joins the threads. On one of its own workers it does not wait.
/// During a panic it does not wait either, and it cancels the queued tasks and interrupts the
/// running ones.
///
/// Async code should not block, so it calls [`shutdown_background`](Self::shutdown_background), or
/// shuts down and awaits [`terminated`](ExecutorService::terminated) before the drop.
pub struct ThreadPoolExecutor {
    handle: PoolHandle,
    closes_on_drop: bool,
}

/// Submits to, observes and tunes a [`ThreadPoolExecutor`] from anywhere.
///
/// It has the owner's methods, clones freely, and does not keep the pool open.
///
/// ```
/// use executor_pool::{ThreadPoolExecutor, prelude::*};
///
/// let pool = ThreadPoolExecutor::builder().threads(1).build()?;
/// let handle = pool.handle();
/// let parent = pool.submit(move || handle.submit(|| 21).unwrap().join().unwrap() * 2)?;
/// assert_eq!(parent.join()?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct PoolHandle(Arc<Pool>);

// No panic leaves a pool half changed.
impl UnwindSafe for PoolHandle {}
impl RefUnwindSafe for PoolHandle {}

impl ThreadPoolExecutor {
    /// Starts from the defaults.
    pub fn builder() -> Builder {
        Builder::default()
    }

    pub(crate) fn new(pool: Arc<Pool>) -> Self {
        Self {
            handle: PoolHandle::new(pool),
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

impl Drop for ThreadPoolExecutor {
    fn drop(&mut self) {
        if !self.closes_on_drop {
            return;
        }
        if sync::panicking() {
            // The tasks may be waiting for something that the panicking code was going to do.
            self.pool().discard(self.shutdown_now());
        } else {
            self.close();
        }
    }
}

executor_core::forward_service!(impl[] for ThreadPoolExecutor, |this| this.handle);

impl PoolHandle {
    pub(crate) fn new(pool: Arc<Pool>) -> Self {
        Self(pool)
    }

    #[inline]
    pub(crate) fn pool(&self) -> &Arc<Pool> {
        &self.0
    }
}

impl Executor for PoolHandle {
    #[inline]
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.execute(task)
    }

    #[inline]
    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.try_execute(task)
    }
}

impl ExecutorService for PoolHandle {
    fn shutdown(&self) {
        self.0.shutdown();
    }

    fn shutdown_now(&self) -> Vec<Task> {
        self.0.shutdown_now()
    }

    fn run_state(&self) -> RunState {
        self.0.control.load().state()
    }

    fn await_termination(&self, timeout: Duration) -> Result<(), WaitError> {
        self.0.await_termination(timeout)
    }

    fn terminated(&self) -> Terminated {
        self.0.terminated()
    }

    fn stats(&self) -> Stats {
        self.0.stats()
    }
}
