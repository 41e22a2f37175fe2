//! A future that gets its chain late, or that leaves one, against the end of its source.

use crate::{Count, Stage};
use executor_completable::ManualExecutor;
use executor_core::sync::Model;
use executor_core::sync::loom::thread;
use std::sync::Arc;

/// Catches: `Slot::put` storing `FULL` without looking for a chain, or without releasing the outcome.
#[test]
fn a_supplied_stage_that_gets_a_chain_as_its_task_ends_has_the_value() {
    Model::preemptions(3, 4).check(|| {
        let executor = ManualExecutor::new();
        let stage = Stage::supply_async(&executor, || 1);
        let running = thread::spawn(move || executor.run_next());
        let last = stage.then_apply(|n| n + 1);
        running.join().unwrap();
        assert_eq!(last.result_now().unwrap().unwrap(), 2);
    });
}

/// Catches: `Subscription::release` not pruning, when the other reader has just left.
#[test]
fn the_last_of_two_readers_to_leave_a_mapped_stage_frees_it() {
    Model::preemptions(3, 4).check(|| {
        let ((_completer, stop), token) = (Stage::pending(), Arc::new(()));
        let held = Arc::clone(&token);
        let mapped = stop.clone().then_apply(move |n| (drop(held), n).1);
        let (winner, quick) = Stage::pending();
        let _race = mapped.clone().either(quick);
        let winning = thread::spawn(|| winner.complete(1));
        drop(mapped);
        winning.join().unwrap();
        assert_eq!(Arc::strong_count(&token), 1);
    });
}

/// Catches: `Promise::never` keeping the generation, so that a stale source hid the fact.
#[test]
fn a_stage_added_to_a_source_that_turns_out_never_to_end_is_freed() {
    Model::preemptions(3, 4).check(|| {
        let (never, runs) = (Stage::any_of([]), Count::default());
        let (twin, tap) = (never.clone(), runs.tap());
        let dropping = thread::spawn(|| drop(twin));
        let mapped = never.then_apply(|n| n);
        let after = mapped.clone().then_accept(|n| _ = tap(n));
        dropping.join().unwrap();
        drop((after, mapped));
        assert_eq!((Arc::strong_count(&runs.0), runs.get()), (1, 0));
    });
}
