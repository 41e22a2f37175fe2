//! Fire-and-forget throughput and the memory that a queued task takes.

use super::WORKERS;
use crate::contenders::traits::Pool;
use crate::harness::{Metrics, Suite, alloc::Meter, leak, stats, tally};
use std::hint::black_box;
use std::sync::OnceLock;
use std::thread;

/// The queue's capacity on the `execute-bounded` rows.
pub const BOUND: usize = 1024;

const TASKS: u64 = 1_000_000;

pub fn suite<P: Pool>() -> Suite {
    vec![
        ("execute-1p", || throughput::<P, 0>(WORKERS, 1, TASKS)),
        ("execute-4p", || throughput::<P, 0>(WORKERS, 4, TASKS)),
        ("execute-64w", || throughput::<P, 0>(64, 1, TASKS)),
        ("execute-5us", five_micros::<P>),
    ]
}

/// For pools that can hold a million queued tasks.
pub fn memory<P: Pool>() -> Suite {
    vec![("queued-memory", queued_memory::<P>)]
}

/// For pools whose `execute` waits while [`BOUND`] tasks are queued.
pub fn bounded<P: Pool>() -> Suite {
    vec![
        ("execute-bounded-1p", || {
            throughput::<P, 0>(WORKERS, 1, TASKS)
        }),
        ("execute-bounded-4p", || {
            throughput::<P, 0>(WORKERS, 4, TASKS)
        }),
    ]
}

/// The cost of the tasks themselves, for a "pool" that runs them on the caller.
pub fn baseline<P: Pool>() -> Suite {
    vec![
        ("execute-1p", || throughput::<P, 0>(WORKERS, 1, TASKS)),
        ("execute-5us", five_micros::<P>),
    ]
}

fn five_micros<P: Pool>() -> Metrics {
    throughput::<P, 4000>(WORKERS, 1, TASKS / 10)
}

/// A 16-byte closure that does `STEPS` dependent multiplications.
fn task<const STEPS: u32>(index: u64, one: u64) -> impl FnOnce() + Send {
    move || {
        if STEPS > 0 {
            let step = |x: u64, _| (x ^ (x >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            black_box((0..STEPS).fold(index, step));
        }
        tally::record(index + one);
    }
}

fn throughput<P: Pool, const STEPS: u32>(workers: usize, producers: u64, tasks: u64) -> Metrics {
    let pool = leak(P::new(workers));
    let share = tasks / producers;
    let produce = move |producer: u64| {
        let one = black_box(1);
        for index in producer * share..(producer + 1) * share {
            pool.execute(task::<STEPS>(index, one));
        }
    };
    let nanos = stats::per_op(tasks, || {
        thread::scope(|scope| {
            for producer in 1..producers {
                scope.spawn(move || produce(producer));
            }
            produce(0);
        });
        assert_eq!(tally::drain(tasks), tally::triangle(tasks));
    });
    vec![("ns/task", nanos)]
}

fn queued_memory<P: Pool>() -> Metrics {
    static GATE: OnceLock<()> = OnceLock::new();
    let meter = Meter::start();
    let pool = leak(P::new(WORKERS));
    for _ in 0..WORKERS {
        pool.execute(|| {
            tally::record(0);
            GATE.wait();
        });
        tally::drain(1);
    }
    (0..TASKS).for_each(|index| pool.execute(task::<0>(index, 1)));
    let metrics = meter.per_item(TASKS);
    GATE.set(()).unwrap();
    assert_eq!(tally::drain(TASKS), tally::triangle(TASKS));
    metrics
}
