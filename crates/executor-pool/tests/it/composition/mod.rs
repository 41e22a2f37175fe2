//! What works on any executor, tried on real threads.

mod completion_service;
mod escapes;
mod fail_fast;
mod maps;
mod scope;
mod serial;

use crate::support::builder;
use executor_pool::queue::SynchronousQueue;
use executor_pool::{
    Executor, Interrupted, RejectionPolicy, ThreadPerTaskExecutor, ThreadPoolExecutor, WhenFull,
    interrupt,
};
use executor_testkit::{Counter, watchdog};
use std::time::Duration;

fn pool(threads: usize, capacity: usize) -> ThreadPoolExecutor {
    let builder = builder().threads(threads).queue_capacity(capacity);
    builder.build().unwrap()
}

fn strict_pool() -> ThreadPoolExecutor {
    builder().threads(1).strict_order(true).build().unwrap()
}

/// Runs `test` under a watchdog on executors that are nearly always full.
fn on_tight_executors(test: fn(&dyn Executor)) {
    let tight = || builder().threads(2).queue_capacity(1);
    let per_task = || ThreadPerTaskExecutor::builder().max_threads(2);
    let executors: [Box<dyn Executor>; 6] = [
        Box::new(tight().build().unwrap()),
        Box::new(tight().queue(SynchronousQueue::new()).build().unwrap()),
        Box::new(
            tight()
                .rejection_policy(RejectionPolicy::Block)
                .build()
                .unwrap(),
        ),
        Box::new(
            tight()
                .rejection_policy(RejectionPolicy::CallerRuns)
                .build()
                .unwrap(),
        ),
        Box::new(per_task().build().unwrap()),
        Box::new(per_task().when_full(WhenFull::Wait).build().unwrap()),
    ];
    for (index, executor) in executors.into_iter().enumerate() {
        println!("on executor {index}");
        watchdog(move || test(&executor));
    }
}

/// Announces itself, then sleeps until it is interrupted.
fn sleep_for_ever(started: &Counter) -> Result<(), Interrupted> {
    started.increment();
    interrupt::sleep(Duration::MAX)
}
