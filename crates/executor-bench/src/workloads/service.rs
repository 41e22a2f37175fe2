//! What a service asks of its pool: floods, clients that wait for replies, and tasks that arrive
//! on a schedule of their own. These are the rows that `--busy` is for.

use super::execute::{multiply, per_task};
use crate::contenders::traits::Pool;
use crate::harness::shape::workers;
use crate::harness::{Metrics, Suite, leak, mix, os, stats, tally};
use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

const FLOOD: u64 = 320_000;

pub fn suite<P: Pool>() -> Suite {
    vec![
        ("flood-1p", || flood::<P>(1)),
        ("flood-16p", || flood::<P>(16)),
        ("clients-1", || clients::<P>(1, 1)),
        ("clients-8", || clients::<P>(8, 1)),
        ("pools-8", || clients::<P>(8, 8)),
        ("paced", paced::<P>),
        ("open-loop-10", || open_loop::<P>(0.1)),
        ("open-loop-50", || open_loop::<P>(0.5)),
        ("open-loop-90", || open_loop::<P>(0.9)),
    ]
}

fn flood<P: Pool>(producers: u64) -> Metrics {
    vec![("ns/task", per_task::<P, 0, 0>(workers(), producers, FLOOD))]
}

/// Each client sends its next task when it has the reply to the last.
fn clients<P: Pool>(clients: usize, pools: usize) -> Metrics {
    let pools = Vec::from_iter((0..pools).map(|_| leak(P::new(workers()))));
    let run = |length: Duration| {
        thread::scope(|scope| {
            let pools = pools.iter().cycle().take(clients);
            let clients = pools.map(|&pool| scope.spawn(move || trips(pool, length)));
            let clients = Vec::from_iter(clients).into_iter();
            Vec::from_iter(clients.flat_map(|client| client.join().unwrap()))
        })
    };
    run(Duration::from_millis(100));
    let cpu = os::own_cpu_seconds();
    let micros = run(Duration::from_millis(400));
    let (cpu, count) = (os::own_cpu_seconds() - cpu, micros.len() as f64);
    let mean = ("us/trip", micros.iter().sum::<f64>() / count);
    let cpu = ("cpu-us/trip", cpu * 1e6 / count);
    [vec![mean], stats::percentiles(micros), vec![cpu]].concat()
}

/// The microseconds that each trip took.
fn trips(pool: &'static impl Pool, length: Duration) -> Vec<f64> {
    let (mut micros, one, start) = (Vec::new(), black_box(1), Instant::now());
    let mut sent = start;
    while sent - start < length {
        let index = micros.len() as u64;
        assert_eq!(pool.submit(move || index + one)(), index + 1);
        let now = Instant::now();
        micros.push((now - sent).as_secs_f64() * 1e6);
        sent = now;
    }
    micros
}

/// An empty task every 250 µs. A wait runs from the call, so the sender's own lateness is left out.
fn paced<P: Pool>() -> Metrics {
    const PERIOD: Duration = Duration::from_micros(250);
    let pool = leak(P::new(workers()));
    let run = |tasks: u64| {
        let (waits, mut due) = (Waits::new(tasks), Instant::now());
        for index in 0..tasks {
            thread::sleep(due - Instant::now());
            let sent = Instant::now();
            pool.execute(move || waits.record(index, sent, 0));
            // A sender that has missed a tick does not catch up in a burst.
            due = if sent - due < PERIOD { due } else { sent } + PERIOD;
        }
        waits.collect()
    };
    run(200);
    run(3000)
}

/// Of a hundred tasks, 90 take 0.4 ms, 9 take 4 ms and one takes 20 ms. They are long beside the
/// cost of sending one, which would otherwise fill the last tenth of a small machine.
fn length_in_micros(index: u64) -> f64 {
    match mix(index) % 100 {
        0 => 20_000.0,
        1..10 => 4000.0,
        _ => 400.0,
    }
}

const MEAN_MICROS: f64 = 920.0;

/// Poisson arrivals that keep the workers this share of their time. A wait runs from when the task
/// was due, so that a pool cannot hide a delay by holding up the sender.
fn open_loop<P: Pool>(load: f64) -> Metrics {
    let (pool, steps_per_micro) = (leak(P::new(workers())), steps_per_micro());
    let mean_gap = MEAN_MICROS / 1e6 / (load * workers().min(os::usable_cores()) as f64);
    let run = |seconds: f64| {
        let tasks = (seconds / mean_gap) as u64;
        let (waits, mut due) = (Waits::new(tasks), Instant::now());
        for index in 0..tasks {
            let uniform = ((mix(!index) >> 11) + 1) as f64 / (1_u64 << 53) as f64;
            due += Duration::from_secs_f64(-uniform.ln() * mean_gap);
            thread::sleep(due - Instant::now());
            let steps = (length_in_micros(index) * steps_per_micro) as u32;
            pool.execute(move || waits.record(index, due, steps));
        }
        waits.collect()
    };
    run(0.05);
    run(2.0)
}

/// The best of many short tries, so that one of them had a core to itself.
fn steps_per_micro() -> f64 {
    const STEPS: u32 = 100_000;
    let tries = (0..100).map(|seed| stats::nanos(|| multiply(black_box(seed), STEPS)));
    f64::from(STEPS) * 1e3 / tries.fold(f64::INFINITY, f64::min)
}

/// How long each task waited to start.
struct Waits {
    nanos: Vec<AtomicU64>,
    cpu_before: f64,
}

impl Waits {
    fn new(tasks: u64) -> &'static Self {
        leak(Self {
            nanos: (0..tasks).map(|_| AtomicU64::new(0)).collect(),
            cpu_before: os::own_cpu_seconds(),
        })
    }

    /// The task itself.
    fn record(&self, index: u64, since: Instant, steps: u32) {
        self.nanos[index as usize].store(since.elapsed().as_nanos() as u64, Relaxed);
        multiply(index, steps);
        tally::record(index + 1);
    }

    fn collect(&self) -> Metrics {
        let tasks = self.nanos.len() as u64;
        assert_eq!(tally::drain(tasks), tally::triangle(tasks));
        let cpu = os::own_cpu_seconds() - self.cpu_before;
        let micros = self.nanos.iter().map(|it| it.load(Relaxed) as f64 / 1e3);
        let mut metrics = stats::percentiles(micros.collect());
        metrics.push(("cpu-us/task", cpu * 1e6 / tasks as f64));
        metrics
    }
}
