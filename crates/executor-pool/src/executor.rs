//! The pool's owner, and its handles.

use crate::pool::{Pool, PoolHandle};
use executor_core::kit::RoomWatch;
use executor_core::sync::Arc;
use executor_core::{Executor, ExecutorService, Rejected, Stats, Task};
use std::task::Waker;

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
/// 4. If a worker is idle, or has delivered its result, it is queued all the same.
/// 5. The [`RejectionPolicy`](crate::RejectionPolicy) decides.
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

impl ThreadPoolExecutor {
    pub(crate) fn new(pool: Arc<Pool>) -> Self {
        Self {
            handle: PoolHandle(pool),
            closes_on_drop: true,
        }
    }

    #[inline]
    pub(crate) fn pool(&self) -> &Arc<Pool> {
        &self.handle.0
    }
}

executor_core::own_service!(ThreadPoolExecutor, PoolHandle, |handle| handle.0.lifecycle);

impl PoolHandle {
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

    fn watch_room(&self, waker: &Waker) -> Option<RoomWatch> {
        Some(self.0.watch_room(waker))
    }

    #[inline]
    fn capture_context(&self, task: Task) -> Task {
        self.0.lifecycle.capture_context(task)
    }
}

impl ExecutorService for PoolHandle {
    fn shutdown(&self) {
        self.0.shutdown();
    }

    fn shutdown_now(&self) -> Vec<Task> {
        self.0.shutdown_now()
    }

    executor_core::lifecycle_methods!(|this| this.0.lifecycle);

    fn stats(&self) -> Stats {
        self.0.stats()
    }
}
