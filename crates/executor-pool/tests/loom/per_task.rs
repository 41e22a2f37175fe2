//! The executor that starts a thread for each task.

use crate::{spawn_with, waiter_and_opener};
use executor_core::sync::{Model, block_on, stop_exploring};
use executor_core::{TaskState, WhenFull};
use executor_pool::{RejectReason, ThreadPerTaskExecutor, prelude::*};
use std::sync::Arc;

fn one_at_a_time() -> Arc<ThreadPerTaskExecutor> {
    let builder = ThreadPerTaskExecutor::builder().max_threads(1);
    Arc::new(builder.when_full(WhenFull::Block).build().unwrap())
}

/// Catches: `Lifecycle::start_thread` not trying to terminate.
#[test]
fn a_new_thread_against_shutdown() {
    Model::preemptions(2, 3).check(|| {
        let executor = one_at_a_time();
        let submitter = spawn_with(&executor, |executor| executor.submit(|| ()).ok());
        executor.shutdown();
        block_on(executor.terminated());
        stop_exploring();
        let accepted = submitter.join().unwrap();
        assert!(accepted.is_none_or(|task| task.state() == TaskState::Succeeded));
    });
}

/// Catches: no fence in `Permits::release`.
#[test]
fn a_blocked_submitter_against_a_thread_ending() {
    Model::preemptions(2, 3).check(|| {
        let executor = one_at_a_time();
        executor.execute(|| ()).unwrap();
        executor.execute(stop_exploring).unwrap();
    });
}

/// Catches: `Spawner::shutdown` not waking the submitters.
#[test]
fn a_submitter_waiting_for_a_thread_against_shutdown() {
    Model::preemptions(2, 3).check(|| {
        let (executor, (waiter, opener)) = (one_at_a_time(), waiter_and_opener());
        executor.execute(waiter).unwrap();
        let closer = spawn_with(&executor, |executor| executor.shutdown());
        let refusal = executor.execute(|| ()).unwrap_err();
        stop_exploring();
        assert_eq!(refusal.reason(), RejectReason::Shutdown);
        closer.join().unwrap();
        opener();
    });
}

/// Catches: `Spawner::leave` looking at the pending tasks before it has stopped being counted.
#[test]
fn a_caller_who_has_the_result_against_its_thread_ending() {
    Model::preemptions(2, 3).check(|| {
        let executor = one_at_a_time();
        executor.try_submit(|| ()).unwrap().join().unwrap();
        executor.try_submit(stop_exploring).unwrap().join().unwrap();
    });
}
