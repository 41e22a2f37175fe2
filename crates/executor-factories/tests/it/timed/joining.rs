//! A scheduler's only worker joins futures of its own timers.

use super::{SECOND, Timers};
use executor_factories::{CompletableFuture, TaskHandle, prelude::*};
use executor_testkit::PATIENCE;
use std::time::Instant;

#[test]
fn the_worker_runs_each_timer_when_it_is_due() {
    for (is_race, expected) in [(false, 3), (true, 1)] {
        let timers = Timers::new();
        let [late, soon] = [2, 1].map(|n| {
            let timer = timers.handle.schedule(n * SECOND, move || n).unwrap();
            CompletableFuture::from(TaskHandle::from(timer))
        });
        let joined = match is_race {
            true => late.either(soon),
            false => late.both(soon).then_apply(|(late, soon)| late + soon),
        };
        let gate = executor_testkit::Gate::new();
        let has_started = gate.task();
        let joiner = timers.handle.submit(|| {
            has_started();
            joined.join().unwrap()
        });
        gate.await_arrivals(1);
        gate.open();
        let start = Instant::now();
        while timers.clock.sleepers() == 0 {
            assert!(start.elapsed() < PATIENCE, "the joiner has set no alarm");
            std::thread::yield_now();
        }
        timers
            .clock
            .advance(if is_race { SECOND } else { 2 * SECOND });
        let joiner = joiner.unwrap();
        joiner.wait_timeout(PATIENCE).unwrap();
        assert_eq!(joiner.join().unwrap(), expected);
    }
}
