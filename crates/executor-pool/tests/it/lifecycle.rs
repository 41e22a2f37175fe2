//! Shutting down, and who owns a pool.

use crate::support::*;
use executor_pool::{Hooks, RejectReason, RunState, WaitError, interrupt};
use executor_testkit::{Probe, block_on, watchdog};
use std::sync::{Arc, Mutex};

#[test]
fn shutdown_lets_the_accepted_tasks_run() {
    on_every_queue(|kind| {
        let (pool, gate) = saturated(kind.builder(3));
        let flags = || {
            (
                pool.is_shutdown(),
                pool.is_terminating(),
                pool.is_terminated(),
            )
        };
        assert_eq!(
            (pool.run_state(), flags()),
            (RunState::Running, (false, false, false))
        );
        pool.shutdown();
        assert_eq!(
            (pool.run_state(), flags()),
            (RunState::Shutdown, (true, true, false))
        );
        assert_eq!(pool.await_termination(BRIEFLY), Err(WaitError::TimedOut));
        gate.open();
        finish(&pool);
        assert_eq!(
            (pool.run_state(), flags()),
            (RunState::Terminated, (true, false, true))
        );
        assert_eq!(
            (pool.completed_task_count(), pool.pool_size()),
            (pool.task_count(), 0)
        );
    });
}

#[test]
fn shutdown_now_returns_the_queue_once_and_the_state_never_goes_back() {
    on_storing_queues(|kind| {
        let (pool, gate) = busy(kind.builder(3));
        let _handles = ["a", "b", "c"].map(|name| submit_named(&pool, name));
        pool.shutdown();
        assert_eq!(names(&pool.shutdown_now()), ["a", "b", "c"]);
        assert!(pool.shutdown_now().is_empty());
        pool.shutdown();
        assert_eq!(pool.run_state(), RunState::Stop);
        gate.open();
        finish(&pool);
        pool.shutdown_now();
        assert_eq!(
            (pool.run_state(), pool.completed_task_count()),
            (RunState::Terminated, 1)
        );
    });
}

#[test]
fn a_pool_without_workers_terminates_at_once() {
    let (gentle, abrupt) = (fixed(1), fixed(1));
    gentle.shutdown();
    abrupt.shutdown_now();
    assert!(gentle.is_terminated() && abrupt.is_terminated());
}

#[test]
fn terminated_neither_shuts_down_nor_keeps_open_and_wakes_all_who_await_it() {
    let (pool, probe) = (fixed(1), Probe::new());
    let mut futures = [pool.terminated(), pool.terminated()];
    assert!(futures.iter_mut().all(|it| probe.poll(it).is_pending()));
    value(pool.submit(|| ()).unwrap());
    let unpolled = pool.terminated();
    drop(pool);
    probe.wakes().await_at_least(2);
    assert!(futures.iter_mut().all(|it| probe.poll(it).is_ready()));
    block_on(unpolled);
}

#[test]
fn dropping_the_owner_waits_for_accepted_work_whatever_handles_exist() {
    let ((pool, gate), runs) = (busy(builder()), Counter::new());
    let handle = pool.handle();
    drop(pool.handle());
    handle.execute(runs.task()).unwrap();
    let dropper = Background::blocked(|| drop(pool));
    gate.open();
    dropper.join();
    assert_eq!((runs.get(), handle.is_terminated()), (1, true));
    assert_eq!(reason(handle.execute(|| ())), RejectReason::Shutdown);
}

#[test]
fn shutdown_background_does_not_wait_and_the_work_still_runs() {
    let (pool, gate) = busy(builder());
    let (handle, queued) = (pool.handle(), pool.submit(|| 7).unwrap());
    watchdog(|| pool.shutdown_background());
    assert_eq!(handle.run_state(), RunState::Shutdown);
    gate.open();
    assert_eq!(value(queued), 7);
    block_on(handle.terminated());
}

#[test]
fn dropping_the_owner_in_a_panic_stops_the_pool_and_does_not_wait() {
    let (pool, gate) = (fixed(1), Gate::new());
    let pass = gate.task();
    let running = pool.submit(|| {
        pass();
        interrupt::is_requested()
    });
    let queued = pool.submit(|| ()).unwrap();
    pool.execute(OnDrop::new(|| panic!("a second panic")).captured())
        .unwrap();
    let owner = move || {
        let _owned = pool;
        panic!("the owner fails");
    };
    assert!(watchdog(|| std::panic::catch_unwind(owner).is_err()));
    assert_cancelled(queued);
    gate.open();
    assert!(value(running.unwrap()));
}

struct Holding(#[expect(dead_code, reason = "only dropped")] Mutex<OnDrop>);

impl Hooks for Holding {}

#[test]
fn a_dropped_pool_frees_its_hooks_and_its_factory() {
    on_every_queue(|kind| {
        let (drops, shared) = (Counter::new(), Arc::new(()));
        let theirs = Arc::clone(&shared);
        let pool = kind.builder(1).hooks(Holding(drops.drop_token().into()));
        let pool = pool.thread_factory(move |worker| (&theirs, start(worker)).1);
        let pool = pool.build().unwrap();
        let finished = pool.submit(|| ()).unwrap();
        drop(pool);
        assert_eq!((drops.get(), Arc::strong_count(&shared)), (1, 1));
        value(finished);
    });
}

#[test]
fn quiescence_covers_running_tasks_and_their_children_and_leaves_the_pool_open() {
    on_storing_queues(|kind| {
        let pool = kind.builder(4).threads(2).build().unwrap();
        quiesce(&pool);
        for _ in 0..100 {
            let (handle, runs) = (pool.handle(), Counter::new());
            let child = runs.task();
            pool.execute(move || handle.execute(child).unwrap())
                .unwrap();
            quiesce(&pool);
            assert_eq!(runs.get(), 1);
        }
        let gate = occupy(&pool, 1);
        assert_eq!(pool.await_quiescence(BRIEFLY), Err(WaitError::TimedOut));
        gate.open();
    });
}

#[test]
fn a_wait_for_quiescence_ends_when_the_last_task_does_in_any_state() {
    let changes: [fn(&executor_pool::ThreadPoolExecutor); 4] = [
        |_| (),
        |pool| drop(pool.remove_if(|_| true)),
        |pool| pool.shutdown(),
        |pool| drop(pool.shutdown_now()),
    ];
    for change in changes {
        let (pool, gate) = saturated(builder().queue_capacity(2));
        let handle = pool.handle();
        let waiter = Background::blocked(move || handle.await_quiescence(60 * MINUTE));
        change(&pool);
        gate.open();
        assert_eq!(waiter.join(), Ok(()));
    }
}

#[test]
fn a_pool_works_behind_every_kind_of_pointer() {
    let pool = fixed(1);
    let services: [Box<dyn ExecutorService + '_>; 3] = [
        Box::new(pool.handle()),
        Box::new(Arc::new(pool.handle())),
        Box::new(&pool),
    ];
    for (service, count) in services.iter().zip(1..) {
        assert_eq!(value(service.submit(|| 7).unwrap()), 7);
        assert_eq!(service.stats().submitted, count);
    }
    services[1].close();
    assert!(services[2].is_terminated());
}
