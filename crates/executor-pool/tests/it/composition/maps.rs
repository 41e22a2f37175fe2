//! The ordered and unordered maps.

use super::{on_tight_executors, pool, sleep_for_ever, strict_pool};
use crate::support::*;
use executor_pool::{MapError, RejectReason, TaskError, interrupt};
use executor_testkit::watchdog;
use std::time::Duration;

fn sorted(results: impl Iterator<Item = Result<usize, MapError>>) -> Vec<usize> {
    let mut values: Vec<_> = results.map(Result::unwrap).collect();
    values.sort_unstable();
    values
}

#[test]
fn any_window_fits_any_bound() {
    on_tight_executors(|executor| {
        let all = Vec::from_iter(0..60);
        for window in [0, 1, 7, usize::MAX] {
            let ordered = executor.map_ordered(0..60, window, |n| n);
            assert_eq!(Vec::from_iter(ordered.map(Result::unwrap)), all);
            assert_eq!(sorted(executor.map_unordered(0..60, window, |n| n)), all);
            executor.scope(|scope| {
                let ordered = scope.map_ordered(&all, window, |n| *n);
                assert_eq!(Vec::from_iter(ordered.map(Result::unwrap)), all);
                assert_eq!(sorted(scope.map_unordered(&all, window, |n| *n)), all);
            });
        }
    });
}

#[test]
fn no_more_than_the_window_is_taken_from_an_endless_input() {
    let (pool, taken) = (fixed(2), Counter::new());
    let mut map = pool.map_ordered((0..).inspect(|_| taken.increment()), 4, |n| n);
    assert_eq!(taken.get(), 0);
    for n in 0..50 {
        assert_eq!(map.next().unwrap().unwrap(), n);
        assert_eq!(taken.get(), n + 4);
    }
}

#[test]
fn a_slow_item_does_not_hold_up_an_unordered_map() {
    watchdog(|| {
        let (pool, gate) = (fixed(2), Gate::new());
        let slow = gate.clone();
        let mut map = pool.map_unordered(0..5, 2, move |n| {
            if n == 0 {
                slow.pass();
            }
            n
        });
        assert_eq!(sorted(map.by_ref().take(4)), [1, 2, 3, 4]);
        gate.open();
        assert_eq!(sorted(map), [0]);
    });
}

#[test]
fn a_ready_result_is_yielded_while_the_executor_is_still_full() {
    watchdog(|| {
        let (pool, gate) = (pool(1, 1), Gate::new());
        let slow = gate.clone();
        let mut map = pool.map_ordered(0..9, 9, move |n| {
            if n > 0 {
                slow.pass();
            }
            n
        });
        assert_eq!(map.next().unwrap().unwrap(), 0);
        gate.open();
        assert_eq!(sorted(map), Vec::from_iter(1..9));
    });
}

#[test]
fn dropping_a_map_cancels_and_interrupts_its_tasks() {
    watchdog(|| {
        let (pool, started) = (fixed(1), Counter::new());
        let sleepers = started.clone();
        let mut map =
            pool.map_ordered(0.., 5, move |n| n == 0 || sleep_for_ever(&sleepers).is_ok());
        map.next().unwrap().unwrap();
        started.await_at_least(1);
        drop(map);
        finish(&pool);
        assert_eq!(started.get(), 1);
    });
}

#[test]
fn a_refusal_comes_after_the_earlier_results_and_ends_the_map() {
    let pool = fixed(1);
    let items = (0..).inspect(|&n| {
        if n == 3 {
            pool.shutdown();
        }
    });
    let mut map = pool.map_ordered(items, 10, |n| n);
    assert_eq!(sorted(map.by_ref().take(3)), [0, 1, 2]);
    let Some(Err(MapError::Rejected(refused))) = map.next() else {
        panic!("no refusal");
    };
    assert_eq!(refused.reason(), RejectReason::Shutdown);
    assert!(map.next().is_none());
}

#[test]
fn the_only_worker_runs_its_own_maps_unless_the_order_is_strict() {
    on_worker(&pool(1, 2), |pool| {
        assert_eq!(sorted(pool.map_ordered(0..9, 4, |n| n)).len(), 9);
        assert_eq!(sorted(pool.map_unordered(0..9, 4, |n| n)).len(), 9);
    });
    on_worker(&strict_pool(), |pool| {
        let results = pool.map_ordered(0..2, 2, |n| n);
        let results = Vec::from_iter(results.chain(pool.map_unordered(0..2, 2, |n| n)));
        let is_stuck = |result| matches!(result, Err(MapError::Task(TaskError::WouldDeadlock)));
        assert_eq!(Vec::from_iter(results.into_iter().map(is_stuck)), [true; 4]);
    });
}

#[test]
fn the_deadline_of_a_scope_ends_its_map() {
    watchdog(|| {
        pool(1, 1).scope_timeout(BRIEFLY, |scope| {
            let map = scope.map_unordered(0.., 2, |_: u64| interrupt::sleep(Duration::MAX));
            let is_cancelled = |result| matches!(result, Err(MapError::Task(TaskError::Cancelled)));
            // The window's tasks, if there was time to submit them, and one for the rest.
            let results = Vec::from_iter(map.map(is_cancelled));
            assert!((1..=3).contains(&results.len()) && !results.contains(&false));
        });
    });
}
