//! The scopes, maps and serial executors that every executor has, on this one.

use super::*;
use executor_core::{FutureTask, Scope, SerialExecutor};
use executor_testkit::watchdog;

#[test]
fn a_scoped_task_that_shutdown_now_returns_is_cancelled() {
    watchdog(|| {
        let pool = pool(1);
        let gate = occupy(&pool);
        let escaped = pool.scope(|scope| {
            scope.submit(|| ()).unwrap();
            pool.shutdown_now()
        });
        assert!(matches!(&escaped[..], [task] if task.is_cancelled()));
        gate.open();
    });
}

#[test]
fn trees_and_maps_fit_a_tiny_bound_from_outside_and_from_a_worker() {
    fn visit<'scope>(scope: &'scope Scope<'scope, '_>, depth: u32, seen: &'scope Counter) {
        seen.increment();
        for _ in 0..depth {
            scope.submit(move || visit(scope, depth - 1, seen)).unwrap();
        }
    }

    fn compose(executor: &dyn Executor) {
        let seen = Counter::new();
        executor.scope(|scope| visit(scope, 5, &seen));
        assert_eq!(seen.get(), 326);
        let ordered = executor.map_ordered(0..50, 9, |n| n).map(Result::unwrap);
        assert!(ordered.eq(0..50));
        assert_eq!(
            executor.map_unordered(0..50, 9, |n| n).flatten().count(),
            50
        );
    }

    for builder in [builder(1), builder(2), waiting(1), waiting(2)] {
        watchdog(|| {
            let pool = builder.queue_capacity(1).build().unwrap();
            compose(&pool);
            pool.invoke(|| compose(&pool)).unwrap();
        });
    }
}

#[test]
fn a_serial_task_that_joins_releases_its_permit() {
    watchdog(|| {
        let (pool, started) = (pool(1), Counter::new());
        let (task, awaited) = FutureTask::new(|| 42).split();
        let on_start = started.task();
        let serial = SerialExecutor::new(pool.handle());
        let joiner = serial.submit(move || (on_start(), awaited.join()).1);
        started.await_at_least(1);
        pool.execute(|| _ = task.run()).unwrap();
        assert_eq!(joiner.unwrap().join().unwrap().unwrap(), 42);
    });
}
