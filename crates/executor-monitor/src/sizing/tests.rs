//! Hill climbing on simulated pools, with seeded noise.

use super::PERIOD;
use super::hill_climbing::HillClimbing;
use super::window::Sample;
use std::time::Duration;

const MOST: usize = 256;
const SEEDS: std::ops::Range<u64> = 0..20;

/// Tasks that each compute and then sleep for so many seconds, and arrive at this rate.
#[derive(Debug, Clone, Copy)]
struct Load {
    compute: f64,
    sleep: f64,
    arrivals: f64,
}

const fn endless(compute: f64, sleep: f64) -> Load {
    let arrivals = f64::INFINITY;
    Load {
        compute,
        sleep,
        arrivals,
    }
}

const CPU_BOUND: Load = endless(200e-6, 0.0);
const SLEEP_BOUND: Load = endless(1e-6, 5e-3);
const MIXED: Load = endless(200e-6, 2e-3);

struct Pool {
    hill_climbing: HillClimbing,
    cpus: f64,
    size: usize,
    random: u64,
    /// The part of a task that has been done, and the tasks that are waiting.
    progress: f64,
    backlog: f64,
}

struct Outcome {
    /// Of what the best fixed size would have finished.
    share: f64,
    mean_size: f64,
    largest: usize,
}

impl Pool {
    fn new(cpus: usize, seed: u64) -> Self {
        Self {
            hill_climbing: HillClimbing::new(1..=MOST),
            cpus: cpus as f64,
            size: cpus,
            random: seed,
            progress: 0.0,
            backlog: 0.0,
        }
    }

    fn capacity(&self, size: usize, load: Load) -> f64 {
        (size as f64 / (load.compute + load.sleep)).min(self.cpus / load.compute)
    }

    /// From 0.9 to 1.1.
    fn noise(&mut self) -> f64 {
        self.random = self
            .random
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        0.9 + 0.2 * (self.random >> 40) as f64 / (1 << 24) as f64
    }

    fn run(&mut self, seconds: u32, load: Load) -> Outcome {
        let (period, mut total, mut sizes) = (PERIOD.as_secs_f64(), 0.0, Vec::new());
        for _ in 0..(f64::from(seconds) / period) as u32 {
            let capacity = self.capacity(self.size, load) * self.noise();
            self.backlog = (self.backlog + load.arrivals * period).min(1e5);
            let done = self.backlog.min(capacity * period);
            self.backlog -= done;
            self.progress += done;
            let finished = self.progress.floor();
            self.progress -= finished;
            total += finished;
            let sample = Sample {
                length: PERIOD,
                finished: finished as u64,
                run_time: Duration::from_secs_f64(finished * self.size as f64 / capacity.max(1e-9)),
                active: (self.size as f64 * done / (capacity * period)).ceil() as usize,
                has_backlog: self.backlog > 0.0,
            };
            self.size = self.hill_climbing.step(self.size, sample);
            sizes.push(self.size);
        }
        Outcome {
            share: total / (self.capacity(MOST, load).min(load.arrivals) * f64::from(seconds)),
            mean_size: sizes.iter().sum::<usize>() as f64 / sizes.len() as f64,
            largest: sizes.into_iter().max().unwrap(),
        }
    }
}

fn pools() -> impl Iterator<Item = Pool> {
    SEEDS.flat_map(|seed| [2, 16].map(|cpus| Pool::new(cpus, seed)))
}

#[test]
fn it_follows_the_work_from_one_kind_to_another() {
    for mut pool in pools() {
        for load in [CPU_BOUND, SLEEP_BOUND, MIXED, CPU_BOUND, MIXED, SLEEP_BOUND] {
            let share = pool.run(10, load).share;
            assert!(
                share >= 0.85,
                "{share} of the best on {load:?} with {} CPUs",
                pool.cpus
            );
        }
    }
}

#[test]
fn it_does_not_keep_growing_on_work_that_fills_the_cpus() {
    for load in [CPU_BOUND, endless(0.05, 0.0), endless(5.0, 0.0)] {
        for mut pool in pools() {
            let sizes = pool.run(1_200, load);
            let (mean, largest) = (sizes.mean_size, sizes.largest);
            assert!(
                mean <= 2.0 * pool.cpus,
                "{mean} threads on {load:?}, {} CPUs",
                pool.cpus
            );
            assert!(
                largest as f64 <= 8.0 * pool.cpus,
                "{largest} threads at once on {load:?}"
            );
        }
    }
}

#[test]
fn it_comes_down_again_when_the_work_stops_sleeping() {
    for mut pool in pools() {
        assert_eq!(pool.run(10, SLEEP_BOUND).largest, MOST);
        pool.run(20, CPU_BOUND);
        let mean = pool.run(20, CPU_BOUND).mean_size;
        assert!(
            mean <= 2.0 * pool.cpus,
            "{mean} threads for {} CPUs",
            pool.cpus
        );
    }
}

#[test]
fn it_keeps_up_with_arrivals_on_little_more_than_the_threads_they_need() {
    let needs_40 = Load {
        arrivals: 8_000.0,
        ..SLEEP_BOUND
    };
    for mut pool in pools() {
        pool.run(30, needs_40);
        let outcome = pool.run(30, needs_40);
        assert!(
            outcome.share >= 0.99 && outcome.mean_size <= 70.0,
            "{}",
            outcome.mean_size
        );
        pool.run(
            30,
            Load {
                arrivals: 0.0,
                ..SLEEP_BOUND
            },
        );
        assert_eq!(pool.size, 1);
    }
}

#[test]
fn it_adds_threads_ever_more_slowly_while_nothing_finishes() {
    let mut pool = Pool::new(2, 0);
    let blocked = endless(1e-6, f64::INFINITY);
    assert_eq!(
        [1, 3, 12].map(|seconds| pool.run(seconds, blocked).largest),
        [3, 5, 7]
    );
}
