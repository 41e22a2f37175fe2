//! One executor inside another.

use crate::{builder, occupy, pool};
use executor_forkjoin::prelude::*;
use executor_forkjoin::{Hooks, RejectReason, TaskHandle, fork, fork_scope, interrupt, join};
use executor_testkit::{Counter, PATIENCE, eventually, watchdog};
use std::sync::mpsc;

/// Sleeps until the task is interrupted, and says whether it was.
fn is_interrupted_after(arrivals: &Counter) -> bool {
    arrivals.increment();
    interrupt::sleep(PATIENCE).is_err()
}

#[test]
fn the_callers_shutdown_now_reaches_every_part_of_an_invoke_and_nothing_else() {
    let (outer, middle, inner) = (pool(1), pool(1), pool(3));
    let (arrivals, interrupts) = (Counter::new(), Counter::new());
    let (arrived, interrupted) = (arrivals.clone(), interrupts.clone());
    let part = move || {
        if is_interrupted_after(&arrived) {
            interrupted.increment();
        }
    };
    let (through, within) = (middle.handle(), inner.handle());
    let task = outer.submit(move || {
        let parts = || {
            fork_scope(|scope| (scope.fork(&part), join(&part, &part)));
            fork(interrupt::is_requested).join().unwrap()
        };
        through.invoke(|| within.invoke(parts).unwrap()).unwrap()
    });
    arrivals.await_at_least(3);
    outer.shutdown_now();
    assert!(!task.unwrap().join().unwrap(), "a fork is a task apart");
    assert_eq!(interrupts.get(), 3);
    assert!(!inner.invoke(interrupt::is_requested).unwrap());
}

#[test]
fn the_callers_shutdown_now_cancels_an_invoke_that_is_queued() {
    let (outer, inner) = (pool(1), pool(1));
    let (gate, handle) = (occupy(&inner), inner.handle());
    let task = outer.submit(move || handle.invoke(|| ()).unwrap_err().reason());
    eventually("it is queued", || inner.queued_submission_count() == 1);
    outer.shutdown_now();
    let reason = watchdog(|| task.unwrap().join().unwrap());
    assert_eq!(
        (reason, inner.stats().queued),
        (RejectReason::Interrupted, 0)
    );
    gate.open();
}

#[test]
fn the_last_hook_is_outside_the_pool_even_if_a_caller_of_invoke_runs_it() {
    struct ForksAtTheEnd(mpsc::Sender<TaskHandle<u8>>);

    impl Hooks for ForksAtTheEnd {
        fn on_terminated(&self) {
            self.0.send(fork(|| 7)).unwrap();
        }
    }

    let (send, forked) = mpsc::channel();
    let pool = builder(1).hooks(ForksAtTheEnd(send)).build().unwrap();
    pool.invoke(|| pool.shutdown()).unwrap();
    let forked = forked.recv().unwrap();
    assert_eq!(watchdog(|| forked.join().unwrap()), 7);
}
