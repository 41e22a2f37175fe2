//! Changing a pool while it runs.

use crate::support::*;
use executor_pool::{Growth, ManualClock, RejectReason, RejectionPolicy};

#[test]
fn a_higher_core_starts_a_worker_for_each_queued_task_and_no_more() {
    on_storing_queues(|kind| {
        let (pool, gate) = busy(kind.builder(8));
        (0..2).for_each(|_| pool.execute(gate.task()).unwrap());
        pool.resize(8, 8).unwrap();
        gate.await_arrivals(3);
        assert_eq!(pool.pool_size(), 3);
        gate.open();
    });
}

#[test]
fn a_higher_maximum_serves_the_backlog_only_if_threads_come_first() {
    for (growth, workers) in [(Growth::QueueFirst, 1), (Growth::ThreadsFirst, 3)] {
        let (pool, gate) = busy(builder().growth(growth));
        (0..4).for_each(|_| pool.execute(gate.task()).unwrap());
        pool.set_max_threads(3).unwrap();
        gate.await_arrivals(workers);
        assert_eq!(pool.pool_size(), workers);
        gate.open();
    }
}

#[test]
fn idle_workers_follow_each_new_setting() {
    on_every_queue(|kind| {
        let clock = ManualClock::new();
        let pool = kind
            .builder(1)
            .threads(6)
            .clock(clock.clone())
            .build()
            .unwrap();
        let after = |time| {
            idle_workers(&pool, &clock);
            clock.advance(time);
            idle_workers(&pool, &clock)
        };
        pool.prestart_all_core_threads();
        assert_eq!(after(60 * MINUTE), 6);

        pool.resize(4, 5).unwrap();
        assert_eq!((after(MINUTE / 2), after(MINUTE / 2)), (5, 4));

        pool.set_core_threads(2).unwrap();
        assert_eq!(after(MINUTE / 2), 4);
        pool.set_keep_alive(MINUTE / 4).unwrap();
        assert_eq!(after(MINUTE / 4), 2);

        pool.set_allow_core_timeout(true).unwrap();
        pool.set_keep_alive(10 * MINUTE).unwrap();
        assert_eq!((after(9 * MINUTE), after(MINUTE)), (2, 0));
    });
}

#[test]
fn a_higher_core_saves_workers_that_were_about_to_expire() {
    let clock = ManualClock::new();
    let pool = Kind::Synchronous.builder(0).core_threads(1).max_threads(4);
    let pool = pool.clock(clock.clone()).build().unwrap();
    occupy(&pool, 4).open();
    idle_workers(&pool, &clock);
    pool.set_core_threads(3).unwrap();
    clock.advance(MINUTE);
    assert_eq!(idle_workers(&pool, &clock), 3);
}

#[test]
fn an_invalid_change_changes_nothing() {
    let pool = builder().core_threads(2).max_threads(4).build().unwrap();
    assert_mentions(pool.set_core_threads(5).unwrap_err(), &["5", "4"]);
    assert_mentions(pool.set_max_threads(1).unwrap_err(), &["2", "1"]);
    assert_mentions(pool.resize(0, 0).unwrap_err(), &["max_threads is 0"]);
    assert_mentions(pool.set_queue_capacity(0).unwrap_err(), &["capacity is 0"]);
    assert_eq!(
        (
            pool.core_threads(),
            pool.max_threads(),
            pool.queue_capacity()
        ),
        (2, 4, 1024)
    );
}

#[test]
fn tasks_above_a_lowered_capacity_stay_and_run() {
    on_storing_queues(|kind| {
        let (pool, gate) = saturated(kind.builder(4));
        pool.set_queue_capacity(2).unwrap();
        assert_eq!(reason(pool.execute(|| ())), RejectReason::Saturated);
        pool.set_queue_capacity(5).unwrap();
        pool.execute(|| ()).unwrap();
        assert_eq!(reason(pool.execute(|| ())), RejectReason::Saturated);
        pool.set_queue_capacity(1).unwrap();
        gate.open();
        finish(&pool);
        assert_eq!(pool.completed_task_count(), 6);
    });
}

#[test]
fn blocked_submitters_notice_more_capacity_or_more_threads() {
    on_every_queue(|kind| {
        let (pool, gate) = saturated(kind.builder(1).rejection_policy(RejectionPolicy::Block));
        let block = || {
            let (pool, task) = (pool.handle(), gate.task());
            Background::blocked(move || pool.execute(task).unwrap())
        };
        if kind != Kind::Synchronous {
            let submitters = [block(), block()];
            pool.set_queue_capacity(3).unwrap();
            submitters.into_iter().for_each(Background::join);
        }
        let submitters = [block(), block()];
        pool.set_max_threads(3).unwrap();
        submitters.into_iter().for_each(Background::join);
        assert_eq!(pool.pool_size(), 3);
        gate.open();
    });
}

#[test]
fn a_new_policy_applies_to_the_next_task() {
    let (pool, gate) = saturated(builder().queue_capacity(1));
    pool.execute(|| ()).unwrap_err();
    pool.handle().set_rejection_policy(RejectionPolicy::Discard);
    assert_cancelled(pool.submit(|| ()).unwrap());
    gate.open();
}

#[test]
fn tuning_does_not_revive_a_terminated_pool() {
    let pool = fixed(1);
    finish(&pool);
    pool.resize(4, 8).unwrap();
    pool.set_queue_capacity(9).unwrap();
    assert_eq!((pool.pool_size(), pool.is_terminated()), (0, true));
    assert_eq!(reason(pool.execute(|| ())), RejectReason::Shutdown);
}
