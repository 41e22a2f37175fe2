//! An interrupt belongs to one task, and ends some waits and not others.

use super::rig::{Clause, Rig, blocks, clauses};
use super::support::{Background, Counter, eventually};
use crate::prelude::*;
use crate::{RejectReason, WaitError, interrupt};
use std::sync::mpsc;
use std::time::Duration;

pub(super) const CLAUSES: &[Clause] = clauses![
    an_interrupt_ends_a_sleep_stays_set_and_reaches_no_later_task,
    shutdown_now_interrupts_every_running_task,
    a_blocked_submitter_gets_its_task_back_at_an_interrupt_or_a_shutdown if blocks,
    an_interrupt_ends_await_termination_but_not_close,
    an_interrupt_passes_to_the_children_of_a_batch,
];

fn an_interrupt_ends_a_sleep_stays_set_and_reaches_no_later_task(rig: Rig) {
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
}

fn shutdown_now_interrupts_every_running_task(rig: Rig) {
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
}

fn a_blocked_submitter_gets_its_task_back_at_an_interrupt_or_a_shutdown(rig: Rig) {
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
}

fn an_interrupt_ends_await_termination_but_not_close(rig: Rig) {
    let (gate, executor, (tell, told)) = (rig.occupy(), rig.share(), mpsc::channel());
    let waiter = Background::start(move || {
        tell.send(executor.await_termination(Duration::MAX))
            .unwrap();
        executor.close();
        executor.is_terminated()
    });
    waiter.interrupt();
    assert_eq!(told.recv(), Ok(Err(WaitError::Interrupted)));
    eventually("it is closing", || rig.is_shutdown());
    gate.open();
    assert!(waiter.join());
}

fn an_interrupt_passes_to_the_children_of_a_batch(rig: Rig) {
    type Child<'a> = &'a (dyn Fn() + Sync);
    let batches: [fn(&dyn ExecutorService, Child<'_>); 2] = [
        |executor, child| _ = executor.invoke_all([child]),
        |executor, child| executor.scope(|scope| _ = scope.submit(child)),
    ];
    for batch in batches {
        let (executor, started, interrupted) = (rig.share(), Counter::new(), Counter::new());
        let (starts, interrupts) = (started.clone(), interrupted.clone());
        let parent = Background::start(move || {
            batch(&*executor, &|| {
                starts.increment();
                interrupt::sleep(Duration::MAX).unwrap_err();
                interrupts.increment();
            });
            interrupts.get()
        });
        started.await_at_least(1);
        parent.interrupt();
        assert_eq!(parent.join(), 1, "the parent waits for its child to exit");
    }
}
