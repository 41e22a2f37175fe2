//! What it costs a caller to be refused by a full pool, with few workers and with many.

use crate::contenders::traits::Refusing;
use crate::harness::{Metrics, Suite, leak, stats, tally};
use std::thread;

const REFUSALS: u64 = 20_000;

pub fn suite<R: Refusing>() -> Suite {
    vec![
        ("refusal-1w", || per_refusal::<R>(1)),
        ("refusal-512w", || per_refusal::<R>(512)),
    ]
}

fn per_refusal<R: Refusing>(workers: usize) -> Metrics {
    let pool = leak(R::new(workers));
    let hold_worker = || {
        tally::record(0);
        loop {
            thread::park();
        }
    };
    for _ in 0..workers {
        assert!(pool.offer(hold_worker));
        tally::drain(1);
    }
    assert!(pool.offer(|| ()), "the queue holds one task");
    let refuse = || (0..REFUSALS).for_each(|_| assert!(!pool.offer(|| ())));
    vec![("ns/refusal", stats::per_op(REFUSALS, refuse))]
}
