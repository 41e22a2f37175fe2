//! Completing, failing and cancelling a stage from outside.

use crate::support::{Manual, Stage, ended, failure, new_threads};
use executor_completable::CompletableFuture;
use executor_testkit::{Counter, Gate, OnDrop, watchdog};

#[test]
fn only_the_first_end_counts_and_all_clones_see_it() {
    let (completer, stage) = Stage::pending();
    let twin = stage.clone();
    assert!(!completer.is_done());
    assert!(twin.complete(1));
    assert!(completer.is_done());
    assert!(!stage.complete(2) && !stage.complete_exceptionally("no") && !stage.cancel());
    assert!(!completer.complete(3));
    assert_eq!((ended(stage).unwrap(), ended(twin).unwrap()), (1, 1));
}

#[test]
fn a_cancel_drops_the_stages_own_closure_and_spares_those_before_it() {
    let (runs, drops) = (Counter::new(), Counter::new());
    let (completer, source) = Stage::pending();
    let last = (source.then_run(runs.task())).then_run(drops.drop_token().captured());
    assert!(last.cancel());
    assert_eq!((runs.get(), drops.get()), (0, 1));
    assert!(completer.complete(0));
    assert_eq!(runs.get(), 1);
    assert_eq!(failure(last), "Cancelled");
}

#[test]
fn a_stage_added_after_a_manual_end_sees_that_and_not_the_late_input() {
    let (completer, source) = Stage::pending();
    let middle = source.then_apply(|n| n + 1).then_apply(|n| n + 1);
    middle.complete(100);
    let last = middle.then_apply(|n| n + 1);
    completer.complete(0);
    assert_eq!(ended(last).unwrap(), 101);
}

#[test]
fn cancelling_a_queued_stage_cancels_its_task_and_frees_its_captures() {
    let (executor, drops) = (Manual::default(), Counter::new());
    let stage = CompletableFuture::run_async(&executor, drops.drop_token().captured());
    assert!(stage.cancel());
    assert_eq!(drops.get(), 1);
    assert!(executor.take_if(|task| task.is_cancelled()).is_some());
}

#[test]
fn cancelling_a_dependent_leaves_the_queued_input_to_run() {
    let (executor, runs) = (Manual::default(), Counter::new());
    let last = CompletableFuture::run_async(&executor, runs.task()).then_run(runs.task());
    assert!(last.cancel());
    executor.run_all();
    assert_eq!(runs.get(), 1);
}

#[test]
fn the_result_of_a_running_stage_is_dropped_after_a_manual_end() {
    let (gate, drops) = (Gate::new(), Counter::new());
    let (pass, late) = (gate.task(), drops.drop_token());
    let stage = CompletableFuture::supply_async(&new_threads(), || (pass(), Some(late)).1);
    gate.await_arrivals(1);
    assert!(stage.complete(None));
    gate.open();
    drops.await_at_least(1);
    assert!(ended(stage).unwrap().is_none());
}

#[test]
fn cancelling_a_composed_stage_spares_the_inner_one() {
    let (runs, (completer, inner)) = (Counter::new(), Stage::pending());
    let inner = inner.then_run(runs.task());
    assert!(Stage::completed(0).then_compose(|_| inner).cancel());
    assert!(completer.complete(0));
    assert_eq!(runs.get(), 1);
}

#[test]
fn closures_and_destructors_may_use_the_stage_that_they_belong_to() {
    watchdog(|| {
        let (_completer, source) = Stage::pending();
        let twin = source.clone();
        let meddler = OnDrop::new(move || assert!(twin.complete(1)));
        let last = source.clone().then_run(meddler.captured());
        last.cancel();
        assert_eq!(source.result_now().unwrap().unwrap(), 1);

        let (completer, source) = Stage::pending();
        let twin = source.clone();
        let sum = source.then_apply(|n| n + u32::from(twin.cancel()) + twin.join().unwrap());
        completer.complete(2);
        assert_eq!(ended(sum).unwrap(), 4);
    });
}
