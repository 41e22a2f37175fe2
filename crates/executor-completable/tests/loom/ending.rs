//! Two threads that both try to end a stage.

use crate::{Count, Stage};
use executor_completable::{Executor, Rejected, StageError, Task};
use executor_core::sync::Model;
use executor_core::sync::loom::thread;
use std::sync::{Arc, Mutex};

/// Catches: `Chain::end` not ending the generation, so that the completer also claimed to have won.
#[test]
fn a_stage_takes_the_value_of_exactly_one_of_two_completers() {
    Model::preemptions(4, 5).check(|| {
        let (runs, (completer, stage)) = (Count::default(), Stage::pending());
        let dependent = stage.clone().then_apply(runs.tap());
        let rival = thread::spawn(|| completer.complete(1));
        let (we_won, they_won) = (stage.complete(2), rival.join().unwrap());
        assert_ne!(we_won, they_won);
        let winner = if they_won { 1 } else { 2 };
        assert_eq!([stage, dependent].map(|it| it.join().unwrap()), [winner; 2]);
        assert_eq!(runs.get(), 1);
    });
}

/// Catches: `Chain::end` asking whether the chain is done before it takes the lock.
#[test]
fn a_stage_is_either_completed_or_cancelled_by_hand() {
    Model::preemptions(4, 5).check(|| {
        let (_completer, stage) = Stage::pending();
        let twin = stage.clone();
        let rival = thread::spawn(move || twin.cancel());
        let (completed, cancelled) = (stage.complete(1), rival.join().unwrap());
        assert_ne!(completed, cancelled);
        assert_eq!(stage.is_cancelled(), cancelled);
    });
}

/// Catches: `Promise::feed` publishing its outcome in a chain that had been ended by hand.
#[test]
fn cancelling_the_last_stage_of_a_running_chain_spares_the_one_before() {
    Model::preemptions(4, 5).check(|| {
        let (before, (completer, source)) = (Count::default(), Stage::pending());
        let last = source.then_apply(before.tap()).then_apply(|n| n + 1);
        let completing = thread::spawn(|| completer.complete(1));
        let cancelled = last.cancel();
        assert!(completing.join().unwrap());
        assert_eq!(before.get(), 1);
        match last.join() {
            Ok(value) => assert!(value == 2 && !cancelled),
            Err(error) => assert!(matches!(error, StageError::Cancelled) && cancelled),
        }
    });
}

/// Catches: `FanIn::arrive` letting go of the lock between counting an input and storing it.
#[test]
fn a_stage_with_two_inputs_that_end_together_gets_both() {
    Model::preemptions(3, 4).check(|| {
        let ((left, first), (right, second)) = (Stage::pending(), Stage::pending());
        let threads = [(left, 1), (right, 2)].map(|(it, n)| thread::spawn(move || it.complete(n)));
        let both = first.both(second);
        assert!(threads.into_iter().all(|thread| thread.join().unwrap()));
        assert!(both.is_done());
        assert_eq!(both.join().unwrap(), (1, 2));
    });
}

/// Keeps its tasks and never runs them.
#[derive(Clone, Default)]
struct Stalled(Arc<Mutex<Vec<Task>>>);

impl Executor for Stalled {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.lock().unwrap().push(task);
        Ok(())
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.execute_task(task)
    }
}

/// Catches: `Promise::wait_for` not checking the generation.
#[test]
fn a_stage_cancelled_on_its_way_to_an_executor_leaves_no_live_task() {
    Model::preemptions(4, 5).check(|| {
        let (executor, (completer, source)) = (Stalled::default(), Stage::pending());
        let stage = source.then_apply_async(&executor, |n| n + 1);
        let completing = thread::spawn(|| completer.complete(1));
        assert!(stage.cancel());
        completing.join().unwrap();
        let tasks = std::mem::take(&mut *executor.0.lock().unwrap());
        assert!(tasks.iter().all(Task::is_cancelled));
    });
}

/// Catches: `FanIn::arrive` not looking whether the group has been decided.
#[test]
fn a_race_between_two_stages_has_one_winner() {
    Model::preemptions(2, 3).check(|| {
        let ((left, first), (right, second)) = (Stage::pending(), Stage::pending());
        let threads = [(left, 1), (right, 2)].map(|(it, n)| thread::spawn(move || it.complete(n)));
        let runs = Count::default();
        let winner = first.either(second).then_apply(runs.tap());
        assert!(matches!(winner.join(), Ok(1 | 2)));
        threads
            .into_iter()
            .for_each(|thread| _ = thread.join().unwrap());
        assert_eq!(runs.get(), 1);
    });
}
