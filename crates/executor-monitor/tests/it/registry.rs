//! Pools coming and going.

use crate::support::{Rig, await_rest, queue};
use executor_monitor::{Monitor, MonitoredPool, Settings, prelude::*};
use executor_pool::ThreadPoolExecutor;
use executor_testkit::Counter;
use std::time::Duration;

fn pool() -> ThreadPoolExecutor {
    ThreadPoolExecutor::builder().threads(1).build().unwrap()
}

#[test]
fn every_kind_is_found_by_name_and_leaves_when_it_terminates() {
    let rig = Rig::new();
    for pool in rig.every_kind() {
        let found = rig.monitor.pool(pool.name()).unwrap();
        assert_eq!(found.kind().to_string(), pool.name());
        assert_eq!(found.submit(|| 42).unwrap().join().unwrap(), 42);
        found.close();
        assert!(rig.monitor.pool(pool.name()).is_none());
    }
    assert!(rig.monitor.pools().is_empty());
}

#[test]
fn a_name_is_free_again_once_its_pool_has_terminated() {
    let (rig, first, second) = (Rig::new(), pool(), pool());
    rig.monitor.register("io", &first).unwrap();
    let error = rig.monitor.register("io", &second).unwrap_err();
    assert!(error.to_string().contains("\"io\" is taken"), "{error}");
    drop(first);
    rig.monitor.register("io", &second).unwrap();
}

#[test]
fn a_pool_has_one_monitor_at_a_time_and_is_timed_only_then() {
    let (first, second, pool) = (Rig::new(), Rig::new(), pool());
    let stale = first.monitor.register("io", &pool).unwrap();
    let error = second.monitor.register("io", &pool.handle()).unwrap_err();
    assert!(error.to_string().contains("registered already"), "{error}");

    assert!(first.monitor.unregister("io") && !first.monitor.unregister("io"));
    assert!(stale.tune(Settings::new().threads(2)).is_err());
    queue(&pool, 3);
    await_rest(&stale);
    let fresh = second.monitor.register("io", &pool).unwrap();
    drop((stale, first));
    queue(&pool, 2);
    await_rest(&fresh);
    let now = fresh.snapshot();
    assert_eq!((now.stats.completed, now.run_time.count()), (5, 2));

    drop(second);
    Rig::new().monitor.register("io", &pool).unwrap();
}

#[test]
fn names_that_cannot_work_are_refused() {
    let (rig, pool) = (Rig::new(), pool());
    for name in ["", "..", &"x".repeat(201)] {
        assert!(rig.monitor.register(name, &pool).is_err(), "{name}");
    }
    rig.monitor.register("x".repeat(200), &pool).unwrap();
}

#[test]
fn the_monitor_checks_by_itself_at_its_interval() {
    let (alarms, interval) = (Counter::new(), Duration::from_secs(7));
    let counter = alarms.clone();
    let rig = Rig::from(
        Monitor::builder()
            .interval(interval)
            .on_alarm(move |_| counter.increment()),
    );
    let io = rig.pool("io", 1, 1);
    let _held = crate::support::hold(&io, "held");
    queue(&io, 1);
    rig.clock.advance(interval);
    alarms.await_at_least(1);
}

#[test]
fn an_interval_of_zero_is_refused() {
    let error = Monitor::builder()
        .interval(Duration::ZERO)
        .start()
        .unwrap_err();
    assert!(error.to_string().contains("at least 1ms"), "{error}");
}

#[test]
fn monitors_and_their_pools_can_be_shared() {
    fn shared<T: Send + Sync + 'static>() {}
    shared::<Monitor>();
    shared::<MonitoredPool>();
}
