//! Fire-and-forget throughput and the memory that a queued task takes.

use crate::contenders::traits::{Pool, Prioritized};
use crate::harness::shape::{producers, workers};
use crate::harness::{Metrics, Suite, alloc::Meter, leak, mix, stats, tally};
use std::hint::black_box;
use std::sync::OnceLock;
use std::thread;

/// The queue's capacity on the `execute-bounded` rows.
pub const BOUND: usize = 1024;

const TASKS: u64 = 1_000_000;

/// The words that `execute-large` adds to its closures, which makes them 128 bytes.
const LARGE: usize = 14;

pub fn suite<P: Pool>() -> Suite {
    vec![
        ("execute-1p", one_producer::<P>),
        ("execute-4p", many_producers::<P>),
        ("execute-64w", || report(per_task::<P, 0, 0>(64, 1, TASKS))),
        ("execute-5us", five_micros::<P>),
    ]
}

/// For pools that take a closure of any size.
pub fn large<P: Pool>() -> Suite {
    vec![("execute-large", || {
        report(per_task::<P, 0, LARGE>(workers(), 1, TASKS))
    })]
}

/// For pools that can hold a million queued tasks.
pub fn memory<P: Pool>() -> Suite {
    vec![("queued-memory", queued_memory::<P>)]
}

/// For pools whose `execute` waits while [`BOUND`] tasks are queued.
pub fn bounded<P: Pool>() -> Suite {
    vec![
        ("execute-bounded-1p", one_producer::<P>),
        ("execute-bounded-4p", many_producers::<P>),
    ]
}

/// For pools that call something before and after each task.
pub fn hooked<P: Pool>() -> Suite {
    vec![("execute-hooks", one_producer::<P>)]
}

/// For pools whose `execute` waits until a worker takes the task.
pub fn queueless<P: Pool>() -> Suite {
    vec![("hand-off-stream", || {
        report(per_task::<P, 0, 0>(workers(), 1, TASKS / 20))
    })]
}

/// Each task has one of sixteen priorities, at random.
pub fn prioritized<P: Prioritized>() -> Suite {
    vec![("execute-priority", || {
        let (pool, tasks) = (P::new(workers()), TASKS / 4);
        report(stats::per_op(tasks, || {
            (0..tasks).for_each(|i| pool.execute((mix(i) & 15) as i16, task::<0, 0>(i, 1)));
            assert_eq!(tally::drain(tasks), tally::triangle(tasks));
        }))
    })]
}

/// The cost of the tasks themselves, for a "pool" that runs them on the caller.
pub fn baseline<P: Pool>() -> Suite {
    vec![
        ("execute-1p", one_producer::<P>),
        ("execute-5us", five_micros::<P>),
    ]
}

fn one_producer<P: Pool>() -> Metrics {
    report(per_task::<P, 0, 0>(workers(), 1, TASKS))
}

fn many_producers<P: Pool>() -> Metrics {
    report(per_task::<P, 0, 0>(workers(), producers(), TASKS))
}

fn five_micros<P: Pool>() -> Metrics {
    report(per_task::<P, 4000, 0>(workers(), 1, TASKS / 10))
}

fn report(nanos: f64) -> Metrics {
    vec![("ns/task", nanos)]
}

/// A closure of 16 bytes and `EXTRA` words that does `STEPS` dependent multiplications.
pub fn task<const STEPS: u32, const EXTRA: usize>(index: u64, one: u64) -> impl FnOnce() + Send {
    let ones = [one; EXTRA];
    move || {
        if STEPS > 0 {
            multiply(index, STEPS);
        }
        tally::record(index + ones.iter().fold(one, |all, one| all & one));
    }
}

/// Work of a known length: each step needs the result of the last.
#[inline]
pub fn multiply(seed: u64, steps: u32) {
    let step = |x: u64, _| (x ^ (x >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    black_box((0..steps).fold(seed, step));
}

pub fn per_task<P: Pool, const STEPS: u32, const EXTRA: usize>(
    workers: usize,
    producers: u64,
    tasks: u64,
) -> f64 {
    let pool = leak(P::new(workers));
    let share = tasks / producers;
    let tasks = share * producers;
    let produce = move |producer: u64| {
        let one = black_box(1);
        for index in producer * share..(producer + 1) * share {
            pool.execute(task::<STEPS, EXTRA>(index, one));
        }
    };
    stats::per_op(tasks, || {
        thread::scope(|scope| {
            for producer in 1..producers {
                scope.spawn(move || produce(producer));
            }
            produce(0);
        });
        assert_eq!(tally::drain(tasks), tally::triangle(tasks));
    })
}

fn queued_memory<P: Pool>() -> Metrics {
    static GATE: OnceLock<()> = OnceLock::new();
    let meter = Meter::start();
    let pool = leak(P::new(workers()));
    for _ in 0..workers() {
        pool.execute(|| {
            tally::record(0);
            GATE.wait();
        });
        tally::drain(1);
    }
    (0..TASKS).for_each(|index| pool.execute(task::<0, 0>(index, 1)));
    let metrics = meter.per_item(TASKS);
    GATE.set(()).unwrap();
    assert_eq!(tally::drain(TASKS), tally::triangle(TASKS));
    metrics
}
