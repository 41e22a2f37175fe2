//! `managed_block`.

use crate::{builder, fib, panic_text, pool};
use executor_forkjoin::prelude::*;
use executor_forkjoin::{ManualClock, managed_block};
use executor_testkit::{Counter, Gate, PATIENCE, eventually};
use std::time::Duration;

#[test]
fn spares_are_bounded_the_waits_succeed_and_the_spares_retire() {
    let (clock, gate, minute) = (ManualClock::new(), Gate::new(), Duration::from_secs(60));
    let pool = builder(2).max_spare_threads(3).keep_alive(minute);
    let pool = pool.clock(clock.clone()).build().unwrap();
    let blockers = [(); 20].map(|()| {
        let wait = gate.task();
        pool.submit(|| managed_block(wait)).unwrap()
    });
    gate.await_arrivals(5);
    assert_eq!((pool.active_count(), pool.running_count()), (5, 0));
    assert_eq!((pool.pool_size(), pool.queued_submission_count()), (5, 15));

    gate.open();
    blockers.into_iter().for_each(|it| it.join().unwrap());
    pool.await_quiescence(PATIENCE).unwrap();
    assert_eq!((pool.pool_size(), pool.stats().largest_pool_size), (5, 5));
    eventually("the spares retire", || {
        clock.advance(minute);
        pool.pool_size() == 2
    });
    assert_eq!(pool.submit(|| fib(10)).unwrap().join().unwrap(), 55);
}

#[test]
fn work_that_arrives_as_a_spare_retires_still_runs() {
    for keep_alive in [Duration::ZERO, Duration::from_micros(50)] {
        let pool = builder(1).max_spare_threads(1).keep_alive(keep_alive);
        let (pool, gate, runs) = (pool.build().unwrap(), Gate::new(), Counter::new());
        let wait = gate.task();
        pool.execute(|| managed_block(wait)).unwrap();
        for round in 1..=300 {
            pool.execute(runs.task()).unwrap();
            runs.await_at_least(round);
        }
        gate.open();
    }
}

#[test]
fn no_spare_starts_without_work_for_it() {
    let pool = pool(1);
    let blocker = pool.submit(|| managed_block(|| managed_block(|| 7)));
    assert_eq!(blocker.unwrap().join().unwrap(), 7);
    assert_eq!(pool.stats().largest_pool_size, 1);
}

#[test]
fn a_panic_while_blocking_reacquires_the_permit() {
    let pool = pool(1);
    let text = panic_text(|| pool.invoke(|| managed_block(|| panic!("blocked"))));
    assert_eq!((text, pool.active_count()), ("blocked", 0));
    let gate = crate::occupy(&pool);
    pool.execute(|| ()).unwrap();
    assert_eq!((pool.pool_size(), pool.stats().queued), (1, 1));
    gate.open();
}

#[test]
fn a_join_works_inside_a_blocked_section_and_blocking_works_outside_a_pool() {
    assert_eq!(pool(2).invoke(|| managed_block(|| fib(15))).unwrap(), 610);
    assert_eq!(managed_block(|| 7), 7);
}
