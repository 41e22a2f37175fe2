//! Published thread pools.

use super::traits::{ForkJoin, Pool, Serving};
use crate::workloads::execute::BOUND;
use futures::executor::block_on;
use std::time::Duration;
use tokio::sync::Semaphore;

impl Pool for rayon::ThreadPool {
    fn new(workers: usize) -> Self {
        ForkJoin::new(workers)
    }

    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.spawn(task);
    }
}

impl Pool for threadpool::ThreadPool {
    fn new(workers: usize) -> Self {
        Self::new(workers)
    }

    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.execute(task);
    }
}

impl Pool for rusty_pool::ThreadPool {
    fn new(workers: usize) -> Self {
        let pool = Self::new(workers, workers, Duration::from_secs(60));
        pool.start_core_threads();
        pool
    }

    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.execute(task);
    }

    fn submit(&'static self, task: impl FnOnce() -> u64 + Send + 'static) -> impl FnOnce() -> u64 {
        let handle = self.evaluate(task);
        move || handle.await_complete()
    }
}

pub struct TokioBlocking(tokio::runtime::Runtime);

impl Pool for TokioBlocking {
    fn new(workers: usize) -> Self {
        let mut builder = tokio::runtime::Builder::new_current_thread();
        Self(builder.max_blocking_threads(workers).build().unwrap())
    }

    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.0.spawn_blocking(task);
    }

    fn submit(&'static self, task: impl FnOnce() -> u64 + Send + 'static) -> impl FnOnce() -> u64 {
        let handle = self.0.spawn_blocking(task);
        move || block_on(handle).unwrap()
    }
}

/// `spawn_blocking` has no bound, so people put a semaphore in front of it.
pub struct BoundedTokioBlocking(TokioBlocking, Semaphore);

impl Serving for BoundedTokioBlocking {
    fn new(workers: usize) -> Self {
        Self(Pool::new(workers), Semaphore::new(workers + BOUND))
    }

    fn offer(&'static self, task: impl FnOnce() + Send + 'static) {
        if let Ok(permit) = self.1.try_acquire() {
            self.0.execute(move || {
                task();
                drop(permit);
            });
        }
    }
}
