//! Tasks that are accepted for a free worker while the queue is full.

use crate::{SECOND, pool_of, spawn_with, waiter_and_opener};
use executor_core::sync::{Model, stop_exploring, unexplored, yield_now};
use executor_pool::queue::SynchronousQueue;
use executor_pool::{TaskHandle, ThreadPoolExecutor, prelude::*};
use std::sync::Arc;

/// Two sleeping workers, and a queue of one.
fn idle_pair() -> ThreadPoolExecutor {
    let pool = pool_of(2).queue_capacity(1).build().unwrap();
    unexplored(|| {
        for _ in 0..2 {
            pool.prestart_core_thread();
            yield_now();
        }
    });
    pool
}

/// Catches: a task being counted out only after its result.
#[test]
fn a_submit_after_a_join_against_the_workers_way_back() {
    Model::preemptions(1, 2).check(|| {
        let pool = pool_of(1).queue(SynchronousQueue::new()).build().unwrap();
        for _ in 0..2 {
            pool.submit(|| ()).unwrap().join().unwrap();
        }
        stop_exploring();
    });
}

/// Catches: `retire_if` and `offer_to_free_worker` both overlooking the other.
#[test]
fn a_submit_after_a_join_against_the_workers_expiry() {
    Model::preemptions(2, 3).timed_waits(1).check(|| {
        let builder = pool_of(1).core_threads(0).keep_alive(SECOND);
        let pool = builder.queue(SynchronousQueue::new()).build().unwrap();
        unexplored(|| pool.submit(|| ()).unwrap().join().unwrap());
        pool.submit(stop_exploring).unwrap().join().unwrap();
    });
}

/// Catches: `WorkQueue::poll` leaving a task in the overflow list, where it wakes nobody.
#[test]
fn a_burst_of_two_dependent_tasks_against_two_waking_workers() {
    Model::preemptions(1, 1).check(|| {
        let (pool, (waiter, opener)) = (idle_pair(), waiter_and_opener());
        let first = pool.submit(waiter).unwrap();
        pool.execute(|| {
            stop_exploring();
            opener();
        })
        .unwrap();
        first.join().unwrap();
    });
}

/// Catches: `WorkQueue::overflow` not counting its task before it looks at the run state.
#[test]
fn a_task_for_a_free_worker_against_shutdown_now() {
    Model::preemptions(1, 2).check(|| {
        let pool = pool_of(1).queue_capacity(1).build().unwrap();
        unexplored(|| {
            pool.prestart_core_thread();
            yield_now();
            pool.execute(|| ()).unwrap();
        });
        let pool = Arc::new(pool);
        let stopper = spawn_with(&pool, |pool| drop(pool.shutdown_now()));
        let second = pool.submit(|| ());
        stop_exploring();
        stopper.join().unwrap();
        drop(second.map(TaskHandle::join));
    });
}
