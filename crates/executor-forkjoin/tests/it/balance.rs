//! Keeping every worker useful, and knowing which worker one is.

use crate::{meet, panic_text, pool};
use executor_forkjoin::prelude::*;
use executor_forkjoin::{for_each, join, join_context, managed_block, worker_index};
use executor_testkit::{Counter, Gate};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

fn tree(leaves: Range<usize>, leaf: &(impl Fn(usize) + Sync)) {
    if leaves.len() == 1 {
        return leaf(leaves.start);
    }
    let middle = leaves.start + leaves.len() / 2;
    join(
        || tree(leaves.start..middle, leaf),
        || tree(middle..leaves.end, leaf),
    );
}

#[test]
fn another_thread_takes_the_place_of_a_joiner_whose_job_was_stolen() {
    let (pool, stolen, runs) = (pool(2), Gate::new(), Counter::new());
    let (a, b) = (stolen.clone(), stolen.task());
    let joiner = pool.submit(move || join(|| a.await_arrivals(1), b));
    stolen.await_arrivals(1);
    for round in 1..=50 {
        pool.execute(runs.task()).unwrap();
        runs.await_at_least(round);
    }
    assert_eq!(pool.stats().largest_pool_size, 3);
    stolen.open();
    joiner.unwrap().join().unwrap();
}

#[test]
fn slow_neighbours_run_at_once_in_a_loop_and_in_a_tree() {
    for (length, first) in [(4, 0), (64, 40), (1000, 0), (1000, 301), (1000, 996)] {
        for is_loop in [true, false] {
            let arrivals = Counter::new();
            let item = |index| {
                if (first..first + 4).contains(&index) {
                    meet(&arrivals, 4);
                }
            };
            let all = || match is_loop {
                true => for_each(0..length, item),
                false => tree(0..length, &item),
            };
            pool(4).invoke(all).unwrap();
            assert_eq!(arrivals.get(), 4);
        }
    }
}

#[test]
fn join_context_runs_the_second_closure_after_a_panic_at_any_depth() {
    fn descend(depth: u32, runs: &Counter) {
        assert!(depth > 0, "bottom");
        join_context(|| descend(depth - 1, runs), |_| runs.increment());
    }
    for parallelism in [1, 3] {
        let (pool, runs) = (pool(parallelism), Counter::new());
        assert_eq!(panic_text(|| pool.invoke(|| descend(20, &runs))), "bottom");
        assert_eq!(runs.get(), 20);
    }
}

#[test]
fn join_context_says_whether_the_second_closure_was_stolen() {
    let alone = pool(1).invoke(|| join_context(|| (), |migrated| migrated));
    assert_eq!(alone.unwrap(), ((), false));
    let arrivals = Counter::new();
    let stolen = |migrated| (meet(&arrivals, 2), migrated).1;
    let together = pool(2).invoke(|| join_context(|| meet(&arrivals, 2), stolen));
    assert_eq!(together.unwrap(), ((), true));
}

#[test]
fn running_threads_have_distinct_indices_below_the_parallelism() {
    let pool = pool(3);
    let in_use = [const { AtomicBool::new(false) }; 3];
    let leaf = |_| {
        let flag = &in_use[worker_index().unwrap()];
        assert!(!flag.swap(true, SeqCst));
        thread::yield_now();
        flag.store(false, SeqCst);
    };
    thread::scope(|threads| {
        for _ in 0..5 {
            threads.spawn(|| (0..20).for_each(|_| pool.invoke(|| tree(0..16, &leaf)).unwrap()));
        }
    });
    assert_eq!(pool.invoke(|| managed_block(worker_index)).unwrap(), None);
}
