//! A factory's settings reach every executor that it makes.

use executor_factories::{ConfigError, Factory, ManualClock, RejectReason, prelude::*};
use executor_testkit::{Counter, Gate, PATIENCE, eventually};
use std::time::Duration;
use std::{io, thread};

type Made = Result<Box<dyn ExecutorService>, ConfigError>;

pub(crate) fn one_of_each(factory: &Factory) -> [Made; 8] {
    fn boxed(executor: impl ExecutorService + 'static) -> Box<dyn ExecutorService> {
        Box::new(executor)
    }
    [
        factory.fixed_thread_pool(2).map(boxed),
        factory.cached_thread_pool().map(boxed),
        factory.single_thread_executor().map(boxed),
        factory.scheduled_thread_pool(2).map(boxed),
        factory.single_thread_scheduled_executor().map(boxed),
        factory.work_stealing_pool().map(boxed),
        factory.thread_per_task_executor().map(boxed),
        factory.virtual_thread_per_task_executor().map(boxed),
    ]
}

fn thread_name_in(executor: Made) -> String {
    let name = || thread::current().name().unwrap().to_owned();
    executor.unwrap().submit(name).unwrap().join().unwrap()
}

#[test]
fn threads_bear_the_name_or_else_the_kind() {
    for name in one_of_each(&Factory::new().name("mail")).map(thread_name_in) {
        assert!(name.starts_with("mail-"), "{name}");
    }
    let kinds = [
        "fixed", "cached", "single", "timer", "timer", "stealing", "per-task", "virtual",
    ];
    for (name, kind) in one_of_each(&Factory::new())
        .map(thread_name_in)
        .iter()
        .zip(kinds)
    {
        assert!(name.starts_with(kind), "{name}");
    }
}

#[test]
fn threads_come_from_the_thread_factory_with_the_stack_size() {
    let factory = Factory::new().stack_size(123_456).thread_factory(|worker| {
        let name = format!("{:?}", worker.stack_size());
        thread::Builder::new().name(name).spawn(|| worker.run())
    });
    assert_eq!(
        one_of_each(&factory).map(thread_name_in),
        ["Some(123456)"; 8]
    );
}

#[test]
fn a_thread_factory_that_fails_has_the_task_handed_back() {
    let factory = Factory::new().thread_factory(|_| Err(io::Error::other("no threads today")));
    for executor in one_of_each(&factory) {
        let (executor, runs) = (executor.unwrap(), Counter::new());
        let refused = executor.execute(runs.task()).unwrap_err();
        assert_eq!(refused.reason(), RejectReason::SpawnFailed);
        assert!(
            refused.to_string().contains("no threads today"),
            "{refused}"
        );
        refused.into_task().run();
        assert_eq!(runs.get(), 1);
    }
}

#[test]
fn a_setting_that_cannot_work_is_named() {
    let faults = [
        (Factory::new().bound(0), "bound"),
        (Factory::new().name("a\0b"), "NUL"),
        (Factory::new().stack_size(usize::MAX), "stack_size"),
    ];
    for (factory, word) in faults {
        for made in one_of_each(&factory) {
            let error = made.err().unwrap().to_string();
            assert!(error.contains(word), "{error}");
        }
    }
    assert!(executor_factories::new_fixed_thread_pool(0).is_err());
    assert!(executor_factories::new_scheduled_thread_pool(0).is_err());
    assert!(executor_factories::new_work_stealing_pool_with(0).is_err());
}

#[test]
fn a_cached_pool_lets_its_threads_go_after_an_idle_minute() {
    let (clock, gate) = (ManualClock::new(), Gate::new());
    let pool = Factory::new()
        .clock(clock.clone())
        .cached_thread_pool()
        .unwrap();
    (0..5).for_each(|_| pool.execute(gate.task()).unwrap());
    gate.await_arrivals(5);
    gate.open();
    pool.await_quiescence(PATIENCE).unwrap();
    pool.execute(|| ()).unwrap();
    pool.await_quiescence(PATIENCE).unwrap();
    assert_eq!(pool.pool_size(), 5);
    clock.advance(Duration::from_secs(60));
    eventually("the threads retire", || pool.pool_size() == 0);
}
