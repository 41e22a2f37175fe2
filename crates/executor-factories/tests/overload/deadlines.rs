//! An expired task never starts, gives back its place, and ends with its own outcome.

use crate::rig::{Kind, Rig, assert_expired, ms, result};
use executor_factories::prelude::*;
use executor_factories::{
    CompletableFuture, Deadline, DirectExecutor, Factory, KeyedSerialExecutor, ManualClock,
    ManualExecutor, RejectReason, RejectionPolicy, RunOutcome, SharesBuilder, StageError, Task,
    TaskError, TaskState, ThreadPerTaskExecutor, ThreadPoolExecutor, interrupt,
};
use executor_testkit::{Background, Counter, Gate, OnDrop, PATIENCE, Probe, block_on, eventually};
use std::time::Duration;

#[test]
fn a_waiting_handle_hears_at_the_deadline_while_every_worker_is_busy() {
    for rig in Rig::each(8) {
        let (gate, dropped) = (rig.block(), Counter::new());
        let token = dropped.drop_token();
        let late = rig.submit_by(ms(60), || ());
        // An earlier deadline than the one that the thread is asleep for.
        let early = rig.submit_by(rig.clock.now() + ms(50), move || drop(token));
        let never = rig.submit_by(Duration::MAX, || 7);
        rig.clock.advance(ms(49));
        assert_eq!(early.state(), TaskState::Pending);
        rig.clock.advance(ms(1));
        assert_expired(early);
        assert_eq!(rig.owner.stats().expired, 1);
        dropped.await_at_least(1);

        let (probe, mut late) = (Probe::new(), late);
        assert!(probe.poll(&mut late).is_pending());
        rig.clock.advance(ms(10));
        probe.wakes().await_at_least(1);
        assert_eq!(late.state(), TaskState::Expired);
        assert!(matches!(block_on(late), Err(TaskError::Expired)));

        gate.open();
        assert_eq!(result(never).unwrap(), 7);
        let stats = rig.close();
        assert_eq!((stats.expired, stats.shed, stats.completed), (2, 0, 2));
    }
}

#[test]
fn a_queue_full_of_expired_tasks_takes_a_live_one_and_a_queue_of_live_ones_does_not() {
    for rig in Rig::each(2) {
        let (gate, ran) = (rig.block(), Counter::new());
        for round in 1..=50 {
            // Without handles, and with the later deadline at the head.
            for timeout in [ms(20), ms(10)] {
                let task = Task::new(ran.task()).with_deadline(timeout);
                rig.executor.try_execute_task(task).unwrap();
            }
            let refused = rig.executor.try_execute(|| ()).unwrap_err();
            assert_eq!(refused.reason(), RejectReason::Saturated);
            rig.clock.advance(ms(10));
            let third = Task::new(ran.task()).with_deadline(ms(5));
            rig.executor.try_execute_task(third).unwrap();
            assert_eq!(rig.owner.stats().expired, 3 * round - 2);
            rig.clock.advance(ms(10));
        }
        let live = rig.executor.try_submit(|| 7).unwrap();
        gate.open();
        assert_eq!(result(live).unwrap(), 7);
        assert_eq!((rig.close().expired, ran.get()), (150, 0));
    }
}

#[test]
fn tasks_that_had_expired_on_arrival_take_no_room_either() {
    for rig in Rig::each(1) {
        let gate = rig.block();
        let late: Vec<_> = (0..50).map(|_| rig.submit_by(ms(0), || ())).collect();
        let live = rig.executor.try_submit(|| 7).unwrap();
        late.into_iter().for_each(assert_expired);
        gate.open();
        assert_eq!(result(live).unwrap(), 7);
    }
}

#[test]
fn the_queue_timeout_is_a_default_that_can_change_and_does_not_limit_running() {
    for rig in Rig::each(8) {
        rig.set_limits(ms(30), None);
        let gate = rig.block();
        let by_default = rig.executor.submit(|| ()).unwrap();
        let (sooner, later) = (rig.submit_by(ms(10), || ()), rig.submit_by(ms(99), || ()));
        rig.set_limits(Duration::MAX, None);
        let unlimited = rig.executor.submit(|| Deadline::current().is_none());
        rig.clock.advance(ms(10));
        assert_expired(sooner);
        assert!(!by_default.is_done());
        rig.clock.advance(ms(20));
        assert_expired(by_default);
        assert_expired(later);
        gate.open();
        assert!(result(unlimited.unwrap()).unwrap());
        assert_eq!(rig.close().completed, 2);
    }
}

#[test]
fn a_cancelled_task_is_not_counted_as_expired() {
    for rig in Rig::each(8) {
        let gate = rig.block();
        let (cancelled, after) = (rig.submit_by(ms(1), || ()), rig.submit_by(ms(2), || ()));
        cancelled.cancel();
        rig.clock.advance(ms(2));
        assert_expired(after);
        assert!(matches!(cancelled.join(), Err(TaskError::Cancelled)));
        gate.open();
        assert_eq!(rig.close().expired, 1);
    }
}

#[test]
fn only_an_interrupting_deadline_interrupts_and_only_its_own_task() {
    for rig in Rig::each(8) {
        let (started, gate) = (Counter::new(), Gate::new());
        let pass = gate.task();
        let plain = rig.submit_by(ms(10), move || (pass(), interrupt::is_requested()).1);
        let start = started.task();
        let sleep = move || (start(), interrupt::sleep(PATIENCE)).1;
        let sleeper = rig.submit_by(Deadline::after(ms(20)).interrupting(), sleep);
        let next = rig.executor.submit(interrupt::is_requested).unwrap();
        gate.await_arrivals(1);
        rig.clock.advance(ms(10));
        gate.open();
        assert!(!result(plain).unwrap());
        started.await_at_least(1);
        rig.clock.advance(ms(10));
        assert!(result(sleeper).unwrap().is_err());
        assert!(!result(next).unwrap());
        assert_eq!(rig.close().expired, 0);
    }
}

#[test]
fn a_thread_for_each_task_keeps_deadlines_too() {
    let (clock, started, woken) = (ManualClock::new(), Counter::new(), Counter::new());
    let executor = ThreadPerTaskExecutor::builder()
        .clock(clock.clone())
        .build()
        .unwrap();
    assert_expired(
        Deadline::after(ms(0))
            .scope(|| executor.submit(|| ()))
            .unwrap(),
    );
    let (start, wake) = (started.task(), woken.task());
    let sleep = move || {
        start();
        interrupt::sleep(Duration::MAX).unwrap_or_else(|_| wake());
    };
    let deadline = Deadline::after(ms(5)).interrupting();
    deadline.scope(|| executor.execute(sleep)).unwrap();
    started.await_at_least(1);
    clock.advance(ms(5));
    woken.await_at_least(1);
    executor.close();
    assert_eq!(
        (executor.stats().expired, executor.stats().completed),
        (1, 1)
    );
}

#[test]
fn an_executor_with_no_clock_looks_at_the_start_and_can_interrupt() {
    let manual = ManualExecutor::new();
    let late = Deadline::after(ms(0))
        .scope(|| manual.submit(|| ()))
        .unwrap();
    assert_eq!(manual.run_next(), Some(RunOutcome::Expired));
    assert_expired(late);
    let sleep = || {
        DirectExecutor
            .submit(|| interrupt::sleep(PATIENCE))
            .unwrap()
    };
    // On a slow machine it is too late even to start.
    let ended = Deadline::after(ms(20)).interrupting().scope(sleep).join();
    assert!(matches!(ended, Ok(Err(_)) | Err(TaskError::Expired)));
}

#[test]
fn an_expiry_makes_room_for_blocked_and_async_submitters_whose_wait_is_not_queue_time() {
    let (clock, gate) = (ManualClock::new(), Gate::new());
    let builder = ThreadPoolExecutor::builder()
        .threads(1)
        .queue_capacity(1)
        .clock(clock.clone());
    let builder = builder.rejection_policy(RejectionPolicy::Block);
    let pool = builder.queue_timeout(ms(10)).build().unwrap();
    pool.execute(gate.task()).unwrap();
    gate.await_arrivals(1);
    let first = pool.submit(|| ()).unwrap();
    let (probe, mut waiting) = (Probe::new(), pool.submit_async(|| ()));
    assert!(probe.poll(&mut waiting).is_pending());
    clock.advance(ms(10));
    probe.wakes().await_at_least(1);
    let second = block_on(waiting).unwrap();
    assert_expired(first);
    assert_eq!(second.state(), TaskState::Pending);

    let handle = pool.handle();
    let blocked = Background::start(move || handle.submit(|| ()).unwrap());
    clock.advance(ms(10));
    let third = blocked.join();
    assert_expired(second);
    clock.advance(ms(10));
    assert_expired(third);
    gate.open();
}

#[test]
fn a_task_that_is_handed_back_is_no_longer_timed_by_the_queue() {
    for rig in Rig::each(1).filter(|rig| !matches!(rig.kind, Kind::Share | Kind::Serial)) {
        let gate = rig.block();
        rig.set_limits(ms(10), None);
        rig.executor.execute(|| ()).unwrap();
        let refused = rig.executor.execute(|| ()).unwrap_err().into_task();
        let unstarted = rig.owner.shutdown_now().pop().unwrap();
        rig.clock.advance(ms(10));
        assert_eq!([refused.run(), unstarted.run()], [RunOutcome::Completed; 2]);
        gate.open();
    }
}

#[test]
fn a_share_has_its_own_timeout_and_counts_and_a_key_is_still_forgotten() {
    let (clock, threads) = (ManualClock::new(), ManualExecutor::new());
    let builder = SharesBuilder::new()
        .clock(clock.clone())
        .queue_timeout(ms(10));
    let shares = builder.build(threads.clone()).unwrap();
    let patient = shares.share("patient");
    patient.set_queue_timeout(Some(ms(20)));
    let waiting = patient.submit(|| ()).unwrap();
    let passing = shares.for_key("passing").submit(|| ()).unwrap();
    clock.advance(ms(10));
    assert_expired(passing);
    eventually("the key is forgotten", || shares.list().len() == 1);
    assert_eq!(patient.stats().expired, 0);
    clock.advance(ms(10));
    assert_expired(waiting);
    assert_eq!(patient.stats().expired, 1);
}

#[test]
fn a_serial_executor_has_its_own_timeout_on_the_pools_clock() {
    let rig = Rig::new(Kind::Pool, 8);
    let gate = rig.block();
    let serial = KeyedSerialExecutor::new(rig.executor);
    serial.set_queue_timeout(Some(ms(10)));
    let late = serial.submit("key", || ()).unwrap();
    rig.clock.advance(ms(10));
    assert_expired(late);
    eventually("the key is forgotten", || serial.active_keys() == 0);
    gate.open();
}

#[test]
fn the_thread_for_deadlines_starts_with_the_first_and_is_joined_by_close() {
    thread_local!(static AT_EXIT: std::cell::OnceCell<OnDrop> = const { std::cell::OnceCell::new() });

    let rig = Rig::new(Kind::Pool, 8);
    let (gate, exits) = (rig.block(), Counter::new());
    assert_eq!(rig.clock.sleepers(), 0);
    let token = exits.drop_token();
    let on_that_thread = OnDrop::new(|| AT_EXIT.with(|it| drop(it.set(token))));
    let late = rig.submit_by(ms(1), on_that_thread.captured());
    let far = rig.submit_by(ms(1_000_000), || ());
    rig.clock.advance(ms(1));
    assert_expired(late);
    eventually("it sleeps", || rig.clock.sleepers() == 1);
    gate.open();
    result(far).unwrap();
    assert_eq!(exits.get(), 0);
    rig.close();
    assert_eq!(exits.get(), 1);
}

#[test]
fn a_stage_that_finds_its_executor_full_does_not_hold_up_the_next_deadline() {
    let (rig, gate) = (Rig::new(Kind::Pool, 8), Gate::new());
    let full = Factory::new().bound(1).fixed_thread_pool(1).unwrap();
    full.execute(gate.task()).unwrap();
    gate.await_arrivals(1);
    full.execute(|| ()).unwrap();

    let busy = rig.block();
    let supply = || CompletableFuture::supply_async(&rig.executor, || false);
    let recovered = Deadline::after(ms(1)).scope(supply).on(&full.handle());
    let recovered = recovered.exceptionally(|error| matches!(error, StageError::Expired));
    let next = rig.submit_by(ms(2), || ());
    rig.clock.advance(ms(1));
    eventually("the stage has expired", || rig.owner.stats().expired == 1);
    rig.clock.advance(ms(1));
    assert_expired(next);
    gate.open();
    busy.open();
    assert!(recovered.join().unwrap());
}
