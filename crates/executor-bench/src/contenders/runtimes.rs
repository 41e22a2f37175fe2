//! Async runtimes.

use super::traits::{Pool, Runtime, Sleepers, Timers};
use crate::harness::leak;
use futures::executor::block_on;
use futures::{FutureExt, future};
use std::thread;
use std::time::{Duration, Instant};

pub struct Tokio(tokio::runtime::Runtime);

impl Runtime for Tokio {
    type Task<T: Send + 'static> = tokio::task::JoinHandle<T>;

    fn new(workers: usize) -> Self {
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        Self(
            builder
                .worker_threads(workers)
                .enable_time()
                .build()
                .unwrap(),
        )
    }

    fn spawn<T: Send + 'static>(
        &self,
        future: impl Future<Output = T> + Send + 'static,
    ) -> Self::Task<T> {
        self.0.spawn(future)
    }

    fn join<T: Send + 'static>(task: Self::Task<T>) -> impl Future<Output = T> + Send + 'static {
        task.map(Result::unwrap)
    }

    fn detach(_: Self::Task<()>) {}

    fn cancel(task: Self::Task<()>) {
        task.abort();
    }

    fn sleep_until(due: Instant) -> impl Future + Send {
        tokio::time::sleep_until(due.into())
    }
}

/// `async-executor` with `async-io` timers.
pub struct Smol(&'static async_executor::Executor<'static>);

impl Runtime for Smol {
    type Task<T: Send + 'static> = async_executor::Task<T>;

    fn new(workers: usize) -> Self {
        let executor = leak(async_executor::Executor::new());
        for _ in 0..workers {
            thread::spawn(|| async_io::block_on(executor.run(future::pending::<()>())));
        }
        Self(executor)
    }

    fn spawn<T: Send + 'static>(
        &self,
        future: impl Future<Output = T> + Send + 'static,
    ) -> Self::Task<T> {
        self.0.spawn(future)
    }

    fn join<T: Send + 'static>(task: Self::Task<T>) -> impl Future<Output = T> + Send + 'static {
        task
    }

    fn detach(task: Self::Task<()>) {
        task.detach();
    }

    fn cancel(_: Self::Task<()>) {}

    fn sleep_until(due: Instant) -> impl Future + Send {
        async_io::Timer::at(due)
    }
}

/// Spawns one async task for each closure.
pub struct Tasks<R>(R);

impl<R: Runtime> Pool for Tasks<R> {
    fn new(workers: usize) -> Self {
        Self(R::new(workers))
    }

    fn execute(&'static self, task: impl FnOnce() + Send + 'static) {
        R::detach(self.0.spawn(async move { task() }));
    }

    fn submit(&'static self, task: impl FnOnce() -> u64 + Send + 'static) -> impl FnOnce() -> u64 {
        let handle = self.0.spawn(async move { task() });
        move || block_on(R::join(handle))
    }
}

impl<R: Runtime> Timers for Tasks<R> {
    fn new(workers: usize) -> Self {
        Self(R::new(workers))
    }

    fn schedule(
        &'static self,
        delay: Duration,
        task: impl FnOnce() + Send + 'static,
    ) -> impl FnOnce() {
        let due = Instant::now() + delay;
        let handle = self.0.spawn(async move {
            R::sleep_until(due).await;
            task();
        });
        move || R::cancel(handle)
    }

    fn fixed_rate(
        &'static self,
        first: Instant,
        period: Duration,
        mut task: impl FnMut() + Send + 'static,
    ) {
        R::detach(self.0.spawn(async move {
            for tick in 0.. {
                R::sleep_until(first + tick * period).await;
                task();
            }
        }));
    }
}

impl<R: Runtime> Sleepers for Tasks<R> {
    fn new(workers: usize) -> Self {
        Self(R::new(workers))
    }

    fn sleep_then(&'static self, nap: Duration, then: impl FnOnce() + Send + 'static) {
        R::detach(self.0.spawn(async move {
            R::sleep_until(Instant::now() + nap).await;
            then();
        }));
    }
}
