//! Submitters that wait for room in a pool.

use crate::{pool_of, spawn_with, waiter_and_opener};
use executor_core::sync::{Model, block_on, stop_exploring, unexplored, yield_now};
use executor_pool::queue::SynchronousQueue;
use executor_pool::{RejectReason, RejectionPolicy, ThreadPoolExecutor, prelude::*};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Waker};

/// A pool whose worker is blocked and whose queue is full, and the closure that frees the worker.
fn saturated() -> (Arc<ThreadPoolExecutor>, impl FnOnce()) {
    let builder = pool_of(1).rejection_policy(RejectionPolicy::Block);
    let pool = builder.queue_capacity(1).build().unwrap();
    let (waiter, opener) = waiter_and_opener();
    unexplored(|| {
        pool.execute(waiter).unwrap();
        pool.execute(|| ()).unwrap();
        yield_now();
    });
    (Arc::new(pool), opener)
}

/// Catches: `Pool::has_room` overlooking the close.
#[test]
fn a_blocked_submitter_against_shutdown() {
    Model::preemptions(2, 3).check(|| {
        let (pool, free_the_worker) = saturated();
        let submitter = spawn_with(&pool, |pool| pool.execute(|| ()).unwrap_err().reason());
        pool.shutdown();
        assert_eq!(submitter.join().unwrap(), RejectReason::Shutdown);
        stop_exploring();
        free_the_worker();
    });
}

/// Catches: `SynchronousQueue::await_partner` not telling the submitters of a waiting worker.
#[test]
fn a_blocked_submitter_against_a_worker_that_comes_to_a_synchronous_queue() {
    Model::preemptions(2, 2).check(|| {
        let builder = pool_of(1).rejection_policy(RejectionPolicy::Block);
        let pool = builder.queue(SynchronousQueue::new()).build().unwrap();
        let (waiter, opener) = waiter_and_opener();
        pool.execute(|| ()).unwrap();
        pool.execute(opener).unwrap();
        waiter();
        stop_exploring();
    });
}

/// Catches: `SubmitAsync::drop` not passing the wake-up on; its `poll` without a last look.
#[test]
fn a_submit_async_that_is_dropped_after_its_wake_up_passes_it_on() {
    Model::preemptions(1, 2).check(|| {
        let (pool, free_the_worker) = saturated();
        let mut first = pool.submit_async(|| ());
        let mut context = Context::from_waker(Waker::noop());
        assert!(Pin::new(&mut first).poll(&mut context).is_pending());

        let second = spawn_with(&pool, |pool| block_on(pool.submit_async(|| ())).is_ok());
        assert_eq!(pool.remove_if(|_| true).len(), 1);
        drop(first);
        assert!(second.join().unwrap());
        stop_exploring();
        free_the_worker();
    });
}

/// Catches: `Ring::set_capacity` not waking the producers.
#[test]
fn a_blocked_submitter_against_a_raise_of_the_capacity() {
    Model::preemptions(2, 3).check(|| {
        let (pool, free_the_worker) = saturated();
        let submitter = spawn_with(&pool, |pool| pool.execute(|| ()).unwrap());
        pool.set_queue_capacity(2).unwrap();
        submitter.join().unwrap();
        stop_exploring();
        free_the_worker();
    });
}
