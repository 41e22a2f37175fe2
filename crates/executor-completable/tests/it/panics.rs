//! A panic is contained, and seen exactly once.

use crate::support::{Manual, Stage, Using, ended, failure, on_the_spot};
use executor_completable::{CompletableFuture, FutureTask};
use executor_core::runtime::ExecutorContext;
use executor_testkit::{OnDrop, Recorder};

/// The panics that nobody took while `test` ran as if on an executor's thread.
fn unclaimed_in(test: impl FnOnce()) -> Vec<String> {
    let recorder = Recorder::new();
    ExecutorContext::new("test", None, vec![Box::new(recorder.clone())]).enter(test);
    recorder.panics()
}

fn panicked() -> Stage {
    Stage::supply_async(&on_the_spot(), || panic!("out of tea"))
}

fn bomb() -> OnDrop {
    OnDrop::new(|| panic!("destructor"))
}

#[test]
fn a_panic_that_somebody_sees_is_not_reported() {
    let unclaimed = unclaimed_in(|| {
        assert_eq!(
            failure(panicked().then_apply(|n| n)),
            "panicked: out of tea"
        );
        panicked().exceptionally(|_| 0);
        let shared = panicked();
        shared.clone().then_apply(|n| n);
        shared.join().unwrap_err();
    });
    assert_eq!(unclaimed, [""; 0]);
}

#[test]
fn a_panic_that_falls_off_the_end_of_every_branch_is_reported_once() {
    let unclaimed = unclaimed_in(|| {
        let shared = panicked();
        shared.clone().then_apply(|n| n);
        shared.then_apply(|n| n);
    });
    assert_eq!(unclaimed, ["out of tea"]);
}

#[test]
fn a_panic_that_another_outcome_hides_is_reported() {
    let unclaimed = unclaimed_in(|| {
        assert_eq!(
            failure(Stage::all_of([Stage::failed("first"), panicked()])),
            "first"
        );
        let observed = Stage::failed("input").when_complete(|_| panic!("observer"));
        assert_eq!(failure(observed), "input");
    });
    assert_eq!(unclaimed, ["out of tea", "observer"]);
}

#[test]
fn the_unread_panic_of_an_adopted_task_is_reported() {
    let unclaimed = unclaimed_in(|| {
        let (task, handle) = FutureTask::new(|| panic!("out of tea")).split();
        drop(Stage::from(handle));
        task.run();
    });
    assert_eq!(unclaimed, ["out of tea"]);
}

#[test]
fn a_panic_in_one_sibling_does_not_stop_the_next() {
    let (completer, source) = Stage::pending();
    let first = source.clone().then_run(|| panic!("out of tea"));
    let second = source.then_apply(|n| n + 1);
    assert!(completer.complete(1));
    assert_eq!(failure(first), "panicked: out of tea");
    assert_eq!(ended(second).unwrap(), 2);
}

#[test]
fn a_panic_in_clone_fails_only_the_reader_that_needed_it() {
    struct Brittle;
    impl Clone for Brittle {
        fn clone(&self) -> Self {
            panic!("no copies")
        }
    }
    let source = CompletableFuture::completed(Brittle);
    assert_eq!(
        failure(source.clone().then_apply(drop)),
        "panicked: no copies"
    );
    assert!(ended(source).is_ok());
}

#[test]
fn panics_in_destructors_change_no_outcome() {
    let unclaimed = unclaimed_in(|| {
        let executor = Manual::default();
        assert_eq!(
            failure(Stage::failed("no").then_run(bomb().captured())),
            "no"
        );
        let skipped = Stage::failed("no")
            .on(&executor)
            .then_run(bomb().captured());
        assert_eq!(failure(skipped), "no");
        assert!(CompletableFuture::run_async(&executor, bomb().captured()).cancel());
        let (_completer, source) = Stage::pending();
        assert!(source.then_run(bomb().captured()).cancel());
        assert!(!CompletableFuture::completed(None).complete(Some(bomb())));
    });
    assert_eq!(unclaimed, ["destructor"; 5]);
}

#[test]
fn an_executor_that_panics_does_not_leave_the_stage_pending() {
    let unclaimed = unclaimed_in(|| {
        let broken = Using(|_| panic!("executor"));
        assert_eq!(
            failure(Stage::completed(1).then_apply_async(&broken, |n| n)),
            "Cancelled"
        );
    });
    assert_eq!(unclaimed, ["executor"]);
}
