//! Changes from code.

use crate::support::{Rig, SECOND, hold};
use executor_monitor::{
    Growth, MonitoredPool, RejectionPolicy, SelfSizing, Settings, Thresholds, prelude::*,
};
use executor_pool::ThreadPoolExecutor;
use executor_pool::queue::SynchronousQueue;
use executor_testkit::{Events, Gate};
use std::time::Duration;
use tracing::Level;

#[track_caller]
fn assert_refused(pool: &MonitoredPool, change: Settings, cause: &str) {
    let before = pool.settings().to_string();
    let error = pool.tune(change).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
    assert_eq!(pool.settings().to_string(), before);
}

#[test]
fn a_change_reaches_the_pool_and_is_logged_with_old_and_new_values() {
    let (rig, events) = (Rig::new(), Events::of_pool("logged"));
    let io = rig.pool("logged", 2, 10);
    let change = Settings::new()
        .core_threads(5)
        .max_threads(9)
        .keep_alive(SECOND)
        .queue_capacity(20)
        .rejection_policy(RejectionPolicy::BlockFor(SECOND))
        .alarms(Thresholds::new().activity(0.5));
    io.tune(change.clone()).unwrap();
    io.tune(change).unwrap();

    let pool = io.as_thread_pool().unwrap();
    assert_eq!((pool.core_threads(), pool.max_threads()), (5, 9));
    assert_eq!((pool.keep_alive(), pool.queue_capacity()), (SECOND, 20));
    assert!(matches!(
        pool.rejection_policy(),
        RejectionPolicy::BlockFor(SECOND)
    ));
    let log = "settings changed: core_threads: 2 -> 5, keep_alive: \"1m\" -> \"1s\", \
               max_threads: 2 -> 9, queue_capacity: 10 -> 20, \
               rejection_policy: \"abort\" -> { block_for = \"1s\" }, alarms.activity: \"off\" -> 0.5";
    assert_eq!(events.messages(Level::INFO), [log]);
}

#[test]
fn one_bad_value_keeps_the_good_ones_out() {
    let rig = Rig::new();
    let io = rig.pool("io", 2, 10);
    let good = || {
        Settings::new()
            .queue_capacity(20)
            .keep_alive(SECOND)
            .max_threads(3)
    };
    for (change, cause) in [
        (
            good().core_threads(4),
            "core_threads (4) is above max_threads (3)",
        ),
        (good().threads(3), "not both"),
        (good().queue_capacity(0), "queue_capacity is 0"),
        (
            good().keep_alive(Duration::ZERO).allow_core_timeout(true),
            "keep_alive is 0",
        ),
        (
            good().growth(Growth::ThreadsFirst),
            "growth of a thread_pool cannot change",
        ),
        (
            good().alarms(Thresholds::new().queue_fill(80.0)),
            "queue_fill is 80",
        ),
        (
            good().alarms(Thresholds::new().activity(f64::NAN)),
            "activity is NaN",
        ),
        (
            good().alarms(Thresholds::new().stall(Duration::ZERO)),
            "stall is 0",
        ),
        (
            good().self_sizing(SelfSizing::between(1, 8)),
            "self_sizing is on",
        ),
        (
            Settings::new().self_sizing(SelfSizing::between(0, 8)),
            "from 0 to 8",
        ),
        (
            Settings::new().self_sizing(SelfSizing::between(9, 8)),
            "from 9 to 8",
        ),
        (
            Settings::new().self_sizing(SelfSizing::between(1, usize::MAX)),
            "no pool can have",
        ),
    ] {
        assert_refused(&io, change, cause);
    }
}

#[test]
fn a_queue_that_refuses_its_capacity_keeps_the_sizes_out() {
    let pool = ThreadPoolExecutor::builder()
        .threads(1)
        .queue(SynchronousQueue::new());
    let (rig, pool) = (Rig::new(), pool.build().unwrap());
    let io = rig.monitor.register("io", &pool).unwrap();
    assert_refused(
        &io,
        Settings::new().threads(5).queue_capacity(3),
        "holds nothing",
    );
    io.tune(io.settings()).unwrap();
}

#[test]
fn more_threads_start_on_the_backlog_at_once() {
    let rig = Rig::new();
    let [thread_pool, scheduler, fork_join, ..] = rig.every_kind();
    for pool in [thread_pool, scheduler, fork_join] {
        let (_held, gate) = (hold(&pool, "held"), Gate::new());
        pool.execute(gate.task()).unwrap();
        pool.tune(Settings::new().threads(2)).unwrap();
        gate.await_arrivals(1);
        gate.open();
    }
}

#[test]
fn each_kind_takes_what_it_has_and_says_what_it_has_not() {
    let rig = Rig::new();
    let [_, scheduler, fork_join, per_task, service] = rig.every_kind();
    let new = Settings::new;
    scheduler
        .tune(new().max_threads(3).queue_capacity(7))
        .unwrap();
    let timers = scheduler.as_scheduler().unwrap();
    assert_eq!((timers.threads(), timers.queue_capacity()), (3, 7));
    fork_join.tune(new().core_threads(4)).unwrap();
    assert_eq!(fork_join.as_fork_join().unwrap().parallelism(), 4);

    assert_refused(
        &scheduler,
        new().core_threads(1).max_threads(2),
        "has one size",
    );
    assert_refused(
        &scheduler,
        new().keep_alive(SECOND),
        "not a setting of a scheduler",
    );
    assert_refused(&fork_join, new().threads(0), "from 1 to");
    assert_refused(&fork_join, new().threads(2).queue_capacity(0), "is 0");
    fork_join.tune(new().queue_capacity(5)).unwrap();
    assert_eq!(fork_join.as_fork_join().unwrap().queue_capacity(), 5);
    assert_refused(&per_task, new().max_threads(5), "it is 9");
    assert_refused(
        &service,
        new().self_sizing(SelfSizing::between(1, 2)),
        "not a setting",
    );
    for pool in [scheduler, fork_join, per_task, service] {
        pool.tune(pool.settings().alarms(Thresholds::new().rejections(5)))
            .unwrap();
        assert_eq!(pool.settings().alarms.rejections, Some(5));
    }
}
