//! Each function makes what its documentation says.

use executor_factories::{prelude::*, *};
use executor_testkit::{Gate, block_on};
use std::sync::mpsc;
use std::task::{Context, Waker};
use std::time::Duration;

/// How many tasks `executor` takes while none can end.
fn capacity_of(executor: &impl Executor, workers: usize) -> usize {
    let gate = Gate::new();
    (0..workers).for_each(|_| executor.execute(gate.task()).unwrap());
    gate.await_arrivals(workers);
    let queued = (0..2000)
        .take_while(|_| executor.try_execute(|| ()).is_ok())
        .count();
    gate.open();
    queued
}

#[test]
fn the_queueing_pools_hold_1024_tasks() {
    assert_eq!(capacity_of(&new_fixed_thread_pool(3).unwrap(), 3), 1024);
    assert_eq!(capacity_of(&new_single_thread_executor(), 1), 1024);
    assert_eq!(
        capacity_of(&new_work_stealing_pool_with(2).unwrap(), 2),
        1024
    );
    let cpus = cpu_bound() - 1;
    assert_eq!(capacity_of(&new_work_stealing_pool(), cpus), 1024);
    assert_eq!(
        capacity_of(&new_virtual_thread_per_task_executor(), cpus),
        1024
    );
}

#[test]
fn the_other_bounds_are_as_documented() {
    assert_eq!(new_cached_thread_pool().max_threads(), 512);
    assert_eq!(new_thread_per_task_executor().max_threads(), 1024);
    assert_eq!(
        new_scheduled_thread_pool(1).unwrap().queue_capacity(),
        1_048_576
    );
    assert_eq!(
        new_virtual_thread_per_task_executor().max_threads(),
        1_048_576
    );
}

#[test]
fn the_unbounded_forms_have_the_jdks_settings() {
    let fixed = unbounded::new_fixed_thread_pool(3).unwrap();
    assert_eq!((fixed.core_threads(), fixed.max_threads()), (3, 3));
    assert_eq!(fixed.queue_capacity(), usize::MAX);

    let cached = unbounded::new_cached_thread_pool();
    assert_eq!(
        (cached.core_threads(), cached.max_threads()),
        (0, usize::MAX)
    );
    assert_eq!(
        (cached.queue_capacity(), cached.keep_alive().as_secs()),
        (0, 60)
    );

    let stealing = unbounded::new_work_stealing_pool();
    assert!(stealing.async_mode());
    assert_eq!(stealing.queue_capacity(), usize::MAX);
    assert_eq!(
        unbounded::new_work_stealing_pool_with(5)
            .unwrap()
            .parallelism(),
        5
    );

    assert_eq!(
        unbounded::new_scheduled_thread_pool(1)
            .unwrap()
            .queue_capacity(),
        usize::MAX
    );
    assert_eq!(
        unbounded::new_thread_per_task_executor().max_threads(),
        usize::MAX
    );
    assert_eq!(
        unbounded::new_virtual_thread_per_task_executor().max_threads(),
        usize::MAX
    );
    assert_eq!(
        capacity_of(&unbounded::new_single_thread_executor(), 1),
        2000
    );
    assert_eq!(
        capacity_of(&unbounded::new_single_thread_scheduled_executor(), 1),
        2000
    );
}

#[test]
fn a_single_thread_executor_keeps_the_order_while_the_caller_waits_for_room() {
    let (executor, (log, lines)) = (new_single_thread_executor(), mpsc::channel());
    for n in 0..5000 {
        let log = log.clone();
        executor.execute(move || log.send(n).unwrap()).unwrap();
    }
    drop(executor);
    assert!(lines.try_iter().eq(0..5000));
}

#[test]
fn a_single_worker_that_fills_its_own_queue_is_refused_rather_than_reordered() {
    let executor = Factory::new().bound(1).single_thread_executor().unwrap();
    let handle = executor.handle();
    let answers = executor.submit(move || [(); 2].map(|()| handle.execute(|| ())));
    let answers = answers
        .unwrap()
        .join()
        .unwrap()
        .map(|it| it.map_err(|it| it.reason()));
    assert_eq!(answers, [Ok(()), Err(RejectReason::WouldDeadlock)]);
}

#[test]
fn a_closed_handle_schedules_and_a_full_scheduler_refuses() {
    let clock = ManualClock::new();
    let factory = Factory::new().bound(1).clock(clock.clone());
    let timer = factory.single_thread_scheduled_executor().unwrap();
    let hour = Duration::from_secs(3600);
    let first = timer.handle().schedule(hour, || 7).unwrap();
    let second = timer.schedule(hour, || 8).unwrap_err();
    assert_eq!(second.reason(), RejectReason::Saturated);
    clock.advance(hour);
    assert_eq!(first.join().unwrap(), 7);
}

#[test]
fn async_code_awaits_room_in_the_single_thread_executor() {
    let (single, gate) = (
        Factory::new().bound(1).single_thread_executor().unwrap(),
        Gate::new(),
    );
    single.execute(gate.task()).unwrap();
    single.execute(|| ()).unwrap();
    let mut submitted = Box::pin(single.handle().submit_async(|| 42));
    assert!(
        submitted
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
            .is_pending()
    );
    gate.open();
    assert_eq!(block_on(submitted).unwrap().join().unwrap(), 42);
}
