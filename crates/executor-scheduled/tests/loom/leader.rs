//! Somebody always wakes for the first deadline.

use crate::{HOUR, TICK, on_clock};
use executor_core::runtime::{Latch, Wait};
use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Arc, Model, stop_exploring, unexplored, yield_now};
use executor_scheduled::{ManualClock, prelude::*};

/// The first timer blocks until the second has run, so its worker must pass the lead on.
///
/// Catches: `Consumers::signal` waking no follower unless the queue is closed.
#[test]
fn a_leader_that_takes_a_timer_hands_over_the_next() {
    Model::preemptions(1, 2).check(|| {
        let (clock, second_ran) = (ManualClock::new(), Arc::new(Latch::new()));
        let scheduler = on_clock(&clock, 2).build().unwrap();
        let awaited = Arc::clone(&second_ran);
        let first = unexplored(|| {
            let first =
                scheduler.schedule(TICK, move || awaited.wait(&mut Wait::uninterruptible()));
            scheduler.schedule(TICK, move || second_ran.set()).unwrap();
            while clock.sleepers() < 2 {
                yield_now();
            }
            first
        });
        clock.advance(TICK);
        first.unwrap().join().unwrap().unwrap();
        stop_exploring();
    });
}

/// Catches: `Consumers::has_alarm_by` being content with any leader, however late its alarm.
#[test]
fn an_earlier_timer_cuts_the_leaders_wait_short() {
    Model::preemptions(2, 2).check(|| {
        let clock = ManualClock::new();
        let scheduler = on_clock(&clock, 1).build().unwrap();
        let late = scheduler.schedule(HOUR, || ()).unwrap();
        let early = scheduler.schedule(TICK, || ()).unwrap();
        clock.advance(TICK);
        early.join().unwrap();
        assert!(!late.is_done());
        stop_exploring();
    });
}

/// Catches: `Scheduler::remove_cancelled` leaving a dead timer in a closed queue.
#[test]
fn cancelling_the_last_timer_during_a_shutdown_ends_the_leaders_wait() {
    Model::preemptions(2, 2).check(|| {
        let builder = on_clock(&ManualClock::new(), 1).remove_on_cancel(false);
        let scheduler = builder.build().unwrap();
        let timer = scheduler.schedule(HOUR, || ()).unwrap();
        let canceller = spawn(move || timer.cancel());
        scheduler.close();
        assert!(canceller.join().unwrap());
        stop_exploring();
    });
}

/// In a model every timer after the first is staged.
///
/// Catches: `Timers::refresh_alarm` overlooking the staged timers.
#[test]
fn the_leader_wakes_for_a_staged_timer() {
    Model::preemptions(2, 2).check(|| {
        let clock = ManualClock::new();
        let scheduler = on_clock(&clock, 1).build().unwrap();
        let [late, staged] = [HOUR, TICK].map(|delay| scheduler.schedule(delay, || ()).unwrap());
        assert!(late.cancel());
        clock.advance(TICK);
        staged.join().unwrap();
        stop_exploring();
    });
}
