//! The clauses about stages, which core's contract cannot name.

use super::rig::has_queue;
use super::{for_all, for_those};
use executor_factories::{
    CompletableFuture, Failure, InvokeError, RejectReason, StageError, TaskError, prelude::*,
};
use executor_testkit::{Background, Gate, eventually};
use std::panic::resume_unwind;

/// Panics without the cost of a message and a backtrace.
fn throw(message: &'static str) {
    resume_unwind(Box::new(message));
}

/// The child comes from outside, so in a fork-join pool it is not in its parent's deque.
#[test]
fn a_task_may_join_a_stage_that_adopted_a_later_task_unless_the_order_is_strict() {
    for_all(|rig| {
        let (give, given) = std::sync::mpsc::channel::<CompletableFuture<u32>>();
        let parent = rig.submit(move || given.recv().unwrap().join()).unwrap();
        let child = CompletableFuture::from(rig.submit(|| 6).unwrap());
        give.send(child.then_apply(|n| n + 1)).unwrap();
        match parent.join().unwrap() {
            Ok(child) => assert_eq!((child, rig.shape.is_strict), (7, false)),
            Err(StageError::Rejected(RejectReason::WouldDeadlock)) => assert!(rig.shape.is_strict),
            Err(other) => panic!("{other}"),
        }
    });
}

#[test]
fn stages_and_invoke_any_fail_with_the_cause_when_drained_or_refused() {
    for_those(has_queue, |rig| {
        let (gate, executor) = (rig.occupy(), rig.share());
        let stage = || CompletableFuture::supply_async(&*rig, || 1).then_apply(|n| n + 1);
        let any = move || executor.invoke_any([|| Ok::<u32, ()>(1)]).unwrap_err();
        let (drained_stage, drained_any) = (stage(), Background::start(any.clone()));
        eventually("both are queued", || rig.stats().queued == 2);

        drop(rig.shutdown_now());
        assert!(matches!(drained_stage.join(), Err(StageError::Cancelled)));
        let InvokeError::AllFailed(failures) = drained_any.join() else {
            panic!("its task was not cancelled");
        };
        assert!(matches!(
            failures[..],
            [Failure::Task(TaskError::Cancelled)]
        ));

        assert!(matches!(
            stage().join(),
            Err(StageError::Rejected(RejectReason::Shutdown))
        ));
        assert!(
            matches!(any(), InvokeError::Rejected(it) if it.reason() == RejectReason::Shutdown)
        );
        gate.open();
    });
}

#[test]
fn cancelling_a_queued_stage_wakes_the_waiter_of_its_group() {
    for_those(has_queue, |rig| {
        let gate = rig.occupy();
        let member = CompletableFuture::supply_async(&*rig, || 1);
        let group = CompletableFuture::all_of([CompletableFuture::completed(0), member.clone()]);
        let waiter = Background::blocked(|| group.join());
        assert!(member.cancel());
        assert!(matches!(waiter.join(), Err(StageError::Cancelled)));
        gate.open();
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
