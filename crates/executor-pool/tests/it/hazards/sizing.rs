//! Pools that do not grow, or do not shrink.

use crate::support::*;
use executor_pool::{Builder, Growth, ManualClock, RejectionPolicy};
use executor_testkit::{Events, eventually};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;
use tracing::Level;

fn one_to_fifty(kind: Kind, capacity: usize) -> Builder {
    kind.builder(capacity).core_threads(1).max_threads(50)
}

#[test]
fn an_unreachable_maximum_is_warned_of() {
    on_storing_queues(|kind| {
        let events = Events::of_pool("p10");
        let pool = one_to_fifty(kind, usize::MAX).name("p10").build().unwrap();
        let warnings = events.messages(Level::WARN);
        assert_eq!(warnings.len(), 1);
        assert_mentions(&warnings[0], &["never be reached", "ThreadsFirst"]);

        let gate = Gate::new();
        (0..60).for_each(|_| pool.execute(gate.task()).unwrap());
        assert_eq!(pool.pool_size(), 1);
        gate.open();
    });
}

#[test]
fn tuning_into_an_unreachable_maximum_is_warned_of() {
    let events = Events::of_pool("p10-tuned");
    let warnings = || events.messages(Level::WARN).len();
    let pool = one_to_fifty(Kind::Array, 8)
        .name("p10-tuned")
        .build()
        .unwrap();
    assert_eq!(warnings(), 0);
    pool.set_queue_capacity(usize::MAX).unwrap();
    assert_eq!(warnings(), 1);
    pool.resize(2, 2).unwrap();
    assert_eq!(warnings(), 1);
    pool.set_max_threads(3).unwrap();
    assert_eq!(warnings(), 2);
}

#[test]
fn threads_first_reaches_the_maximum() {
    on_storing_queues(|kind| {
        let events = Events::of_pool("p10-eager");
        let pool = one_to_fifty(kind, usize::MAX).growth(Growth::ThreadsFirst);
        let pool = pool.name("p10-eager").build().unwrap();
        let gate = occupy(&pool, 50);
        pool.execute(|| ()).unwrap();
        assert_eq!((pool.pool_size(), pool.stats().queued), (50, 1));
        assert_eq!(events.messages(Level::WARN), [""; 0]);
        gate.open();
    });
}

#[test]
fn workers_above_a_lowered_maximum_stop_after_their_current_task() {
    on_storing_queues(|kind| {
        let pool = kind
            .builder(64)
            .core_threads(2)
            .max_threads(4)
            .build()
            .unwrap();
        let (first, second) = (Gate::new(), Gate::new());
        (0..8).for_each(|_| pool.execute(first.task()).unwrap());
        (0..8).for_each(|_| pool.execute(second.task()).unwrap());
        first.await_arrivals(2);

        pool.resize(8, 16).unwrap();
        first.await_arrivals(8);
        pool.resize(1, 1).unwrap();
        assert_eq!((pool.pool_size(), pool.active_count()), (8, 8));
        first.open();
        eventually("one worker is left", || pool.pool_size() == 1);
        second.await_arrivals(1);
        assert_eq!(pool.stats().queued, 7);

        assert_mentions(pool.resize(5, 3).unwrap_err(), &["5", "3"]);
        assert_eq!((pool.core_threads(), pool.max_threads()), (1, 1));
        second.open();
        finish(&pool);
        assert_eq!(pool.completed_task_count(), 16);
    });
}

#[test]
fn resizing_under_load_loses_no_task_and_keeps_to_the_maximum() {
    on_every_queue(|kind| {
        let pool = kind.builder(4).rejection_policy(RejectionPolicy::Block);
        let pool = pool.core_threads(2).max_threads(4).build().unwrap();
        let (runs, is_over) = (Counter::new(), AtomicBool::new(false));
        let submitted: usize = thread::scope(|scope| {
            let submit = || {
                let turns = (0..).take_while(|_| !is_over.load(Relaxed));
                turns.map(|_| pool.execute(runs.task()).unwrap()).count()
            };
            let submitters = [scope.spawn(submit), scope.spawn(submit)];
            for (core, max) in [(8, 16), (1, 1), (2, 4)].into_iter().cycle().take(30) {
                pool.resize(core, max).unwrap();
                assert!(pool.resize(max + 1, max).is_err());
                assert_eq!((pool.core_threads(), pool.max_threads()), (core, max));
                runs.await_at_least(runs.get() + 10);
            }
            is_over.store(true, Relaxed);
            submitters.map(|it| it.join().unwrap()).iter().sum()
        });
        finish(&pool);
        assert_eq!(runs.get(), submitted);
        assert!(pool.largest_pool_size() <= 16);
    });
}

#[test]
fn the_surplus_of_a_burst_expires_under_a_trickle() {
    on_every_queue(|kind| {
        let clock = ManualClock::new();
        let pool = (kind.builder(8).core_threads(1).max_threads(200))
            .growth(Growth::ThreadsFirst)
            .clock(clock.clone())
            .build()
            .unwrap();
        occupy(&pool, 200).open();
        assert_eq!(idle_workers(&pool, &clock), 200);

        // Were the tasks dealt round in turn, sixty workers would never be idle for a minute.
        for _ in 0..65 {
            value(pool.submit(|| ()).unwrap());
            idle_workers(&pool, &clock);
            clock.advance(Duration::from_secs(1));
        }
        let left = idle_workers(&pool, &clock);
        assert!(left <= 3, "{left} workers are left");
    });
}
