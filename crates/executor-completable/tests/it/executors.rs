//! Async stages, and executors that refuse or drop them.

use crate::support::{Manual, SECOND, Stage, Using, describe, ended, failure};
use executor_completable::prelude::*;
use executor_completable::{DelayedExecutor, RejectReason, Rejected, Task};
use executor_testkit::Counter;

/// One of each async form that calls its closure for a value, all making 2 of 1.
fn value_forms(on: &Manual) -> Vec<Stage> {
    let one = || Stage::completed(1);
    vec![
        Stage::supply_async(on, || 2),
        Stage::try_supply_async(on, || "2".parse()),
        one().then_apply_async(on, |n| n + 1),
        one()
            .on(on)
            .then_try_apply(|n| u32::try_from(i64::from(n) + 1)),
        one().on(on).then_accept(drop).then_apply(|()| 2),
        one().on(on).then_run(|| ()).then_apply(|()| 2),
        one().on(on).then_compose(|n| Stage::completed(n + 1)),
        one().on(on).then_combine(one(), |a, b| a + b),
        one().on(on).handle(|n| n.unwrap() + 1),
        one().on(on).try_handle(|n| n.map(|n| n + 1)),
        Stage::completed(2).on(on).when_complete(|_| ()),
    ]
}

/// The same for the forms that recover.
fn failure_forms(on: &Manual) -> Vec<Stage> {
    let failed = || Stage::failed("no").on(on);
    vec![
        failed().exceptionally(|_| 2),
        failed().try_exceptionally(|_| "2".parse()),
        failed().exceptionally_compose(|_| Stage::completed(2)),
        failed().handle(|_| 2),
    ]
}

fn all_forms(on: &Manual) -> impl Iterator<Item = Stage> + use<> {
    value_forms(on).into_iter().chain(failure_forms(on))
}

#[test]
fn every_async_form_waits_for_one_task() {
    let executor = Manual::default();
    for stage in all_forms(&executor) {
        assert!(!stage.is_done());
        assert!(executor.run_one());
        assert_eq!(ended(stage).unwrap(), 2);
    }
    assert_eq!(executor.queued(), 0);
}

#[test]
fn an_outcome_that_passes_by_does_not_visit_the_executor() {
    let closed = Manual::refusing(RejectReason::Shutdown);
    assert_eq!(
        failure(Stage::failed("no").then_apply_async(&closed, |n| n)),
        "no"
    );
    assert_eq!(
        ended(Stage::completed(1).on(&closed).exceptionally(|_| 0)).unwrap(),
        1
    );
}

#[test]
fn a_refused_stage_and_its_dependents_fail_with_the_reason() {
    for reason in [RejectReason::Saturated, RejectReason::Shutdown] {
        for stage in all_forms(&Manual::refusing(reason)) {
            assert_eq!(
                failure(stage.then_apply(|n| n)),
                format!("Rejected({reason:?})")
            );
        }
    }
}

#[test]
fn a_refusal_in_mid_chain_can_be_recovered_from() {
    let (executor, (completer, source)) = (Manual::default(), Stage::pending());
    let last = (source.then_apply_async(&executor, |n| n.to_string()))
        .exceptionally(|error| describe(&error));
    executor.shutdown();
    completer.complete(1);
    assert_eq!(ended(last).unwrap(), "Rejected(Shutdown)");
}

#[test]
fn the_reason_survives_an_executor_that_wraps_the_task() {
    let wrapping =
        Using(|task: Task| Err(Rejected::new(task.wrap(Task::run), RejectReason::Saturated)));
    assert_eq!(
        failure(Stage::supply_async(&wrapping, || 1)),
        "Rejected(Saturated)"
    );
    let discarding = Using(|_| Ok(()));
    assert_eq!(failure(Stage::supply_async(&discarding, || 1)), "Cancelled");
}

#[test]
fn a_drained_stage_and_its_dependents_are_cancelled_when_its_task_is_dropped() {
    let executor = Manual::default();
    let stages: Vec<_> = all_forms(&executor).collect();
    let all = Stage::all_of(stages.clone());
    let drained = executor.shutdown_now();
    assert!(!stages.iter().any(Stage::is_done));
    drop(drained);
    assert!(stages.iter().all(Stage::is_cancelled));
    assert_eq!(failure(all), "Cancelled");
}

#[test]
fn a_drained_task_that_is_run_elsewhere_still_completes_its_stage() {
    let executor = Manual::default();
    let stage = Stage::supply_async(&executor, || 1);
    executor.shutdown_now().pop().unwrap().run();
    assert_eq!(ended(stage).unwrap(), 1);
}

#[test]
fn a_delayed_executor_passes_a_task_on_when_it_is_due() {
    let (timer, target) = (Manual::default(), Manual::default());
    let later = DelayedExecutor::new(timer.clone(), 2 * SECOND, target.clone());
    let stage = Stage::completed(1).then_apply_async(&later, |n| n + 1);
    timer.advance(SECOND);
    assert_eq!(target.queued(), 0);
    timer.advance(SECOND);
    assert!(target.run_one());
    assert_eq!(ended(stage).unwrap(), 2);
}

#[test]
fn a_delayed_task_that_is_refused_comes_back_as_it_was() {
    let (timer, runs) = (Manual::refusing(RejectReason::Saturated), Counter::new());
    let later = DelayedExecutor::new(timer, SECOND, Manual::default());
    let refused = later.execute_task(Task::new(runs.task()).with_name("mine"));
    let task = refused.unwrap_err().into_task();
    assert_eq!(task.name(), Some("mine"));
    task.run();
    assert_eq!(runs.get(), 1);
}

#[test]
fn a_delayed_stage_fails_if_the_target_refuses_or_the_timer_is_dropped() {
    let timer = Manual::default();
    let later = DelayedExecutor::new(&timer, SECOND, Manual::refusing(RejectReason::Shutdown));
    let refused = Stage::supply_async(&later, || 1);
    timer.advance(SECOND);
    assert_eq!(failure(refused), "Rejected(Shutdown)");
    let dropped = Stage::supply_async(&later, || 1);
    timer.shutdown_now();
    assert_eq!(failure(dropped), "Cancelled");
}
