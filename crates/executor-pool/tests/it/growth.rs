//! Where a task goes, and when a worker starts and retires.

use crate::support::*;
use executor_pool::{Builder, Growth, ManualClock, RejectReason, Task, ThreadPoolExecutor};
use executor_testkit::eventually;
use std::time::Duration;

const TICK: Duration = Duration::from_nanos(1);

/// The pool's size and the queue's length after each task that it accepts.
fn fill(builder: Builder) -> Vec<(usize, usize)> {
    let (pool, gate) = (
        builder.core_threads(2).max_threads(4).build().unwrap(),
        Gate::new(),
    );
    let mut steps = Vec::new();
    while pool.execute(gate.task()).is_ok() {
        gate.await_arrivals(pool.pool_size());
        steps.push((pool.pool_size(), pool.stats().queued));
    }
    gate.open();
    steps
}

fn clocked(builder: Builder) -> (ThreadPoolExecutor, ManualClock) {
    let clock = ManualClock::new();
    (builder.clock(clock.clone()).build().unwrap(), clock)
}

#[test]
fn the_order_is_core_then_queue_then_maximum() {
    on_storing_queues(|kind| {
        assert_eq!(
            fill(kind.builder(2)),
            [(1, 0), (2, 0), (2, 1), (2, 2), (3, 2), (4, 2)]
        );
    });
    assert_eq!(
        fill(Kind::Synchronous.builder(0)),
        [(1, 0), (2, 0), (3, 0), (4, 0)]
    );
}

#[test]
fn threads_first_queues_only_at_the_maximum() {
    on_storing_queues(|kind| {
        let steps = fill(kind.builder(2).growth(Growth::ThreadsFirst));
        assert_eq!(steps, [(1, 0), (2, 0), (3, 0), (4, 0), (4, 1), (4, 2)]);
    });
}

#[test]
fn threads_first_prefers_an_idle_worker_to_a_new_one() {
    on_every_queue(|kind| {
        let eager = kind.builder(8).growth(Growth::ThreadsFirst);
        let (pool, clock) = clocked(eager.core_threads(1).max_threads(8));
        for _ in 0..10 {
            value(pool.submit(|| ()).unwrap());
            assert_eq!(idle_workers(&pool, &clock), 1);
        }
        occupy(&pool, 8).open();
    });
}

#[test]
fn threads_first_gives_every_racing_submitter_a_thread() {
    on_storing_queues(|kind| {
        for _ in 0..20 {
            let eager = kind.builder(8).growth(Growth::ThreadsFirst);
            let pool = eager.core_threads(2).max_threads(8).build().unwrap();
            let gate = Gate::new();
            pool.prestart_all_core_threads();
            std::thread::scope(|scope| {
                for _ in 0..4 {
                    scope.spawn(|| (0..2).for_each(|_| pool.execute(gate.task()).unwrap()));
                }
            });
            gate.await_arrivals(8);
            gate.open();
        }
    });
}

#[test]
fn below_the_core_size_each_task_starts_a_worker_even_if_one_is_idle() {
    let (pool, clock) = clocked(builder().threads(3));
    assert_eq!(pool.pool_size(), 0);
    for expected in [1, 2, 3, 3] {
        pool.execute(|| ()).unwrap();
        assert_eq!(idle_workers(&pool, &clock), expected);
    }
}

#[test]
fn prestarting_stops_at_the_core_size_and_at_a_shutdown() {
    let pool = builder().core_threads(3).max_threads(5).build().unwrap();
    assert!(pool.prestart_core_thread());
    assert_eq!((pool.prestart_all_core_threads(), pool.pool_size()), (2, 3));
    assert!(!pool.prestart_core_thread());
    finish(&pool);
    assert_eq!(pool.prestart_all_core_threads(), 0);
}

#[test]
fn the_surplus_retires_exactly_at_the_keep_alive_and_the_core_stays() {
    on_every_queue(|kind| {
        let eager = kind.builder(1).growth(Growth::ThreadsFirst);
        let (pool, clock) = clocked(eager.core_threads(2).max_threads(6));
        occupy(&pool, 6).open();
        idle_workers(&pool, &clock);
        for (time, left) in [(MINUTE - TICK, 6), (TICK, 2), (60 * MINUTE, 2)] {
            clock.advance(time);
            assert_eq!(idle_workers(&pool, &clock), left);
        }
        assert_eq!(pool.largest_pool_size(), 6);
    });
}

#[test]
fn the_keep_alive_counts_from_the_end_of_the_last_task() {
    let (pool, clock) = clocked(builder().threads(1).allow_core_timeout(true));
    let gate = occupy(&pool, 1);
    clock.advance(60 * MINUTE);
    gate.open();
    idle_workers(&pool, &clock);
    for (time, left) in [(MINUTE - TICK, 1), (TICK, 0)] {
        clock.advance(time);
        assert_eq!(idle_workers(&pool, &clock), left);
    }
    assert_eq!(value(pool.submit(|| 7).unwrap()), 7);
}

#[test]
fn the_keep_alive_passes_in_real_time_by_default() {
    on_every_queue(|kind| {
        let pool = kind.builder(1).threads(2).allow_core_timeout(true);
        let pool = pool.keep_alive(BRIEFLY).build().unwrap();
        occupy(&pool, 2).open();
        eventually("all have retired", || pool.pool_size() == 0);
    });
}

#[test]
fn a_queued_task_is_never_stuck_behind_a_blocked_one_while_a_worker_is_idle() {
    on_storing_queues(|kind| {
        let (pool, clock) = clocked(kind.builder(8).threads(8));
        pool.prestart_all_core_threads();
        for round in 0..100 {
            // The burst finds the workers asleep in one round, and still searching in the next.
            if round % 2 == 0 {
                idle_workers(&pool, &clock);
            }
            occupy(&pool, 8).open();
        }
    });
}

#[test]
fn one_worker_runs_its_queue_in_order() {
    on_storing_queues(|kind| {
        let ((pool, gate), log) = (busy(kind.builder(100)), Log::new());
        (0..100).for_each(|n| pool.execute(log.task(n)).unwrap());
        assert_eq!(reason(pool.execute(|| ())), RejectReason::Saturated);
        gate.open();
        finish(&pool);
        assert!(log.entries().into_iter().eq(0..100));
    });
}

#[test]
fn a_priority_queue_runs_the_higher_first_and_equals_in_order() {
    let ((pool, gate), log) = (busy(Kind::Priority.builder(8)), Log::new());
    for (name, priority) in [
        ('e', i16::MIN),
        ('b', 1),
        ('d', 0),
        ('a', i16::MAX),
        ('c', 1),
    ] {
        pool.execute_task(Task::new(log.task(name)).with_priority(priority))
            .unwrap();
    }
    gate.open();
    finish(&pool);
    assert_eq!(String::from_iter(log.entries()), "abcde");
}
