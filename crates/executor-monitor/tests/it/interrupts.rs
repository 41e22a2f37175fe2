//! Interrupting tasks that run too long.

use crate::support::{Rig, SECOND, await_rest};
use executor_core::{Interrupted, Periodic, interrupt};
use executor_monitor::{Thresholds, prelude::*};
use executor_testkit::{Counter, Gate, PATIENCE};
use std::ops::ControlFlow;
use std::sync::mpsc;
use std::thread;

fn rig(interrupts: bool) -> Rig {
    Rig::with(
        Thresholds::new()
            .run_time(5 * SECOND)
            .interrupt_long_runs(interrupts),
    )
}

fn hang(started: &Counter) -> impl Fn() -> Result<(), Interrupted> + Send + use<> {
    let started = started.clone();
    move || {
        started.increment();
        interrupt::sleep(PATIENCE)
    }
}

#[test]
fn the_handle_gets_what_an_interrupted_task_returns_and_the_next_task_is_left_alone() {
    let rig = rig(true);
    for pool in rig.every_kind() {
        let started = Counter::new();
        let hung = pool.submit(hang(&started)).unwrap();
        started.await_at_least(1);
        rig.check_after(5 * SECOND);
        assert_eq!(hung.join().unwrap(), Err(Interrupted), "{pool:?}");
        assert_eq!(
            pool.submit(interrupt::check).unwrap().join().unwrap(),
            Ok(())
        );
    }
}

#[test]
fn a_task_without_a_handle_is_interrupted_too() {
    let rig = rig(true);
    for pool in rig.every_kind() {
        let (started, (send, result)) = (Counter::new(), mpsc::channel());
        let hang = hang(&started);
        pool.execute(move || send.send(hang()).unwrap()).unwrap();
        started.await_at_least(1);
        rig.check_after(5 * SECOND);
        assert_eq!(result.recv(), Ok(Err(Interrupted)), "{pool:?}");
    }
}

#[test]
fn only_tasks_past_the_threshold_are_interrupted_and_only_on_request() {
    for interrupts in [true, false] {
        let (rig, gate) = (rig(interrupts), Gate::new());
        let io = rig.pool("io", 2, 1);
        let tasks = [1, 2].map(|number| {
            let pass = gate.task();
            let task = io.submit(|| (pass(), interrupt::is_requested()).1).unwrap();
            gate.await_arrivals(number);
            rig.check_after(3 * SECOND);
            task
        });
        gate.open();
        assert_eq!(tasks.map(|task| task.join().unwrap()), [interrupts, false]);
        await_rest(&io);
    }
}

#[test]
fn a_periodic_task_runs_again_without_the_interrupt() {
    let (rig, started) = (rig(true), Counter::new());
    let [_, pool, ..] = rig.every_kind();
    let (hang, mut first) = (hang(&started), None);
    let run = move || match first.take() {
        Some(first) => ControlFlow::Break((first, interrupt::check())),
        None => {
            first = Some(hang());
            ControlFlow::Continue(())
        }
    };
    let timers = pool.as_scheduler().unwrap();
    let runs = timers
        .schedule_periodic(Default::default(), Periodic::fixed_rate(SECOND), run)
        .unwrap();
    started.await_at_least(1);
    rig.check_after(5 * SECOND);
    assert_eq!(runs.join().unwrap(), (Err(Interrupted), Ok(())));
}

#[test]
fn an_interrupted_invoke_still_returns_its_result() {
    let (rig, started) = (rig(true), Counter::new());
    let [_, _, pool, ..] = rig.every_kind();
    let hang = hang(&started);
    let caller = thread::spawn(move || pool.as_fork_join().unwrap().invoke(hang).unwrap());
    started.await_at_least(1);
    rig.check_after(5 * SECOND);
    assert_eq!(caller.join().unwrap(), Err(Interrupted));
}

#[test]
fn an_invoke_from_another_pools_task_is_interrupted_with_that_task() {
    let (rig, started) = (rig(true), Counter::new());
    let [io, _, cpu, ..] = rig.every_kind();
    let hang = hang(&started);
    let caller = io.submit(move || cpu.as_fork_join().unwrap().invoke(hang).unwrap());
    started.await_at_least(1);
    rig.check_after(5 * SECOND);
    assert_eq!(caller.unwrap().join().unwrap(), Err(Interrupted));
}

#[test]
fn a_fork_that_its_joiner_runs_is_interrupted() {
    let (rig, started) = (rig(true), Counter::new());
    let [_, _, cpu, ..] = rig.every_kind();
    let hang = hang(&started);
    let parent = cpu.submit(|| executor_forkjoin::fork(hang).join().unwrap());
    started.await_at_least(1);
    rig.check_after(5 * SECOND);
    assert_eq!(parent.unwrap().join().unwrap(), Err(Interrupted));
}
