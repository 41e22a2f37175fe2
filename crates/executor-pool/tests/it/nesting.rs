//! Tasks that do not recurse cannot overflow a stack because the pool runs them in place.

use crate::support::*;
use executor_pool::{PoolHandle, RejectionPolicy};

const DEPTH: usize = 20_000;

fn submit_next(pool: PoolHandle, runs: Counter, left: usize) {
    runs.task()();
    if left > 1 {
        (pool
            .clone()
            .execute(move || submit_next(pool, runs, left - 1)))
        .unwrap();
    }
}

#[test]
fn a_chain_of_submits_to_a_full_pool_keeps_the_bound_and_the_stack() {
    for policy in [RejectionPolicy::Block, RejectionPolicy::CallerRuns] {
        let builder = builder().threads(1).queue_capacity(1).stack_size(256 << 10);
        let (pool, runs) = (
            builder.rejection_policy(policy).build().unwrap(),
            Counter::new(),
        );
        let theirs = runs.clone();
        let queued = on_worker(&pool, |pool| {
            pool.execute(|| ()).unwrap();
            submit_next(pool.clone(), theirs, DEPTH);
            pool.stats().queued
        });
        assert_eq!((runs.get(), queued), (DEPTH, 1));
    }
}

#[test]
fn so_does_a_chain_of_joins() {
    on_storing_queues(|kind| {
        let builder = kind.builder(DEPTH + 1).threads(1).stack_size(256 << 10);
        let length = on_worker(&builder.build().unwrap(), |pool| {
            let first = pool.submit(|| 0).unwrap();
            let last = (0..DEPTH).fold(first, |earlier, _| {
                pool.submit(|| earlier.join().unwrap() + 1).unwrap()
            });
            last.join().unwrap()
        });
        assert_eq!(length, DEPTH);
    });
}
