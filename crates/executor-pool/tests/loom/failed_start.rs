//! A thread that could not start is never counted on.

use crate::{spawn_with, waiter_and_opener};
use executor_core::sync::loom::thread;
use executor_core::sync::{Model, ThreadBuilder, stop_exploring, unexplored, yield_now};
use executor_pool::{RejectionPolicy, ThreadPoolExecutor, prelude::*};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Only the test's own thread fails to start the second worker. Catches: a failure that leaves the
/// other submitter asleep, although the pool is below its maximum again.
#[test]
fn a_blocked_submitter_against_anothers_failing_start() {
    Model::preemptions(1, 2).check(|| {
        let (unlucky, is_first) = (thread::current().id(), AtomicBool::new(true));
        let builder = ThreadPoolExecutor::builder().core_threads(1).max_threads(2);
        let builder = builder.queue_capacity(1).thread_factory(move |worker| {
            match is_first.swap(false, Relaxed) || thread::current().id() != unlucky {
                true => ThreadBuilder::new().spawn(|| worker.run()),
                false => Err(io::Error::other("no more threads")),
            }
        });
        let pool = builder.rejection_policy(RejectionPolicy::Block).build();
        let (pool, (waiter, opener)) = (Arc::new(pool.unwrap()), waiter_and_opener());
        unexplored(|| {
            pool.execute(waiter).unwrap();
            pool.execute(|| ()).unwrap();
            yield_now();
        });
        let blocked = spawn_with(&pool, |pool| pool.execute(opener).unwrap());
        _ = pool.try_execute(|| ());
        blocked.join().unwrap();
        stop_exploring();
    });
}
