//! A panic is contained and seen, and the worker lives on.

use super::for_all;
use executor_factories::{CompletableFuture, StageError, TaskError, prelude::*};
use executor_testkit::{Gate, OnDrop};
use std::any::Any;
use std::panic::resume_unwind;

/// Panics without the cost of a message and a backtrace.
pub(super) fn throw(payload: impl Any + Send) {
    resume_unwind(Box::new(payload));
}

#[test]
fn a_panic_goes_to_the_handle_or_else_to_the_hook() {
    for_all(|rig| {
        let Err(TaskError::Panicked(panic)) = rig.insist(|| throw("joined")).join() else {
            panic!("the handle has no panic");
        };
        assert_eq!(panic.message(), Some("joined"));
        rig.execute(|| throw("executed")).unwrap();
        drop(rig.insist(|| throw("detached")));
        assert_eq!(rig.insist(|| 7).join().unwrap(), 7);
        rig.close();

        let mut unclaimed = rig.hooks.panics();
        unclaimed.sort();
        assert_eq!(unclaimed, ["detached", "executed"]);
        assert_eq!((rig.stats().panicked, rig.stats().completed), (3, 4));
    });
}

#[test]
fn panics_in_the_destructors_of_results_and_payloads_are_contained() {
    for_all(|rig| {
        let bomb = |message: &'static str| OnDrop::new(move || throw(message));
        let payload = bomb("payload");
        rig.execute(|| throw(payload)).unwrap();
        let result = bomb("result");
        drop(rig.insist(|| result));
        assert_eq!(rig.insist(|| 7).join().unwrap(), 7);
        rig.close();

        let mut unclaimed = rig.hooks.panics();
        unclaimed.sort();
        assert_eq!(unclaimed, ["", "payload", "result"]);
        assert_eq!(rig.stats().panicked, 3);
    });
}

#[test]
fn the_panic_of_a_task_that_a_stage_adopted_is_counted_once() {
    for_all(|rig| {
        let seen = CompletableFuture::from(rig.insist(|| throw("seen"))).join();
        assert!(matches!(seen, Err(StageError::Panicked(_))));

        let dropped_here = CompletableFuture::from(rig.insist(|| throw("dropped here")));
        dropped_here.wait().unwrap();
        drop(dropped_here);

        let gate = Gate::new();
        let pass = gate.task();
        drop(CompletableFuture::from(
            rig.insist(|| (pass(), throw("dropped there"))),
        ));
        gate.open();
        rig.close();

        let mut unclaimed = rig.hooks.panics();
        unclaimed.sort();
        assert_eq!(unclaimed, ["dropped here", "dropped there"]);
        assert_eq!(rig.stats().panicked, 3);
    });
}
