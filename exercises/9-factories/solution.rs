//! A small `ThreadPoolExecutor`, made of the earlier exercises, and its factories.

use grader::sync::{Arc, Duration};

use crate::future::{Failure, FutureTask};
use crate::pool::Task;
use crate::rejection::{Config, Policy};
use crate::shutdown::ThreadPool;
use crate::stages::{CompletableFuture, contain};

/// The pool has refused a task.
#[derive(Debug, PartialEq, Eq)]
pub struct Rejected;

/// A clone is another handle to the same pool.
#[derive(Clone)]
pub struct ThreadPoolExecutor {
    pool: Arc<ThreadPool>,
}

impl ThreadPoolExecutor {
    pub fn new(config: Config) -> Self {
        Self {
            pool: ThreadPool::new(config),
        }
    }

    /// Runs `body` on the pool, and returns its future.
    pub fn submit<T: Clone + Send + 'static>(
        &self,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> Result<Arc<FutureTask<T>>, Rejected> {
        let future = FutureTask::new(body);
        let (to_run, to_cancel) = (future.clone(), future.clone());
        self.execute(move || to_run.run(), move || _ = to_cancel.cancel())?;
        Ok(future)
    }

    /// Runs `body` on the pool, and returns a future to which stages can be added.
    pub fn supply_async<T: Clone + Send + 'static>(
        &self,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> Result<CompletableFuture<T>, Rejected> {
        let future = CompletableFuture::default();
        let (to_run, to_cancel) = (future.clone(), future.clone());
        self.execute(
            move || _ = to_run.complete(contain(body)),
            move || _ = to_cancel.complete(Err(Failure::Cancelled)),
        )?;
        Ok(future)
    }

    /// Refuses new tasks, and waits for the accepted ones to end.
    pub fn close(&self) {
        self.pool.shutdown();
        self.pool.await_termination();
    }

    /// Refuses new tasks, and returns the queued ones. Their futures end when they are run or dropped.
    pub fn shutdown_now(&self) -> Vec<Task> {
        self.pool.shutdown_now()
    }

    /// Submits a task that calls `cancel` when it is dropped. That covers every way of losing a
    /// task, and the pool need know nothing of futures. After `run`, a cancel comes too late to matter.
    fn execute(
        &self,
        run: impl FnOnce() + Send + 'static,
        cancel: impl FnMut() + Send + 'static,
    ) -> Result<(), Rejected> {
        let guard = OnDrop(cancel);
        let task = Box::new(move || {
            run();
            drop(guard);
        });
        self.pool.execute(task).map_err(|_| Rejected)
    }
}

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

/// `threads` workers, which stay. Once `bound` tasks are queued, a submitter waits for room.
pub fn new_fixed_thread_pool(threads: u32, bound: usize) -> ThreadPoolExecutor {
    ThreadPoolExecutor::new(Config {
        core_size: threads,
        max_size: threads,
        keep_alive: Duration::ZERO,
        allow_core_thread_time_out: false,
        capacity: bound,
        policy: Policy::Block,
    })
}

/// Runs tasks one at a time, in order. Once `bound` are queued, a submitter waits for room.
pub fn new_single_thread_executor(bound: usize) -> ThreadPoolExecutor {
    new_fixed_thread_pool(1, bound)
}

/// Queues no task until it has `max_threads` workers, each of which retires after 60 idle seconds.
/// Once `bound` tasks are queued, a submitter waits for room.
pub fn new_cached_thread_pool(max_threads: u32, bound: usize) -> ThreadPoolExecutor {
    ThreadPoolExecutor::new(Config {
        // Only core workers start before the queue is full. So all are core, and all may time out.
        core_size: max_threads,
        max_size: max_threads,
        keep_alive: Duration::from_secs(60),
        allow_core_thread_time_out: true,
        capacity: bound,
        policy: Policy::Block,
    })
}
