//! Work that only a pool's own thread can do is not kept from it.

use crate::{build_global, meet, pool};
use executor_forkjoin::fork;
use executor_testkit::{Counter, in_own_process};
use std::thread;

/// The pool has one slot, so a caller that computes before the spawned task has ended has overtaken it.
fn assert_never_overtaken(spawn: fn(Counter)) {
    build_global(1);
    let (caller, ends) = (thread::current().id(), Counter::new());
    for round in 1..=200 {
        spawn(ends.clone());
        let (computer, ended) = rayon::scope(|_| (thread::current().id(), ends.get()));
        assert!(computer != caller || ended == round, "in round {round}");
        ends.await_at_least(round);
    }
}

#[test]
fn a_caller_does_not_overtake_a_queued_task() {
    in_own_process(|| assert_never_overtaken(|ends| rayon::spawn(ends.task())));
}

#[test]
fn a_caller_does_not_overtake_a_task_that_its_last_call_spawned() {
    in_own_process(|| assert_never_overtaken(|ends| rayon::scope(|_| rayon::spawn(ends.task()))));
}

#[test]
fn a_thread_that_joins_a_handle_runs_the_broadcast_of_that_task() {
    let (pool, arrivals, ends) = (pool(2), Counter::new(), Counter::new());
    let (thiefs, end) = (arrivals.clone(), ends.task());
    pool.spawn(move || {
        let stolen = fork(move || {
            meet(&thiefs, 2);
            rayon::broadcast(|it| it.index())
        });
        meet(&arrivals, 2);
        assert_eq!(stolen.join().unwrap(), [0, 1]);
        end();
    });
    ends.await_at_least(1);
}
