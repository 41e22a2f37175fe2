//! A thread that could not start is never counted on.

use crate::{spawn_with, waiter_and_opener};
use executor_core::sync::loom::thread;
use executor_core::sync::{Model, ThreadBuilder, block_on, stop_exploring, unexplored, yield_now};
use executor_pool::{RejectionPolicy, ThreadPoolExecutor, prelude::*};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

type Opener = Box<dyn FnOnce() + Send>;

/// Catches: a failure that leaves the submitter asleep, although the pool is below its maximum again.
#[test]
fn a_blocked_submitter_against_anothers_failing_start() {
    against_a_failing_start(|pool, opener| pool.execute(opener).unwrap());
}

/// Catches: the same for a future.
#[test]
fn a_submit_async_against_anothers_failing_start() {
    against_a_failing_start(|pool, opener| drop(block_on(pool.submit_async(opener)).unwrap()));
}

/// Only the test's own thread fails to start the second worker, which the first is waiting for.
fn against_a_failing_start(submit: fn(&ThreadPoolExecutor, Opener)) {
    Model::preemptions(1, 2).check(move || {
        let (unlucky, is_first) = (thread::current().id(), AtomicBool::new(true));
        let builder = ThreadPoolExecutor::builder().core_threads(1).max_threads(2);
        let builder = builder.queue_capacity(1).thread_factory(move |worker| {
            if !is_first.swap(false, Relaxed) {
                if thread::current().id() == unlucky {
                    return Err(io::Error::other("no more threads"));
                }
                stop_exploring();
            }
            ThreadBuilder::new().spawn(|| worker.run())
        });
        let pool = builder.rejection_policy(RejectionPolicy::Block).build();
        let (pool, (waiter, opener)) = (Arc::new(pool.unwrap()), waiter_and_opener());
        unexplored(|| {
            pool.execute(waiter).unwrap();
            pool.execute(|| ()).unwrap();
            yield_now();
        });
        let blocked = spawn_with(&pool, move |pool| submit(pool, Box::new(opener)));
        _ = pool.try_execute(|| ());
        blocked.join().unwrap();
    });
}
