//! The real clock and the manual one.

use crate::support::{BRIEFLY, Call, PATIENCE};
use executor_core::runtime::Wait;
use executor_core::{Clock, ManualClock, WaitError};
use std::thread;
use std::time::{Duration, Instant};

const HOUR: Duration = Duration::from_secs(3600);

fn sleeper(manual: &ManualClock, timeout: Duration) -> Call<Result<(), WaitError>> {
    let (clock, before, start) = (
        Clock::from(manual.clone()),
        manual.sleepers(),
        Instant::now(),
    );
    let call = Call::start(move || Wait::interruptible_on(&clock, timeout).until(|| false));
    while manual.sleepers() == before {
        assert!(start.elapsed() < PATIENCE, "it never sleeps");
        thread::yield_now();
    }
    call
}

#[test]
fn the_default_clock_is_the_systems() {
    let clock = Clock::default();
    let readings = [Instant::now(), clock.now(), Instant::now(), clock.now()];
    assert!(readings.is_sorted(), "{readings:?}");
}

#[test]
fn a_manual_clock_moves_only_by_hand_and_its_clones_agree() {
    let manual = ManualClock::new();
    let (clock, start) = (Clock::from(manual.clone()), manual.now());
    executor_core::interrupt::sleep(BRIEFLY).unwrap();
    assert_eq!(clock.now(), start);
    manual.clone().advance(HOUR);
    assert_eq!([manual.now(), clock.now()], [start + HOUR; 2]);
}

#[test]
fn advancing_wakes_just_those_whose_time_has_come() {
    let (manual, tick) = (ManualClock::new(), Duration::from_nanos(1));
    let (early, late) = (sleeper(&manual, HOUR), sleeper(&manual, 2 * HOUR));
    manual.advance(HOUR - tick);
    assert_eq!(manual.sleepers(), 2);
    manual.advance(tick);
    assert_eq!(
        (manual.sleepers(), early.join()),
        (1, Err(WaitError::TimedOut))
    );
    manual.advance(HOUR);
    assert_eq!(
        (manual.sleepers(), late.join()),
        (0, Err(WaitError::TimedOut))
    );
}

#[test]
fn no_advance_overflows_or_reaches_never() {
    let manual = ManualClock::new();
    let (clock, start) = (Clock::from(manual.clone()), manual.now());
    let never = Wait::interruptible_on(&clock, Duration::MAX);
    manual.advance(Duration::MAX);
    manual.advance(Duration::MAX);
    assert!(manual.now() > start + 500 * 365 * 24 * HOUR);
    assert_eq!(never.check(), Ok(()));
}
