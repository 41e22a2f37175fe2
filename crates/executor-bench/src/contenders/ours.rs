//! Our executors, through their public API only.

use super::traits::Pool;
use executor_pool::prelude::*;
use executor_pool::{RejectionPolicy, ThreadPoolExecutor};

/// With the default queue and its default bound.
pub type DefaultPool = BlockingPool<false>;

/// With the default queue and no bound, as the Rust peers have none.
pub type UnboundedPool = BlockingPool<true>;

/// A fixed pool whose `execute` waits for room.
pub struct BlockingPool<const UNBOUNDED: bool>(ThreadPoolExecutor);

impl<const UNBOUNDED: bool> Pool for BlockingPool<UNBOUNDED> {
    fn new(workers: usize) -> Self {
        let mut builder = ThreadPoolExecutor::builder()
            .threads(workers)
            .rejection_policy(RejectionPolicy::Block);
        if UNBOUNDED {
            builder = builder.queue_capacity(usize::MAX);
        }
        Self(builder.build().unwrap())
    }

    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.0.execute(task).unwrap();
    }

    fn submit(&'static self, task: impl FnOnce() -> u64 + Send + 'static) -> impl FnOnce() -> u64 {
        let handle = self.0.submit(task).unwrap();
        move || handle.join().unwrap()
    }
}
