//! Timer cost, lateness and memory.

use super::WORKERS;
use crate::contenders::traits::Timers;
use crate::harness::{Metrics, Suite, alloc::Meter, leak, mix, stats, tally};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

const TIMERS: u64 = 1_000_000;

pub fn cancelling<T: Timers>() -> Suite {
    vec![
        ("timer-cancel-all", cancel_all::<T>),
        ("timer-cancel-now", cancel_now::<T>),
    ]
}

pub fn waiting<T: Timers>() -> Suite {
    vec![
        ("timer-memory", memory::<T>),
        ("timer-fire", fire::<T>),
        ("timer-fixed-rate", fixed_rate::<T>),
    ]
}

/// Records its release, so that cancellation done on other threads is timed too.
struct Payload {
    fired: u64,
    _padding: u64,
}

impl Payload {
    fn fire(mut self) {
        self.fired = 1;
    }
}

impl Drop for Payload {
    fn drop(&mut self) {
        tally::record(self.fired);
    }
}

/// Between 1 and 60 seconds.
fn delay(seed: u64) -> Duration {
    Duration::from_micros(1_000_000 + mix(seed) % 59_000_000)
}

/// Schedules a 16-byte task.
fn schedule<T: Timers>(timers: &'static T, index: u64) -> impl FnOnce() {
    let payload = Payload {
        fired: 0,
        _padding: index,
    };
    timers.schedule(delay(index), move || payload.fire())
}

fn await_release<T: Timers>() {
    if T::CANCEL_RELEASES {
        // The earliest timers do fire if a run takes over a second.
        assert!(tally::drain(TIMERS) < TIMERS / 10, "cancelled timers fired");
    }
}

/// A pool that keeps cancelled timers grows with every run, so it gets only one.
fn per_pair<T: Timers>(run: impl Fn()) -> Metrics {
    let nanos = match T::CANCEL_RELEASES {
        true => stats::steady(|| stats::nanos(&run)),
        false => stats::nanos(run),
    };
    vec![("ns/pair", nanos / TIMERS as f64)]
}

fn cancel_all<T: Timers>() -> Metrics {
    let timers = leak(T::new(WORKERS));
    per_pair::<T>(|| {
        let pending: Vec<_> = (0..TIMERS).map(|i| schedule(timers, i)).collect();
        pending.into_iter().for_each(|cancel| cancel());
        await_release::<T>();
    })
}

fn cancel_now<T: Timers>() -> Metrics {
    let timers = leak(T::new(WORKERS));
    for i in 0..100_000 {
        std::mem::forget(timers.schedule(delay(!i), || ()));
    }
    thread::sleep(Duration::from_millis(100));
    per_pair::<T>(|| {
        (0..TIMERS).for_each(|i| schedule(timers, i)());
        await_release::<T>();
    })
}

/// Includes the handle that the caller keeps.
fn memory<T: Timers>() -> Metrics {
    let meter = Meter::start();
    let timers = leak(T::new(WORKERS));
    let pending: Vec<_> = (0..TIMERS / 4).map(|i| schedule(timers, i)).collect();
    thread::sleep(Duration::from_millis(300));
    meter.per_item(pending.leak().len() as u64)
}

/// Lateness in nanoseconds; negative if early.
struct Lateness(Vec<AtomicI64>);

impl Lateness {
    fn new(count: u64) -> &'static Self {
        leak(Self((0..count).map(|_| AtomicI64::new(i64::MIN)).collect()))
    }

    fn record(&self, index: u64, due: Instant) {
        if let Some(slot) = self.0.get(index as usize) {
            let now = Instant::now();
            slot.store(
                (now - due).as_nanos() as i64 - (due - now).as_nanos() as i64,
                Relaxed,
            );
            tally::record(index + 1);
        }
    }

    fn collect(&self, last_due: Instant) -> Metrics {
        thread::sleep(last_due - Instant::now());
        let count = self.0.len() as u64;
        assert_eq!(tally::drain(count), tally::triangle(count));
        stats::percentiles(
            self.0
                .iter()
                .map(|n| n.load(Relaxed) as f64 / 1e3)
                .collect(),
        )
    }
}

fn fire<T: Timers>() -> Metrics {
    let timers = leak(T::new(WORKERS));
    let lateness = Lateness::new(100_000);
    let first = Instant::now() + Duration::from_millis(200);
    for i in 0..100_000 {
        let due = first + Duration::from_nanos(mix(i) % 1_000_000_000);
        std::mem::forget(timers.schedule(due - Instant::now(), move || lateness.record(i, due)));
    }
    lateness.collect(first + Duration::from_secs(1))
}

fn fixed_rate<T: Timers>() -> Metrics {
    const PERIOD: Duration = Duration::from_millis(1);
    let timers = leak(T::new(WORKERS));
    let lateness = Lateness::new(1000);
    let first = Instant::now() + 10 * PERIOD;
    let mut tick = 0;
    timers.fixed_rate(first, PERIOD, move || {
        lateness.record(tick.into(), first + tick * PERIOD);
        tick += 1;
    });
    lateness.collect(first + 1000 * PERIOD)
}
