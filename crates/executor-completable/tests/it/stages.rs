//! What flows down a chain, and on which thread.

use crate::support::{Numbered, Stage, describe, ended, failure};
use executor_completable::{CompletableFuture, FutureTask, StageError};
use executor_testkit::Counter;
use std::cell::Cell;
use std::error::Error;
use std::sync::mpsc;
use std::thread;

#[test]
fn a_value_that_cannot_be_cloned_moves_through_stages_of_many_types() {
    #[repr(align(64))]
    struct Aligned(Box<u32>);

    let (completer, source) = CompletableFuture::<Box<u32>>::pending();
    let last = (source.then_apply(Aligned))
        .then_apply(|aligned| (aligned, [7_u64; 40]))
        .when_complete(|seen| assert!(std::ptr::from_ref(seen.unwrap()).is_aligned()))
        .then_apply(|(Aligned(boxed), _)| boxed);
    let boxed = Box::new(5);
    let address = &raw const *boxed;
    assert!(completer.complete(boxed));
    assert_eq!(&raw const *ended(last).unwrap(), address);
}

#[test]
fn a_stage_runs_on_the_thread_that_ends_its_input() {
    let (completer, source) = CompletableFuture::pending();
    let place = source.then_apply(|()| thread::current().id());
    let completing = thread::spawn(|| completer.complete(()));
    let expected = completing.thread().id();
    completing.join().unwrap();
    assert_eq!(ended(place).unwrap(), expected);
}

#[test]
fn a_stage_added_after_the_end_runs_on_the_thread_that_adds_it() {
    let (completer, source) = CompletableFuture::pending();
    thread::spawn(|| completer.complete(())).join().unwrap();
    let place = source.then_apply(|()| thread::current().id());
    assert_eq!(ended(place).unwrap(), thread::current().id());
}

#[test]
fn stages_run_although_their_futures_were_dropped() {
    let (runs, (completer, source)) = (Counter::new(), Stage::pending());
    source.clone().then_run(runs.task()).then_run(runs.task());
    source.then_run(runs.task());
    completer.complete(0);
    assert_eq!(runs.get(), 3);
}

#[test]
fn siblings_run_in_the_order_in_which_they_were_added() {
    let ((log, order), (completer, source)) = (mpsc::channel(), Stage::pending());
    for n in 0..5 {
        let log = log.clone();
        source.clone().then_accept(move |_| log.send(n).unwrap());
    }
    completer.complete(0);
    assert_eq!(Vec::from_iter(order.try_iter()), [0, 1, 2, 3, 4]);
}

/// `Send` but not `Sync`.
struct CountsClones(Counter, Cell<()>);

impl Clone for CountsClones {
    fn clone(&self) -> Self {
        self.0.increment();
        Self(self.0.clone(), self.1.clone())
    }
}

#[test]
fn only_a_second_reader_costs_a_clone() {
    for readers in 1..4 {
        let (clones, (completer, source)) = (Counter::new(), CompletableFuture::pending());
        let read: Vec<_> = (0..readers)
            .map(|_| source.clone().then_apply(drop))
            .collect();
        drop(source);
        completer.complete(CountsClones(clones.clone(), Cell::new(())));
        assert!(read.iter().all(CompletableFuture::is_done));
        assert_eq!(clones.get(), readers - 1);
    }
}

#[test]
fn a_value_that_nobody_reads_is_dropped_once() {
    let (drops, (completer, source)) = (Counter::new(), CompletableFuture::pending());
    completer.complete(drops.drop_token());
    assert_eq!(drops.get(), 0);
    drop(source);
    assert_eq!(drops.get(), 1);
}

#[test]
fn a_failure_skips_closures_until_one_recovers() {
    let (skipped, (completer, source)) = (Counter::new(), Stage::pending());
    let (token, run) = (skipped.drop_token(), skipped.task());
    let last = (source.then_try_apply(|n| Err::<u32, _>(Numbered(n))))
        .then_run(run)
        .then_compose(|()| Stage::completed(0).when_complete(|_| drop(token)))
        .exceptionally(|error| error.downcast_ref::<Numbered>().unwrap().0 + 100)
        .exceptionally(|_| 0);
    completer.complete(7);
    assert_eq!(ended(last).unwrap(), 107);
    assert_eq!(
        skipped.get(),
        1,
        "the token is dropped, and the task is not run"
    );
}

#[test]
fn an_error_that_is_thrown_again_is_not_wrapped() {
    let cancelled = Stage::failed(StageError::Cancelled).try_exceptionally(Err);
    assert!(cancelled.is_cancelled());
    let error = ended(Stage::failed(Numbered(3)).try_handle(|outcome| outcome)).unwrap_err();
    assert_eq!(error.downcast_ref(), Some(&Numbered(3)));
    assert!(error.source().is_none(), "the message has the cause");
    assert_eq!(error.to_string(), "a stage failed: error 3");
}

#[test]
fn handle_sees_either_outcome() {
    let show = |outcome: Result<u32, _>| outcome.map_or_else(|e| describe(&e), |n| n.to_string());
    assert_eq!(ended(Stage::completed(1).handle(show)).unwrap(), "1");
    assert_eq!(ended(Stage::failed("no").handle(show)).unwrap(), "no");
}

#[test]
fn an_observers_error_replaces_a_value_but_not_a_failure() {
    let observed = |stage: Stage| failure(stage.try_when_complete(|_| Err("observer")));
    assert_eq!(observed(Stage::completed(1)), "observer");
    assert_eq!(observed(Stage::failed("input")), "input");
}

#[test]
fn a_composed_stage_waits_for_the_inner_one() {
    let (completer, inner) = Stage::pending();
    let retried = Stage::failed("first try").exceptionally_compose(|_| inner);
    let last = retried.then_apply(|n| n + 1);
    assert!(!last.is_done());
    completer.complete(1);
    assert_eq!(ended(last).unwrap(), 2);
}

#[test]
fn a_dropped_completer_abandons_its_dependents() {
    let last = Stage::pending().1.then_apply(|n| n + 1);
    assert_eq!(failure(last), "Abandoned");
}

#[test]
fn a_task_handle_passes_on_each_of_its_ends() {
    let adopt = |body: fn() -> u32| {
        let (task, handle) = FutureTask::new(body).split();
        (task, Stage::from(handle))
    };
    let (task, stage) = adopt(|| panic!("out of tea"));
    task.run();
    assert_eq!(failure(stage), "panicked: out of tea");

    let (task, stage) = adopt(|| 1);
    drop(task);
    assert_eq!(failure(stage), "Cancelled");

    let (task, stage) = adopt(|| 1);
    assert!(stage.cancel());
    assert!(task.is_cancelled());
}

#[test]
fn debug_shows_the_state() {
    let ((completer, pending), failed) = (Stage::pending(), Stage::failed("no"));
    assert_eq!(format!("{pending:?}"), "CompletableFuture(Pending)");
    assert_eq!(format!("{failed:?}"), "CompletableFuture(Failed)");
    completer.complete(1);
    assert_eq!(format!("{pending:?}"), "CompletableFuture(Succeeded)");
}
