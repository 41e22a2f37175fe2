//! A pool that sizes itself, against the best fixed size, while its work changes in kind.

use crate::harness::{Metrics, Suite, mix};
use executor_monitor::{Monitor, PoolHandle, SelfSizing, Settings, prelude::*};
use executor_pool::ThreadPoolExecutor;
use std::hint::black_box;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

const MOST_THREADS: usize = 128;
/// Each task submits its successor, so this many are always running or queued.
const IN_CIRCULATION: usize = 4 * MOST_THREADS;
/// All of it counts, the time that the pool takes to adapt included.
const PHASE_LENGTH: Duration = Duration::from_secs(10);
const FIXED_WARM_UP: Duration = Duration::from_millis(100);
const FIXED_LENGTH: Duration = Duration::from_millis(500);
const LOOK_EVERY: Duration = Duration::from_millis(20);

struct Phase {
    /// Dependent hashes; 60,000 take about 200 µs.
    steps: u32,
    sleep: Duration,
    /// The units of the throughput that is lost against the best fixed size, and of the mean size.
    units: [&'static str; 2],
}

const PHASES: [Phase; 3] = [
    Phase {
        steps: 60_000,
        sleep: Duration::ZERO,
        units: ["cpu-lost-%", "cpu-threads/core"],
    },
    Phase {
        steps: 0,
        sleep: Duration::from_millis(5),
        units: ["sleep-lost-%", "sleep-threads/core"],
    },
    Phase {
        steps: 60_000,
        sleep: Duration::from_millis(2),
        units: ["mixed-lost-%", "mixed-threads/core"],
    },
];

/// Read when a task starts, so that a change does not wait behind the queue.
static PHASE: AtomicUsize = AtomicUsize::new(0);

pub fn suite() -> Suite {
    vec![("self-sizing", against_fixed_sizes)]
}

fn against_fixed_sizes() -> Metrics {
    let cores = thread::available_parallelism().unwrap().get();
    let best: [f64; PHASES.len()] = std::array::from_fn(best_fixed_throughput);

    PHASE.store(0, Relaxed);
    let (monitor, pool) = (Monitor::start().unwrap(), busy_pool(cores));
    let sizing = Settings::new().self_sizing(SelfSizing::between(1, MOST_THREADS));
    let watched = monitor.register("pool", &pool).unwrap();
    watched.tune(sizing).unwrap();
    let mut metrics = Metrics::new();
    for (index, Phase { units, .. }) in PHASES.iter().enumerate() {
        PHASE.store(index, Relaxed);
        let (throughput, threads) = measure(&pool, PHASE_LENGTH);
        metrics.push((units[0], 100.0 * (1.0 - throughput / best[index])));
        metrics.push((units[1], threads / cores as f64));
    }
    drop(pool.shutdown_now());
    metrics
}

/// Of the powers of two, with no monitor.
fn best_fixed_throughput(phase: usize) -> f64 {
    PHASE.store(phase, Relaxed);
    let throughputs = (0..=MOST_THREADS.ilog2()).map(|power| {
        let pool = busy_pool(1 << power);
        thread::sleep(FIXED_WARM_UP);
        let (throughput, _) = measure(&pool, FIXED_LENGTH);
        drop(pool.shutdown_now());
        throughput
    });
    throughputs.fold(0.0, f64::max)
}

fn busy_pool(threads: usize) -> ThreadPoolExecutor {
    let pool = ThreadPoolExecutor::builder().threads(threads);
    let pool = pool.queue_capacity(IN_CIRCULATION).build().unwrap();
    (0..IN_CIRCULATION).for_each(|_| circulate(pool.handle()));
    pool
}

/// Ends when the pool is shut down.
fn circulate(pool: PoolHandle) {
    _ = pool.clone().execute(move || {
        let Phase { steps, sleep, .. } = PHASES[PHASE.load(Relaxed)];
        black_box((0..steps).fold(black_box(0), |hash, _| mix(hash)));
        thread::sleep(sleep);
        circulate(pool);
    });
}

/// Tasks a second, and the mean number of threads.
fn measure(pool: &ThreadPoolExecutor, length: Duration) -> (f64, f64) {
    let (before, start, mut sizes) = (pool.stats().completed, Instant::now(), Vec::new());
    while start.elapsed() < length {
        thread::sleep(LOOK_EVERY);
        sizes.push(pool.pool_size() as f64);
    }
    let stats = pool.stats();
    assert_eq!(stats.rejected, 0);
    let throughput = (stats.completed - before) as f64 / start.elapsed().as_secs_f64();
    (throughput, sizes.iter().sum::<f64>() / sizes.len() as f64)
}
