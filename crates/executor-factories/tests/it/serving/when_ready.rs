use super::{Silent, on_every_kind, pool, saturate};
use executor_factories::{RejectReason, SerialExecutor, Shares, Task, prelude::*};
use executor_testkit::{Counter, Gate, Probe, block_on};
use std::sync::Arc;
use std::task::Poll;
use std::thread;

/// Several callers send far more than fits, each waiting for room. A lost wake-up fails `block_on`.
fn assert_all_arrive(executor: Arc<dyn Executor>) {
    let (gate, runs) = (Gate::new(), Counter::new());
    let mut first = executor.submit_when_ready(gate.task());
    let probe = Probe::new();
    while probe.poll(&mut first).is_ready() {
        first = executor.submit_when_ready(gate.task());
    }
    gate.open();
    block_on(first).unwrap().join().unwrap();
    thread::scope(|scope| {
        for _ in 0..3 {
            let send = || block_on(executor.execute_task_when_ready(Task::new(runs.task())));
            scope.spawn(move || (0..20).for_each(|_| send().unwrap()));
        }
    });
    runs.await_at_least(60);
}

#[test]
fn it_waits_for_room_on_every_kind_of_executor() {
    on_every_kind(|_owner, handle| assert_all_arrive(Arc::new(handle)));
}

#[test]
fn it_waits_on_shares_serial_executors_and_one_that_does_not_report_room() {
    let pool = pool(1, 2);
    let share = Shares::new(pool.handle()).share("small");
    share.set_queue_capacity(2).unwrap();
    assert_all_arrive(Arc::new(share));
    assert_all_arrive(Arc::new(SerialExecutor::new(pool.handle())));
    assert_all_arrive(Arc::new(Silent(pool.handle())));
}

#[test]
fn a_shutdown_ends_the_wait() {
    let (pool, probe) = (pool(1, 1), Probe::new());
    let gate = saturate(&pool);
    let mut waiting = pool.submit_when_ready(|| ());
    assert!(probe.poll(&mut waiting).is_pending());
    pool.shutdown();
    assert_eq!(probe.wakes().get(), 1);
    let answer = probe.poll(&mut waiting).map_err(|it| it.reason());
    assert!(matches!(answer, Poll::Ready(Err(RejectReason::Shutdown))));
    gate.open();
}

#[test]
fn a_dropped_wait_submits_nothing_and_passes_its_room_on() {
    let (pool, runs) = (pool(1, 1), Counter::new());
    let gate = saturate(&pool);
    let (mut first, mut second) = (
        pool.submit_when_ready(runs.task()),
        pool.submit_when_ready(|| ()),
    );
    let (first_probe, second_probe) = (Probe::new(), Probe::new());
    assert!(first_probe.poll(&mut first).is_pending());
    assert!(second_probe.poll(&mut second).is_pending());
    assert_eq!(pool.remove_if(|_| true).len(), 1);
    drop(first);
    assert_eq!(second_probe.wakes().get(), 1);
    assert!(matches!(second_probe.poll(&mut second), Poll::Ready(Ok(_))));
    gate.open();
    pool.close();
    assert_eq!(runs.get(), 0);
}

#[test]
fn a_try_that_finds_no_room_is_not_counted_as_a_refusal() {
    let (pool, probe) = (pool(1, 1), Probe::new());
    let share = Shares::new(pool.handle()).share("waiting");
    let (gate, before) = (saturate(&pool), pool.stats().rejected);
    let counts = || (pool.stats().rejected - before, share.stats().rejected);
    assert!(probe.poll(&mut pool.submit_when_ready(|| ())).is_pending());
    assert!(probe.poll(&mut share.submit_when_ready(|| ())).is_pending());
    assert_eq!(counts(), (0, 0));

    // The refusal of a task that runs inside the try is real, and so is a shutdown.
    let full = pool.handle();
    let inside = move || full.try_execute(|| ()).unwrap_err();
    block_on(executor_factories::DirectExecutor.submit_when_ready(inside)).unwrap();
    pool.shutdown();
    block_on(pool.submit_when_ready(|| ())).unwrap_err();
    assert_eq!(counts(), (2, 0));
    gate.open();
}
