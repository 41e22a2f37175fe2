//! Exercise 9: a `ThreadPoolExecutor`, and its factories.
//!
//! Put the parts together: the pool of exercise 5, the future of exercise 1 and the stages of
//! exercise 8.
//!
//! 1. Write `submit`, `supply_async` and `close`. No future may hang on a task that can no longer
//!    run: when the pool drops a task, or the caller of `shutdown_now` does, its future is cancelled.
//! 2. The factories below are Java's, and accept work until memory or threads run out. Make each
//!    do what its comment says.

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
        todo!()
    }

    /// Runs `body` on the pool, and returns a future to which stages can be added.
    pub fn supply_async<T: Clone + Send + 'static>(
        &self,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> Result<CompletableFuture<T>, Rejected> {
        todo!()
    }

    /// Refuses new tasks, and waits for the accepted ones to end.
    pub fn close(&self) {
        todo!()
    }

    /// Refuses new tasks, and returns the queued ones. Their futures end when they are run or dropped.
    pub fn shutdown_now(&self) -> Vec<Task> {
        self.pool.shutdown_now()
    }
}

/// `threads` workers, which stay. Once `bound` tasks are queued, a submitter waits for room.
pub fn new_fixed_thread_pool(threads: u32, bound: usize) -> ThreadPoolExecutor {
    ThreadPoolExecutor::new(Config {
        core_size: threads,
        max_size: threads,
        keep_alive: Duration::ZERO,
        allow_core_thread_time_out: false,
        capacity: usize::MAX,
        policy: Policy::Abort,
    })
}

/// Runs tasks one at a time, in order. Once `bound` are queued, a submitter waits for room.
pub fn new_single_thread_executor(bound: usize) -> ThreadPoolExecutor {
    new_fixed_thread_pool(1, usize::MAX)
}

/// Queues no task until it has `max_threads` workers, each of which retires after 60 idle seconds.
/// Once `bound` tasks are queued, a submitter waits for room.
pub fn new_cached_thread_pool(max_threads: u32, bound: usize) -> ThreadPoolExecutor {
    ThreadPoolExecutor::new(Config {
        core_size: 0,
        max_size: u32::MAX,
        keep_alive: Duration::from_secs(60),
        allow_core_thread_time_out: false,
        // Java's queue holds nothing, and ours cannot hold less than this.
        capacity: 1,
        policy: Policy::Abort,
    })
}
