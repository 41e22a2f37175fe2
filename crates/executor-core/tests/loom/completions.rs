//! Results in the order of completion, as a completion service, `invoke_any` and a map take them.

use crate::scope::Threads;
use executor_core::runtime::Latch;
use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Model, stop_exploring};
use executor_core::{CompletionService, DirectExecutor, ExecutorExt};
use std::sync::Arc;

/// Catches: `Completions::take` sleeping without a second look after it subscribes.
#[test]
fn a_completion_against_its_taker_going_to_sleep() {
    Model::preemptions(3, 4).check(|| {
        let threads = Arc::new(Threads::refusing(0));
        let service = CompletionService::new(Arc::clone(&threads));
        service.submit(|| 1).unwrap();
        assert_eq!(service.take().unwrap().join().unwrap(), 1);
        stop_exploring();
        threads.join();
    });
}

/// Catches: `Completions::remove` not telling the other takers that nothing is left.
#[test]
fn the_taker_of_the_last_result_releases_the_other() {
    Model::preemptions(3, 4).check(|| {
        let service = Arc::new(CompletionService::new(DirectExecutor));
        service.submit(|| ()).unwrap();
        let twin = Arc::clone(&service);
        let rival = spawn(move || twin.results().count());
        assert_eq!(service.results().count() + rival.join().unwrap(), 1);
    });
}

/// The second item is refused at first, so the map waits for room and for a result at once.
///
/// Catches: `Window::fill` forgetting an item that it postponed for a result.
#[test]
fn a_map_that_waits_for_room_against_its_first_result() {
    Model::preemptions(1, 2).check(|| {
        let threads = Threads::refusing(0b10);
        let results = threads.map_unordered([1, 2], 2, |item| item);
        assert_eq!(results.map(Result::unwrap).sum::<u32>(), 3);
        stop_exploring();
        threads.join();
    });
}

/// The input has one item and then blocks until its result has been yielded.
///
/// Catches: a map that waits for its input thread and not for its results.
#[test]
fn a_map_that_waits_for_input_against_its_result() {
    Model::preemptions(2, 2).check(|| {
        let (threads, yielded) = (Threads::refusing(0), Arc::new(Latch::new()));
        let latch = Arc::clone(&yielded);
        let input = [1, 2].into_iter().take_while(move |&item| {
            if item == 2 {
                crate::pass(&latch);
            }
            item == 1
        });
        let map = threads.map_unordered(input, 2, |item| item);
        let mut results = map.with_input_thread().unwrap();
        assert_eq!(results.next().unwrap().unwrap(), 1);
        stop_exploring();
        yielded.set();
        assert!(results.next().is_none());
        threads.join();
    });
}
