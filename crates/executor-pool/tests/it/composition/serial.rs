//! The serial executors.

use super::{pool, sleep_for_ever};
use crate::support::*;
use executor_pool::{
    DirectExecutor, KeyedSerialExecutor, ManualExecutor, RejectReason, RejectionPolicy, RunOutcome,
    SerialExecutor, TaskError,
};
use executor_testkit::{eventually, watchdog};
use std::sync::{Arc, Mutex};
use std::thread;

#[test]
fn each_key_runs_alone_and_in_order_on_a_pool_that_is_often_full() {
    watchdog(|| {
        let pool = pool(3, 1);
        let keyed = KeyedSerialExecutor::bounded(pool.handle(), 8);
        let logs = Arc::new([(); 5].map(|()| Mutex::new(Vec::new())));
        thread::scope(|threads| {
            for producer in 0..3 {
                let (keyed, logs) = (&keyed, &logs);
                threads.spawn(move || {
                    for n in 0..500 {
                        let logs = Arc::clone(logs);
                        let note = move || logs[n % 5].try_lock().unwrap().push((producer, n));
                        while keyed.execute(n % 5, note.clone()).is_err() {
                            thread::yield_now();
                        }
                    }
                });
            }
        });
        finish(&pool);
        assert_eq!(keyed.active_keys(), 0);
        for (key, log) in logs.iter().enumerate() {
            let mut log = log.lock().unwrap().clone();
            log.sort_by_key(|(producer, _)| *producer);
            let expected = (0..3).flat_map(|p| (key..500).step_by(5).map(move |n| (p, n)));
            assert_eq!(log, Vec::from_iter(expected));
        }
    });
}

#[test]
fn different_keys_run_side_by_side() {
    let (pool, gate) = (fixed(3), Gate::new());
    let keyed = KeyedSerialExecutor::new(pool.handle());
    (0..3).for_each(|key| keyed.execute(key, gate.task()).unwrap());
    gate.await_arrivals(3);
    gate.open();
}

#[test]
fn a_hot_key_takes_turns_with_other_keys_and_other_tasks() {
    let (threads, log) = (ManualExecutor::new(), Log::new());
    let keyed = KeyedSerialExecutor::new(threads.clone());
    (0..3).for_each(|_| keyed.execute("hot", log.task("hot")).unwrap());
    keyed.execute("cold", log.task("cold")).unwrap();
    threads.execute(log.task("other")).unwrap();
    threads.run_until_idle();
    assert_eq!(log.entries(), ["hot", "cold", "other", "hot", "hot"]);
}

#[test]
fn a_hot_key_gives_up_the_worker_even_when_the_queue_is_full() {
    let (pool, log, gate) = (pool(1, 1), Log::new(), Gate::new());
    let keyed = KeyedSerialExecutor::new(pool.handle());
    keyed.execute("hot", gate.task()).unwrap();
    gate.await_arrivals(1);
    keyed.execute("cold", log.task("cold")).unwrap();
    (0..2).for_each(|_| keyed.execute("hot", log.task("hot")).unwrap());
    gate.open();
    eventually("all have run", || keyed.active_keys() == 0);
    assert_eq!(log.entries(), ["cold", "hot", "hot"]);
}

#[test]
fn an_idle_key_is_dropped() {
    let (threads, key) = (ManualExecutor::new(), Arc::new("key"));
    let keyed = KeyedSerialExecutor::new(threads.clone());
    (0..2).for_each(|_| keyed.execute(Arc::clone(&key), || ()).unwrap());
    threads.run_until_idle();
    assert_eq!((keyed.active_keys(), Arc::strong_count(&key)), (0, 1));
}

#[test]
fn a_full_key_refuses_and_leaves_room_for_the_others() {
    let manual = ManualExecutor::new();
    let keyed = KeyedSerialExecutor::bounded(manual.clone(), 2);
    (0..2).for_each(|_| keyed.execute("hot", || ()).unwrap());
    assert_mentions(
        keyed.execute("hot", || ()).unwrap_err(),
        &["full", "2 tasks"],
    );
    assert_eq!(keyed.for_key("hot").queued(), 2);
    keyed.execute("cold", || ()).unwrap();
    manual.run_until_idle();
    assert_eq!(keyed.active_keys(), 0);
}

#[test]
fn a_cancelled_task_gives_back_its_place_and_its_key_and_its_runner_is_used_again() {
    let (threads, key) = (ManualExecutor::new(), Arc::new("key"));
    let keyed = KeyedSerialExecutor::bounded(threads.clone(), 1);
    for _ in 0..100 {
        assert!(keyed.submit(Arc::clone(&key), || ()).unwrap().cancel());
    }
    assert_eq!((keyed.active_keys(), Arc::strong_count(&key)), (0, 1));
    let last = keyed.submit(key, || 42).unwrap();
    assert_eq!(threads.run_until_idle(), 1);
    assert_eq!(value(last), 42);
}

#[test]
fn the_try_forms_do_not_wait_for_room_underneath() {
    let blocking = builder().rejection_policy(executor_pool::RejectionPolicy::Block);
    let (pool, gate) = saturated(blocking.queue_capacity(1));
    let keyed = KeyedSerialExecutor::new(pool.handle());
    assert_eq!(reason(keyed.try_execute(1, || ())), RejectReason::Saturated);
    assert_eq!(reason(keyed.try_submit(1, || ())), RejectReason::Saturated);
    gate.open();
    pool.await_quiescence(PATIENCE).unwrap();
    assert_eq!(value(keyed.try_submit(1, || 42).unwrap()), 42);
}

#[test]
fn a_refusal_underneath_hands_back_the_task_itself() {
    let (pool, gate) = saturated(builder().name("under").queue_capacity(1));
    let (keyed, runs) = (KeyedSerialExecutor::new(pool.handle()), Counter::new());
    let refused = keyed.execute(1, runs.task()).unwrap_err();
    assert_mentions(&refused, &["under"]);
    assert_eq!(
        (refused.reason(), keyed.active_keys()),
        (RejectReason::Saturated, 0)
    );
    assert_eq!(
        (refused.into_task().run(), runs.get()),
        (RunOutcome::Completed, 1)
    );
    gate.open();
}

#[test]
fn accepted_tasks_outlast_a_panic_a_shutdown_and_the_serial_executor() {
    let pool = fixed(1);
    let serial = SerialExecutor::new(pool.handle());
    let gate = occupy(&serial, 1);
    serial.execute(|| panic!("boom")).unwrap();
    let last = serial.submit(|| 42).unwrap();
    drop(serial);
    pool.shutdown();
    gate.open();
    assert_eq!(value(last), 42);
}

#[test]
fn a_lane_that_feeds_itself_does_not_keep_a_pool_from_terminating() {
    fn feed(serial: SerialExecutor) {
        _ = serial.clone().execute(|| feed(serial));
    }

    let pool = fixed(1);
    feed(SerialExecutor::new(pool.handle()));
    finish(&pool);
}

#[test]
fn shutdown_now_interrupts_the_running_task_and_cancels_the_waiting_ones() {
    let (pool, started) = (fixed(1), Counter::new());
    let (keyed, sleeper) = (KeyedSerialExecutor::new(pool.handle()), started.clone());
    let running = keyed.submit(1, move || sleep_for_ever(&sleeper)).unwrap();
    started.await_at_least(1);
    let waiting = [1, 2].map(|key| keyed.submit(key, || ()).unwrap());
    drop(pool.shutdown_now());
    finish(&pool);
    assert!(value(running).is_err());
    waiting.into_iter().for_each(assert_cancelled);
}

#[test]
fn a_discard_underneath_cancels_the_task_and_its_destructor_may_submit() {
    watchdog(|| {
        let builder = builder().queue_capacity(1);
        let (pool, gate) = saturated(builder.rejection_policy(RejectionPolicy::Discard));
        let serial = SerialExecutor::new(pool.handle());
        let again = serial.clone();
        let capture = OnDrop::new(move || again.execute(|| ()).unwrap());
        assert_cancelled(serial.submit(capture.captured()).unwrap());
        gate.open();
        quiesce(&pool);
        assert_eq!(value(serial.submit(|| 42).unwrap()), 42);
    });
}

#[test]
fn a_task_cannot_join_a_later_one_but_can_join_one_of_the_pool() {
    let pool = fixed(1);
    let (serial, handle) = (SerialExecutor::new(pool.handle()), pool.handle());
    let same = serial.clone();
    let joins = serial.submit(move || {
        let later = same.submit(|| 1).unwrap().join();
        (later, handle.submit(|| 2).unwrap().join())
    });
    assert!(matches!(
        value(joins.unwrap()),
        (Err(TaskError::WouldDeadlock), Ok(2))
    ));
}

#[test]
fn a_long_lane_on_a_direct_executor_does_not_recurse() {
    fn count_down(serial: SerialExecutor, left: usize, runs: Counter) {
        runs.increment();
        if left > 1 {
            (serial
                .clone()
                .execute(move || count_down(serial, left - 1, runs)))
            .unwrap();
        }
    }

    let runs = Counter::new();
    count_down(SerialExecutor::new(DirectExecutor), 30_000, runs.clone());
    assert_eq!(runs.get(), 30_000);
}

#[test]
fn a_scope_borrows_through_a_full_serial_executor() {
    watchdog(|| {
        let (serial, log) = (SerialExecutor::bounded(fixed(2), 2), Log::new());
        serial.scope(|scope| (0..100).for_each(|n| drop(scope.submit(log.task(n)).unwrap())));
        assert_eq!(log.entries(), Vec::from_iter(0..100));
    });
}

#[test]
fn a_manual_executor_refuses_at_its_bound_and_cancels_what_it_never_ran() {
    let manual = ManualExecutor::bounded(1);
    let never = manual.submit(|| ()).unwrap();
    assert_eq!(reason(manual.execute(|| ())), RejectReason::Saturated);
    drop(manual);
    assert_cancelled(never);
}
