//! Timer cost, lateness and memory.

use crate::contenders::traits::Timers;
use crate::harness::shape::workers;
use crate::harness::{Metrics, Suite, alloc::Meter, leak, mix, os, stats, tally};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

const TIMERS: u64 = 1_000_000;

pub fn cancelling<T: Timers>() -> Suite {
    vec![
        ("timer-cancel-all", cancel_all::<T>),
        ("timer-cancel-now", cancel_now::<T>),
        ("timer-mostly-cancelled", mostly_cancelled::<T>),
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

/// Times `run`, which schedules and cancels `count` timers, until all are released.
fn per_pair<T: Timers>(count: u64, run: impl Fn()) -> f64 {
    if !T::CANCEL_RELEASES {
        // Such a pool grows with every run, so it gets only one.
        return stats::nanos(run) / count as f64;
    }
    stats::per_op(count, || {
        run();
        // The earliest timers do fire if a run takes over a second.
        assert!(tally::drain(count) < count / 10, "cancelled timers fired");
    })
}

/// Schedules them all, then cancels them all.
pub fn per_cancelled<T: Timers>(count: u64) -> f64 {
    let timers = leak(T::new(workers()));
    per_pair::<T>(count, || {
        let pending: Vec<_> = (0..count).map(|i| schedule(timers, i)).collect();
        pending.into_iter().for_each(|cancel| cancel());
    })
}

fn cancel_all<T: Timers>() -> Metrics {
    vec![("ns/pair", per_cancelled::<T>(TIMERS))]
}

fn cancel_now<T: Timers>() -> Metrics {
    let timers = leak(T::new(workers()));
    for i in 0..100_000 {
        std::mem::forget(timers.schedule(delay(!i), || ()));
    }
    thread::sleep(Duration::from_millis(100));
    let run = || (0..TIMERS).for_each(|i| schedule(timers, i)());
    vec![("ns/pair", per_pair::<T>(TIMERS, run))]
}

/// Timeouts of 20 to 220 ms. A tenth fire, and the rest are cancelled when a thousand more are
/// pending. The units are the caller's time, and the whole process's.
fn mostly_cancelled<T: Timers>() -> Metrics {
    const COUNT: u64 = 300_000;
    const PENDING: usize = 1000;
    let timers = leak(T::new(workers()));
    let run = || {
        let (mut pending, mut kept) = (VecDeque::with_capacity(PENDING + 1), 0);
        let (cpu, start) = (os::own_cpu_seconds(), Instant::now());
        for index in 0..COUNT {
            let is_kept = mix(!index).is_multiple_of(10);
            let delay = Duration::from_nanos(20_000_000 + mix(index) % 200_000_000);
            let cancel = timers.schedule(delay, move || {
                if is_kept {
                    tally::record(1);
                }
            });
            if is_kept {
                kept += 1;
                std::mem::forget(cancel);
            } else {
                pending.push_back(cancel);
            }
            if pending.len() > PENDING {
                pending.drain(..1).for_each(|cancel| cancel());
            }
        }
        pending.into_iter().for_each(|cancel| cancel());
        let nanos = start.elapsed().as_nanos() as f64;
        thread::sleep(Duration::from_millis(220));
        assert_eq!(tally::drain(kept), kept);
        let cpu = os::own_cpu_seconds() - cpu;
        vec![
            ("ns/timer", nanos / COUNT as f64),
            ("cpu-ns/timer", cpu * 1e9 / COUNT as f64),
        ]
    };
    run();
    run()
}

/// Includes the handle that the caller keeps.
fn memory<T: Timers>() -> Metrics {
    let meter = Meter::start();
    let timers = leak(T::new(workers()));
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
    let timers = leak(T::new(workers()));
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
    let timers = leak(T::new(workers()));
    let lateness = Lateness::new(1000);
    let first = Instant::now() + 10 * PERIOD;
    let mut tick = 0;
    timers.fixed_rate(first, PERIOD, move || {
        lateness.record(tick.into(), first + tick * PERIOD);
        tick += 1;
    });
    lateness.collect(first + 1000 * PERIOD)
}
