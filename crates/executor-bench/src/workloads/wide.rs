//! How evenly a wide pool spreads its work. The leaves sleep, so two cores can judge 32 workers.

use crate::contenders::traits::{ForkJoin, Loops};
use crate::harness::{Metrics, Suite, stats, tally};
use std::ops::Range;
use std::thread;
use std::time::Duration;

const WORKERS: usize = 32;
const LEAVES: usize = 1024;

/// The microseconds that a leaf sleeps.
type Lengths = fn(usize) -> u64;

const EVEN: Lengths = |_| 1000;
/// Sixty-four neighbours have half of the work.
const SKEWED: Lengths = |leaf| {
    if (300..364).contains(&leaf) {
        8000
    } else {
        500
    }
};

pub fn suite<L: Loops>() -> Suite {
    vec![
        ("wide-join-even", || joined::<L>(EVEN)),
        ("wide-join-skewed", || joined::<L>(SKEWED)),
        ("wide-for-each-even", || looped::<L>(EVEN)),
        ("wide-for-each-skewed", || looped::<L>(SKEWED)),
    ]
}

fn joined<F: ForkJoin>(lengths: Lengths) -> Metrics {
    time::<F>(|cx| halve::<F>(cx, 0..LEAVES, lengths))
}

fn looped<L: Loops>(lengths: Lengths) -> Metrics {
    time::<L>(|_| L::for_each(0..LEAVES, |index| leaf(index, lengths)))
}

fn time<F: ForkJoin>(root: impl Fn(&mut F::Cx<'_>) + Sync) -> Metrics {
    let (pool, leaves) = (F::new(WORKERS), LEAVES as u64);
    let nanos = stats::per_op(1, || {
        pool.run(&root);
        assert_eq!(tally::drain(leaves), tally::triangle(leaves));
    });
    vec![("ms", nanos / 1e6)]
}

fn halve<F: ForkJoin>(cx: &mut F::Cx<'_>, leaves: Range<usize>, lengths: Lengths) {
    if leaves.len() == 1 {
        return leaf(leaves.start, lengths);
    }
    let middle = leaves.start.midpoint(leaves.end);
    F::join(
        cx,
        move |cx| halve::<F>(cx, leaves.start..middle, lengths),
        move |cx| halve::<F>(cx, middle..leaves.end, lengths),
    );
}

fn leaf(index: usize, lengths: Lengths) {
    thread::sleep(Duration::from_micros(lengths(index)));
    tally::record(index as u64 + 1);
}
