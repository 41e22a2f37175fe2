//! Results in the order of completion, as a completion service, `invoke_any` and a map take them.

use crate::scope::Threads;
use executor_core::sync::Model;
use executor_core::sync::loom::thread::spawn;
use executor_core::{CompletionService, DirectExecutor, ExecutorExt};
use std::sync::Arc;

/// Catches: `Completions::take` signing on without a second look at the arrivals.
#[test]
fn a_completion_against_its_taker_going_to_sleep() {
    Model::preemptions(3, 4).check(|| {
        let threads = Arc::new(Threads::refusing(0));
        let service = CompletionService::new(Arc::clone(&threads));
        service.submit(|| 1).unwrap();
        assert_eq!(service.take().unwrap().join().unwrap(), 1);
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
/// Catches: `Window::fill` forgetting an item that gave way to a result.
#[test]
fn a_map_that_waits_for_room_against_its_first_result() {
    Model::preemptions(2, 3).check(|| {
        let threads = Threads::refusing(0b10);
        let results = threads.map_unordered([1, 2], 2, |item| item);
        assert_eq!(results.map(Result::unwrap).sum::<u32>(), 3);
        threads.join();
    });
}
