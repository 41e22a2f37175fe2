use super::{BRIEFLY, Service, occupy, on_every_kind, on_tokio, pool};
use executor_factories::{
    FutureTask, ShutdownReport, TaskError, common_pool, interrupt, prelude::*,
};
use executor_testkit::{Background, Counter, PATIENCE, Probe, block_on, watchdog};
use std::time::Duration;

const NEVER: Duration = Duration::MAX;

type Call = fn(&Service, Duration, Duration) -> ShutdownReport;

const SYNC: Call = |executor, drain, grace| executor.shutdown_within(drain, grace);
const ASYNC: Call = |executor, drain, grace| block_on(executor.shutdown_within_async(drain, grace));

macro_rules! both_ways {
    ($($test:ident)*) => {$(
        mod $test {
            #[test]
            fn blocking() {
                super::on_every_kind(|owner, handle| super::$test(owner, handle, super::SYNC));
            }

            #[test]
            fn awaited() {
                super::on_every_kind(|owner, handle| super::$test(owner, handle, super::ASYNC));
            }
        }
    )*};
}

both_ways!(drains interrupts leaves);

fn drains(owner: Service, _: Service, shut_down: Call) {
    let (gate, runs) = (occupy(&owner), Counter::new());
    owner.execute(runs.task()).unwrap();
    let call = Background::blocked(move || shut_down(&owner, NEVER, NEVER));
    gate.open();
    let report = call.join();
    assert!(report.is_drained && report.is_terminated, "{report}");
    assert_eq!(
        (report.unstarted.len(), report.still_running, runs.get()),
        (0, 0, 1)
    );
}

fn interrupts(owner: Service, _: Service, shut_down: Call) {
    let started = Counter::new();
    let start = started.task();
    let sleeper = owner.submit(move || (start(), interrupt::sleep(NEVER)).1);
    started.await_at_least(1);
    let report = shut_down(&owner, BRIEFLY, NEVER);
    assert!(!report.is_drained && report.is_terminated, "{report}");
    assert!(sleeper.unwrap().join().unwrap().is_err());
}

fn leaves(owner: Service, handle: Service, shut_down: Call) {
    let gate = occupy(&owner);
    let report = shut_down(&handle, BRIEFLY, BRIEFLY);
    assert_eq!(
        report.to_string(),
        "not terminated: never started = 0, still running = 1"
    );
    drop(owner);
    assert!(!handle.is_terminated());
    gate.open();
    assert_eq!(handle.await_termination(PATIENCE), Ok(()));
}

#[test]
fn an_owner_passes_the_leave_on() {
    on_every_kind(|owner, handle| {
        let gate = occupy(&owner);
        assert_eq!(SYNC(&owner, BRIEFLY, BRIEFLY).still_running, 1);
        drop(owner);
        assert!(!handle.is_terminated());
        gate.open();
    });
}

#[test]
fn queued_tasks_are_named_and_cancelled_before_the_second_wait() {
    let (pool, (queued, handle)) = (pool(1, 8), FutureTask::new(|| ()).split());
    let started = Counter::new();
    let start = started.task();
    let joiner = pool.submit(move || {
        start();
        // No worker of the pool, so it cannot run the task itself.
        std::thread::spawn(|| handle.join()).join().unwrap()
    });
    started.await_at_least(1);
    pool.execute_task(queued.with_name("report")).unwrap();
    let report = watchdog(move || pool.shutdown_within(Duration::ZERO, NEVER));
    let names = Vec::from_iter(report.unstarted.iter().map(|task| task.name()));
    assert_eq!((names, report.is_terminated), (vec![Some("report")], true));
    assert!(matches!(
        joiner.unwrap().join(),
        Ok(Err(TaskError::Cancelled))
    ));
}

#[test]
fn an_interrupt_of_the_caller_ends_both_waits() {
    let pool = pool(1, 8);
    let gate = occupy(&pool);
    let call = Background::blocked(move || pool.shutdown_within(NEVER, NEVER));
    call.interrupt();
    assert_eq!(call.join().still_running, 1);
    gate.open();
}

#[test]
fn an_executor_that_cannot_be_waited_for_is_only_shut_down() {
    let (pool, runs) = (pool(1, 8), Counter::new());
    let (handle, gate) = (pool.handle(), occupy(&pool));
    let from_inside = pool.submit(move || handle.shutdown_within(NEVER, NEVER));
    pool.execute(runs.task()).unwrap();
    gate.open();
    assert!(!from_inside.unwrap().join().unwrap().is_terminated);
    pool.close();
    assert_eq!(runs.get(), 1);

    let common = common_pool();
    assert!(!block_on(common.shutdown_within_async(NEVER, NEVER)).is_terminated);
}

#[test]
fn the_future_blocks_no_thread_and_can_be_spawned() {
    let pool = pool(1, 8);
    let (handle, gate) = (pool.handle(), occupy(&pool));
    let mut patient = Box::pin(handle.shutdown_within_async(2 * PATIENCE, NEVER));
    assert!(Probe::new().poll(&mut patient).is_pending());
    // Its deadline comes before the one for which the timer's thread is sleeping.
    let hasty = async move { pool.shutdown_within_async(BRIEFLY, BRIEFLY).await };
    let report = watchdog(|| on_tokio(async { tokio::spawn(hasty).await.unwrap() }));
    assert_eq!(report.still_running, 1);
    gate.open();
    assert!(block_on(patient).is_terminated);
}
