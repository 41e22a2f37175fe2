//! The serial executor's hand-over from one runner to the next.

use crate::scope::{Racy, Threads};
use executor_core::sync::Model;
use executor_core::sync::loom::thread::spawn;
use executor_core::{ExecutorExt, KeyedSerialExecutor, SerialExecutor};
use std::sync::Arc;

/// The second task arrives before, during or after the first one's turn, and the second offer to
/// the executor is accepted or refused.
///
/// Catches: a runner leaving although its successor was refused.
#[test]
fn serial_hand_over_against_a_submit() {
    for refusals in [0, 0b10] {
        Model::preemptions(3, 5).check(move || {
            let (threads, racy) = (Arc::new(Threads::refusing(refusals)), Arc::new(Racy::new()));
            let serial = SerialExecutor::new(Arc::clone(&threads));
            let tasks = [Arc::clone(&racy), racy].map(|racy| serial.submit(move || racy.bump()));
            for (turn, task) in (0..).zip(tasks.into_iter().flatten()) {
                assert_eq!(task.join().unwrap(), turn);
            }
            threads.join();
        });
    }
}

/// Whichever offer comes first is refused. Each task is refused or runs, and never beside the other.
///
/// Catches: a new lane counting as confirmed; `Runners::queued` counting offers in progress.
#[test]
fn serial_submitters_against_a_refusal() {
    for (keys, refusals) in [([1, 1], 0b1), ([1, 1], 0b10), ([1, 2], 0b10)] {
        Model::preemptions(2, 3).check(move || {
            let threads = Arc::new(Threads::refusing(refusals));
            let (keyed, racy) = (
                KeyedSerialExecutor::new(Arc::clone(&threads)),
                Arc::new(Racy::new()),
            );
            let [first, second] = keys.map(|key| {
                let (keyed, racy) = (keyed.clone(), Arc::clone(&racy));
                move || {
                    keyed
                        .submit(key, move || (key == 1).then(|| racy.bump()))
                        .ok()
                }
            });
            let first = spawn(first);
            for accepted in [second(), first.join().unwrap()].into_iter().flatten() {
                accepted.join().unwrap();
            }
            threads.join();
            assert_eq!(keyed.active_keys(), 0);
        });
    }
}
