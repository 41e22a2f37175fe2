//! An executor without a bound warns when it is made and as its load grows, but not too often.

use crate::settings::one_of_each;
use executor_factories::{Factory, ManualClock, prelude::*, unbounded};
use executor_testkit::{Events, Gate};
use std::time::Duration;
use tracing::Level;

/// The load that each warning has reported.
fn counts(events: &Events) -> Vec<usize> {
    let all = events
        .all()
        .into_iter()
        .filter(|it| it.level == Level::WARN);
    all.filter_map(|it| Some(it.fields.get("count")?.parse().unwrap()))
        .collect()
}

/// On a clock that stands still, so that no slow machine sees a minute pass.
fn watched(name: &str) -> (Factory, Events, ManualClock) {
    let clock = ManualClock::new();
    let factory = unbounded::factory().name(name).clock(clock.clone());
    (factory, Events::of_pool(name), clock)
}

fn hold(executor: &dyn Executor, workers: usize) -> Gate {
    let gate = Gate::new();
    (0..workers).for_each(|_| executor.execute(gate.task()).unwrap());
    gate.await_arrivals(workers);
    gate
}

fn queue(executor: &dyn Executor, tasks: usize) {
    (0..tasks).for_each(|_| executor.execute(|| ()).unwrap());
}

#[test]
fn each_warns_once_when_made_with_the_risk_and_the_alternative() {
    let (factory, events, _) = watched("made");
    drop(one_of_each(&factory));
    let expected = [
        ("memory", "new_fixed_thread_pool"),
        ("out of threads", "new_cached_thread_pool"),
        ("memory", "new_single_thread_executor"),
        ("memory", "new_scheduled_thread_pool"),
        ("memory", "new_single_thread_scheduled_executor"),
        ("memory", "new_work_stealing_pool"),
        ("out of threads", "new_thread_per_task_executor"),
        ("memory", "new_virtual_thread_per_task_executor"),
    ];
    let warnings = events.messages(Level::WARN);
    assert_eq!(warnings.len(), expected.len(), "{warnings:#?}");
    for (warning, (risk, alternative)) in warnings.iter().zip(expected) {
        assert!(
            warning.contains(risk) && warning.contains(alternative),
            "{warning}"
        );
    }
}

#[test]
fn bounded_executors_and_those_that_are_not_made_do_not_warn() {
    let (factory, events, _) = watched("quiet");
    assert!(factory.fixed_thread_pool(0).is_err());
    let factory = factory.bound(20_000);
    drop(one_of_each(&factory));
    let pool = factory.fixed_thread_pool(1).unwrap();
    let gate = hold(&pool, 1);
    queue(&pool, 12_000);
    gate.open();
    assert_eq!(events.messages(Level::WARN), [""; 0]);
}

#[test]
fn a_backlog_warns_at_the_threshold_at_each_doubling_and_after_a_minute() {
    let (factory, events, clock) = watched("backlog");
    let pool = factory.fixed_thread_pool(1).unwrap();
    let gate = hold(&pool, 1);
    queue(&pool, 9_999);
    assert_eq!(counts(&events), []);
    queue(&pool, 35_001);
    assert_eq!(counts(&events), [10_000, 20_000, 40_000]);

    clock.advance(Duration::from_secs(59));
    queue(&pool, 1000);
    clock.advance(Duration::from_secs(1));
    queue(&pool, 5000);
    assert_eq!(counts(&events), [10_000, 20_000, 40_000, 47_000]);

    pool.remove_if(|_| true);
    clock.advance(Duration::from_secs(60));
    queue(&pool, 10_000);
    assert_eq!(counts(&events)[4..], [10_000]);
    gate.open();
}

#[test]
fn every_kind_of_queue_is_watched() {
    let (factory, events, _) = watched("queues");
    let cpus = executor_factories::cpu_bound() - 1;
    let queueing = [
        Some(2),
        None,
        Some(1),
        Some(2),
        Some(1),
        Some(cpus),
        None,
        Some(cpus),
    ];
    let subjects = one_of_each(&factory).into_iter().zip(queueing);
    for (executor, workers) in subjects.filter_map(|(it, workers)| Some((it.unwrap(), workers?))) {
        let (gate, before) = (hold(&executor, workers), counts(&events).len());
        queue(&executor, 11_000);
        assert!(
            matches!(counts(&events)[before..], [10_000..=11_000]),
            "{:?}",
            counts(&events)
        );
        executor.shutdown_now();
        gate.open();
    }
}

#[test]
fn timers_warn_although_no_task_runs() {
    let (factory, events, _) = watched("timers");
    let scheduler = factory.scheduled_thread_pool(1).unwrap();
    (0..10_000).for_each(|_| _ = scheduler.schedule(Duration::from_secs(1), || ()).unwrap());
    assert_eq!(counts(&events), [10_000]);
}

#[test]
fn threads_warn_by_how_many_live_and_not_by_how_many_there_have_been() {
    let (factory, events, _) = watched("threads");
    let per_task = factory.thread_per_task_executor().unwrap();
    for _ in 0..2 {
        hold(&per_task, 130).open();
        executor_testkit::eventually("they end", || per_task.thread_count() == 0);
    }
    assert_eq!(counts(&events), []);
    hold(&per_task, 256).open();
    hold(&factory.cached_thread_pool().unwrap(), 256).open();
    assert_eq!(counts(&events), [256, 256]);
}

#[test]
fn virtual_threads_warn() {
    let (factory, events, _) = watched("crowd");
    let executor = factory.virtual_thread_per_task_executor().unwrap();
    (0..100_000).for_each(|_| _ = executor.spawn(crate::virtual_threads::suspended()).unwrap());
    executor.shutdown_now();
    let warnings = events.messages(Level::WARN);
    let is_about_them = |it: &&String| it.contains("has 100000 virtual threads");
    assert_eq!(warnings.iter().filter(is_about_them).count(), 1);
}
