//! Ordinary rayon programs, called from the main thread. Prints each one's mean time in µs.

use rayon::prelude::*;
use std::fmt::Debug;
use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{env, thread};

const WARM_UP: Duration = Duration::from_millis(20);
const SAMPLE: Duration = Duration::from_millis(120);

/// A few nanoseconds of work.
fn mix(n: u64) -> u64 {
    let n = (n ^ (n >> 31)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (n ^ (n >> 29)) >> 24
}

/// Some hundred nanoseconds of it.
fn churn(n: u64) -> u64 {
    (0..200).fold(n, |n, round| mix(n + round))
}

fn row<R: PartialEq + Debug>(name: &str, expected: R, program: impl Fn() -> R) {
    assert_eq!(program(), expected, "{name}");
    let mean_over = |length| {
        let (start, mut runs) = (Instant::now(), 0);
        while start.elapsed() < length {
            black_box(program());
            runs += 1;
        }
        start.elapsed().as_secs_f64() / f64::from(runs)
    };
    mean_over(WARM_UP);
    println!("{name} {}", mean_over(SAMPLE) * 1e6);
}

fn main() {
    if env::args().any(|argument| argument == "--busy") {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            thread::spawn(|| (0_u64..).for_each(|n| _ = black_box(n)));
        }
    }
    let numbers = Vec::from_iter((0..1_000_000).map(mix));
    let first = |count| black_box(&numbers[..count]);
    let all = || first(numbers.len());

    row("sum", all().iter().sum(), || all().par_iter().sum::<u64>());

    row("collect", all().iter().map(|&n| mix(n)).collect(), || {
        all().par_iter().map(|&n| mix(n)).collect::<Vec<_>>()
    });

    let (is_kept, add) = (|n: &&u64| **n % 3 == 0, |sum, &n| sum + mix(n));
    row(
        "filter-fold",
        all().iter().filter(is_kept).fold(0, add),
        || {
            all()
                .par_iter()
                .filter(is_kept)
                .fold(|| 0, add)
                .sum::<u64>()
        },
    );

    let mut sorted = first(200_000).to_vec();
    sorted.sort();
    row("par_sort", sorted, || {
        let mut copy = first(200_000).to_vec();
        copy.par_sort();
        copy
    });

    let stream = || first(2_000).iter().copied();
    row("par_bridge", stream().map(churn).sum(), || {
        stream().par_bridge().map(churn).sum::<u64>()
    });

    let pairs = (first(300).iter()).flat_map(|a| first(1_000).iter().map(move |b| mix(a ^ b)));
    row("nested", pairs.sum(), || {
        let inner = |a: &u64| first(1_000).par_iter().map(|b| mix(a ^ b)).sum::<u64>();
        first(300).par_iter().map(inner).sum::<u64>()
    });

    row(
        "100-items",
        first(100).iter().map(|&n| mix(n)).sum(),
        || first(100).par_iter().map(|&n| mix(n)).sum::<u64>(),
    );
}
