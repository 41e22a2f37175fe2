//! What an expired task's destructor does on the thread for deadlines.

use crate::rig::{Kind, Rig, assert_expired, ms};
use executor_factories::prelude::*;
use executor_factories::{
    CompletableFuture, Factory, ManualClock, RejectionPolicy, Task, ThreadPoolExecutor, WaitError,
};
use executor_testkit::{Gate, eventually};
use std::sync::mpsc;
use std::time::Duration;

struct OnDrop<F: FnOnce()>(Option<F>);

impl<F: FnOnce()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0.take().unwrap()();
    }
}

/// A task with no handle that expires after 1 ms, and whose destructor calls `f`.
fn expiring(f: impl FnOnce() + Send + 'static) -> Task {
    let capture = OnDrop(Some(f));
    Task::new(move || drop(capture)).with_deadline(ms(1))
}

/// A pool whose one worker waits at the gate.
fn busy_pool(clock: &ManualClock) -> (ThreadPoolExecutor, Gate) {
    let builder = ThreadPoolExecutor::builder().clock(clock.clone());
    let (pool, busy) = (builder.threads(1).build().unwrap(), Gate::new());
    pool.execute(busy.task()).unwrap();
    busy.await_arrivals(1);
    (pool, busy)
}

#[test]
fn one_that_blocks_holds_up_neither_a_timed_wait_nor_a_shutdown_that_leaves() {
    let (clock, gate) = (ManualClock::new(), Gate::new());
    let (pool, busy) = busy_pool(&clock);
    let (handle, (done, is_done)) = (pool.handle(), mpsc::channel());
    let pass = gate.task();
    let task = expiring(move || {
        pass();
        done.send(()).unwrap();
    });
    pool.execute_task(task).unwrap();
    clock.advance(ms(1));
    gate.await_arrivals(1);
    busy.open();
    pool.shutdown();
    eventually("the worker has left", || pool.is_terminated());

    assert_eq!(pool.await_termination(ms(1)), Err(WaitError::TimedOut));
    assert!(!pool.shutdown_within(ms(0), ms(0)).is_drained);
    drop(pool);
    assert!(is_done.try_recv().is_err());
    gate.open();
    handle.await_termination(Duration::MAX).unwrap();
    assert_eq!(is_done.try_recv(), Ok(()));
}

#[test]
fn one_that_completes_a_stage_does_not_wait_for_room() {
    let (rig, gate) = (Rig::new(Kind::Pool, 8), Gate::new());
    let full = Factory::new().bound(1).fixed_thread_pool(1).unwrap();
    full.execute(gate.task()).unwrap();
    gate.await_arrivals(1);
    full.execute(|| ()).unwrap();

    let busy = rig.block();
    let (source, input) = CompletableFuture::pending();
    let (dropped, is_dropped) = mpsc::channel();
    let stage = input.then_apply_async(&full.handle(), |n: u32| n + 1);
    let task = expiring(move || {
        source.complete(1);
        dropped.send(()).unwrap();
    });
    rig.executor.execute_task(task).unwrap();
    let next = rig.submit_by(ms(2), || ());
    rig.clock.advance(ms(1));
    eventually("the destructor has run", || is_dropped.try_recv().is_ok());
    rig.clock.advance(ms(1));
    assert_expired(next);
    gate.open();
    busy.open();
    assert_eq!(stage.join().unwrap(), 2);
}

#[test]
fn one_that_closes_its_executor_inside_a_call_to_another_does_not_wait_for_itself() {
    let (clock, gate) = (ManualClock::new(), Gate::new());
    let builder = ThreadPoolExecutor::builder().threads(1).queue_capacity(1);
    let full = (builder
        .rejection_policy(RejectionPolicy::CallerRuns)
        .build())
    .unwrap();
    full.execute(gate.task()).unwrap();
    gate.await_arrivals(1);
    full.execute(|| ()).unwrap();

    let ((pool, busy), (closed, is_closed)) = (busy_pool(&clock), mpsc::channel());
    let (handle, other) = (pool.handle(), full.handle());
    let close = move || {
        drop(pool);
        closed.send(()).unwrap();
    };
    (handle.execute_task(expiring(move || other.execute(close).unwrap()))).unwrap();
    clock.advance(ms(1));
    eventually("the drop has returned", || is_closed.try_recv().is_ok());
    busy.open();
    gate.open();
    handle.close();
}
