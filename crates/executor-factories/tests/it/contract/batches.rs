//! Batches fit any bound, a borrow cannot escape, and a group notices what becomes of its tasks.

use super::panics::throw;
use super::rig::{BOUND, has_queue};
use super::{for_all, for_those};
use executor_factories::{
    CompletableFuture, Failure, InvokeError, RejectReason, RunOutcome, StageError, TaskError,
    prelude::*,
};
use executor_testkit::{Background, Counter, Gate, OnDrop, eventually};

const MANY: usize = 4 * BOUND;

#[test]
fn batches_fit_any_bound() {
    for_all(|rig| {
        let numbers = Vec::from_iter(0..MANY);
        let all = rig.invoke_all(numbers.iter().map(|n| || *n)).unwrap();
        assert!(all.into_iter().map(Result::unwrap).eq(0..MANY));

        let mapped = rig.map_ordered(0..MANY, MANY, |n| n);
        assert!(mapped.map(Result::unwrap).eq(0..MANY));

        let mut written = [0; MANY];
        rig.scope(|scope| {
            for (n, place) in written.iter_mut().enumerate() {
                scope.submit(move || *place = n).unwrap();
            }
        });
        assert_eq!(written[..], numbers);

        let only_the_last = (1..=MANY).map(|n| move || (n == MANY).then_some(n).ok_or(()));
        assert_eq!(rig.invoke_any(only_the_last).unwrap(), MANY);
    });
}

#[test]
fn a_scoped_task_that_escapes_in_a_refusal_is_empty() {
    for_all(|rig| {
        let (mut written, drops) = (false, Counter::new());
        rig.shutdown();
        let (place, token) = (&mut written, drops.drop_token());
        let refused = rig.scope(|scope| scope.submit(move || (*place = true, token)).unwrap_err());
        assert_eq!(drops.get(), 1);
        assert_eq!(refused.into_task().run(), RunOutcome::Skipped);
        assert!(!written);
    });
}

#[test]
fn a_scoped_task_that_escapes_through_shutdown_now_is_empty() {
    for_those(has_queue, |rig| {
        let (gate, mut written, drops) = (rig.occupy(), false, Counter::new());
        let (place, token) = (&mut written, drops.drop_token());
        let escaped = rig.scope(|scope| {
            scope.submit(move || (*place = true, token)).unwrap();
            let escaped = rig.shutdown_now();
            scope.cancel_all();
            escaped
        });
        assert_eq!(drops.get(), 1);
        assert!(
            escaped
                .into_iter()
                .map(|task| task.run())
                .eq([RunOutcome::Skipped])
        );
        assert!(!written);
        gate.open();
    });
}

#[test]
fn no_panic_ends_a_scope_while_a_borrow_is_in_use() {
    for_all(|rig| {
        let (slow, executor) = (Gate::new(), rig.share());
        let pass = slow.task();
        let caller = Background::start(move || {
            let mut written = false;
            executor.scope(|scope| {
                scope.submit(|| throw("plain")).unwrap();
                scope
                    .submit(|| throw(OnDrop::new(|| throw("payload"))))
                    .unwrap();
                scope.submit(|| (pass(), written = true)).unwrap();
            });
            written
        });
        slow.await_arrivals(1);
        eventually("both have panicked", || rig.stats().panicked >= 2);
        assert!(!caller.is_finished());
        slow.open();
        assert!(caller.join());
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
