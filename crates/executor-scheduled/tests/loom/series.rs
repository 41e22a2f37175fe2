//! A series whose plan is changed while it runs.

use crate::{HOUR, on_clock};
use executor_core::runtime::{Latch, Wait};
use executor_core::sync::{Arc, Model, stop_exploring};
use executor_scheduled::trigger::{NextRun, Series};
use executor_scheduled::{ManualClock, Periodic};
use std::time::Duration;

/// The request may come during the first run, after it, or as the timer is put back.
///
/// Catches: `Scheduler::repeat` asking for the next time before it takes the lock.
#[test]
fn a_request_that_races_the_end_of_a_run_is_served() {
    Model::preemptions(1, 2).check(|| {
        let scheduler = on_clock(&ManualClock::new(), 1).build().unwrap();
        let ran = Arc::new([Latch::new(), Latch::new()]);
        let (own, mut runs) = (Arc::clone(&ran), 0..);
        let job = move || own[runs.next().unwrap()].set();
        let series =
            Series::new(Periodic::fixed_rate(HOUR)).first_run(NextRun::After(Duration::ZERO));
        let series = scheduler.schedule_series(series, job).unwrap();
        ran[0].wait(&mut Wait::uninterruptible()).unwrap();
        assert!(series.run_now());
        ran[1].wait(&mut Wait::uninterruptible()).unwrap();
        stop_exploring();
    });
}
