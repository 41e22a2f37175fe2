//! A long chain of joins on executors with one worker and a small stack.

use executor_core::{TaskHandle, prelude::*};
use executor_forkjoin::ForkJoinPool;
use executor_pool::ThreadPoolExecutor;
use executor_scheduled::ScheduledThreadPoolExecutor;
use std::sync::Arc;

/// Each task joins the one before it, and the only worker joins the last first.
fn chain_on(executor: Arc<dyn ExecutorService>) {
    const LENGTH: u32 = 20_000;
    let inner = Arc::clone(&executor);
    let length = executor.submit(move || {
        let join = |it: TaskHandle<u32>, _| inner.submit(|| it.join().unwrap() + 1).unwrap();
        (0..LENGTH)
            .fold(inner.submit(|| 0).unwrap(), join)
            .join()
            .unwrap()
    });
    assert_eq!(length.unwrap().join().unwrap(), LENGTH);
}

const STACK: usize = 64 << 10;

#[test]
fn on_a_thread_pool() {
    let builder = ThreadPoolExecutor::builder().threads(1).stack_size(STACK);
    chain_on(Arc::new(
        builder.queue_capacity(usize::MAX).build().unwrap(),
    ));
}

#[test]
fn on_a_scheduler() {
    let builder = ScheduledThreadPoolExecutor::builder()
        .threads(1)
        .stack_size(STACK);
    chain_on(Arc::new(
        builder.queue_capacity(usize::MAX).build().unwrap(),
    ));
}

#[test]
fn on_a_fork_join_pool() {
    let builder = ForkJoinPool::builder().parallelism(1).stack_size(STACK);
    chain_on(Arc::new(builder.build().unwrap()));
}
