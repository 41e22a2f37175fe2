//! Forks, which are joined in any order and taken from the middle of a queue.

use crate::{await_set, pool};
use executor_core::runtime::Latch;
use executor_core::sync::Ordering::Relaxed;
use executor_core::sync::{AtomicU32, Model, stop_exploring};
use executor_forkjoin::{fork, fork_scope};
use std::sync::Arc;

/// The joiner moves the oldest fork aside to reach the second, just as the other worker looks.
///
/// Caught: `Pool::remove` does not signal afterwards.
#[test]
fn removing_a_fork_against_a_thief_going_to_sleep() {
    Model::preemptions(2, 2).stale_loads(0).check(|| {
        let (pool, oldest_ran) = (pool(2), Arc::new(Latch::new()));
        let latch = Arc::clone(&oldest_ran);
        let forker = || {
            drop(fork(move || {
                stop_exploring();
                latch.set();
            }));
            let second = fork(move || await_set(&oldest_ran));
            drop(fork(|| ()));
            second.join().unwrap();
        };
        pool.invoke(forker).unwrap();
    });
}

/// Caught: `join_all` leaves a fork that is running elsewhere to the guard's destructor.
#[test]
fn a_scopes_exit_against_a_stolen_fork_that_forks() {
    Model::preemptions(1, 2).check(|| {
        let (pool, written) = (pool(2), AtomicU32::new(0));
        let owner = || {
            fork_scope(|scope| scope.fork(|| scope.fork(|| written.store(7, Relaxed))));
            assert_eq!(written.load(Relaxed), 7);
            stop_exploring();
        };
        pool.invoke(owner).unwrap();
    });
}
