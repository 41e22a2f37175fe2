//! An interrupt belongs to one task, and ends some waits and not others.

use super::{for_all, for_those};
use executor_factories::{RejectReason, WaitError, interrupt, prelude::*};
use executor_testkit::{Background, Counter};
use std::sync::mpsc;
use std::time::Duration;

#[test]
fn an_interrupt_ends_a_sleep_stays_set_and_reaches_no_later_task() {
    for_all(|rig| {
        let (started, (tell, told)) = (Counter::new(), mpsc::channel());
        let start = started.task();
        let sleeper = rig.insist(move || {
            start();
            let slept = interrupt::sleep(Duration::MAX);
            tell.send((slept.is_err(), interrupt::is_requested()))
        });
        started.await_at_least(1);
        assert!(sleeper.cancel_and_interrupt());
        assert_eq!(told.recv(), Ok((true, true)));
        for _ in 0..=rig.shape.workers {
            assert!(!rig.insist(interrupt::is_requested).join().unwrap());
        }
    });
}

#[test]
fn shutdown_now_interrupts_every_running_task() {
    for_all(|rig| {
        let started = Counter::new();
        let start_sleeper = |number| {
            let start = started.task();
            let sleeper = rig.insist(|| (start(), interrupt::sleep(Duration::MAX)).1);
            started.await_at_least(number);
            sleeper
        };
        let sleepers: Vec<_> = (1..=rig.shape.workers).map(start_sleeper).collect();
        assert!(rig.shutdown_now().is_empty());
        assert!(sleepers.into_iter().all(|it| it.join().unwrap().is_err()));
    });
}

#[test]
fn a_blocked_submitter_gets_its_task_back_at_an_interrupt_or_a_shutdown() {
    for_those(
        |rig| rig.shape.is_bounded && rig.shape.waits,
        |rig| {
            let (gate, runs) = (rig.occupy(), Counter::new());
            rig.fill(&Counter::new());
            let [first, second] = [(); 2].map(|()| {
                let (executor, task) = (rig.share(), runs.task());
                Background::blocked(move || executor.execute(task).unwrap_err())
            });
            first.interrupt();
            let interrupted = first.join();
            rig.shutdown();
            let late = second.join();
            assert_eq!(interrupted.reason(), RejectReason::Interrupted);
            assert_eq!(late.reason(), RejectReason::Shutdown);
            interrupted.into_task().run();
            late.into_task().run();
            gate.open();
            rig.close();
            assert_eq!(runs.get(), 2);
        },
    );
}

#[test]
fn an_interrupt_ends_await_termination_but_not_close() {
    for_all(|rig| {
        let (gate, executor, (tell, told)) = (rig.occupy(), rig.share(), mpsc::channel());
        let waiter = Background::start(move || {
            tell.send(executor.await_termination(Duration::MAX))
                .unwrap();
            executor.close();
            executor.is_terminated()
        });
        waiter.interrupt();
        assert_eq!(told.recv(), Ok(Err(WaitError::Interrupted)));
        executor_testkit::eventually("it is closing", || rig.is_shutdown());
        gate.open();
        assert!(waiter.join());
    });
}
