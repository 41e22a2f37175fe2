//! Completing a stage against attaching to it.

use crate::{Count, Stage, Watched};
use executor_completable::CompletableFuture;
use executor_core::sync::loom::thread;
use executor_core::sync::{Model, block_on};

/// Catches: `RawFuture::then` letting go of the lock between its check and adding the step.
#[test]
fn a_stage_added_to_a_completing_chain_runs_once() {
    Model::preemptions(4, 5).check(|| {
        let (runs, (completer, source)) = (Count::default(), CompletableFuture::pending());
        let completing = thread::spawn(|| completer.complete(Watched::new(1)));
        let last = source.then_apply(runs.tap()).then_apply(|n| n.get() + 1);
        assert_eq!(last.join().unwrap(), 2);
        assert!(completing.join().unwrap());
        assert_eq!(runs.get(), 1);
    });
}

/// Catches: `RawFuture::attach` giving up its count before it takes the lock to add the dependent.
#[test]
fn stages_attached_to_clones_of_a_completing_stage_all_get_the_value() {
    Model::preemptions(3, 4).check(|| {
        let (completer, source) = CompletableFuture::<Watched>::pending();
        let twin = source.clone();
        let completing = thread::spawn(|| completer.complete(Watched::new(1)));
        let attaching = thread::spawn(|| twin.then_apply(|n| n.get() + 10));
        let ours = source.then_apply(|n| n.get() + 20);
        let theirs = attaching.join().unwrap();
        completing.join().unwrap();
        assert!(ours.is_done() && theirs.is_done());
        assert_eq!((theirs.join().unwrap(), ours.join().unwrap()), (11, 21));
    });
}

/// Catches: `RawFuture::watch` not looking for an outcome before it adds the waker.
#[test]
fn a_joiner_and_an_awaiter_of_a_completing_stage_both_wake() {
    Model::preemptions(3, 3).check(|| {
        let (completer, stage) = Stage::pending();
        let twin = stage.clone();
        let awaiting = thread::spawn(|| block_on(twin).unwrap());
        thread::spawn(|| completer.complete(1));
        assert_eq!(stage.join().unwrap(), 1);
        assert_eq!(awaiting.join().unwrap(), 1);
    });
}

/// Catches: `Promise::skip_relays` keeping the generation, so that a stale source hid the real one.
#[test]
fn a_cancel_finds_the_source_of_a_stage_whose_relay_was_skipped() {
    Model::preemptions(4, 5).check(|| {
        let ((first, round), (second, last_round)) = (Stage::pending(), Stage::pending());
        let relay = round.then_compose(|_| last_round);
        let completing = thread::spawn(|| first.complete(0));
        let outer = Stage::completed(0).then_compose(|_| relay);
        completing.join().unwrap();
        assert!(outer.cancel_and_interrupt());
        assert!(second.is_done());
    });
}
