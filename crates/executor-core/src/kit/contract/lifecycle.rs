//! Starting, shutting down and closing.

use super::rig::{Clause, Rig, clauses};
use super::support::{Background, Call, Counter, Gate, OnDrop, PATIENCE, Probe, block_on};
use crate::prelude::*;
use crate::{RunState, TaskError, WaitError, interrupt};
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

pub(super) const CLAUSES: &[Clause] = clauses![
    an_executor_without_tasks_starts_no_thread,
    a_shutdown_lets_the_accepted_tasks_finish,
    any_timeout_is_valid,
    closing_joins_the_threads,
    dropping_the_owner_closes_the_executor_whatever_handles_remain,
    dropping_the_owner_in_a_panic_interrupts_and_does_not_wait,
    a_task_may_close_await_and_drop_its_own_executor,
    a_task_may_join_its_child_unless_the_order_is_strict,
    terminated_agrees_with_is_terminated,
    a_dropped_wait_gives_back_its_waker,
];

fn an_executor_without_tasks_starts_no_thread(rig: Rig) {
    assert_eq!(rig.run_state(), RunState::Running);
    assert_eq!(rig.stats(), Default::default());
    rig.close();
    rig.close();
    assert!(rig.is_shutdown() && rig.is_terminated());
    assert_eq!(rig.hooks.calls(), [Call::Terminated]);
}

fn a_shutdown_lets_the_accepted_tasks_finish(rig: Rig) {
    let (gate, runs) = (rig.occupy(), Counter::new());
    let queued = rig.fill(&runs).len();
    let (probe, mut terminated) = (Probe::new(), rig.terminated());
    rig.shutdown();
    assert_eq!(rig.handle.run_state(), RunState::Shutdown);
    assert!(probe.poll(&mut terminated).is_pending());

    gate.open();
    block_on(terminated);
    assert!(rig.is_terminated());
    assert_eq!(runs.get(), queued);
    assert_eq!(rig.hooks.calls().last(), Some(&Call::Terminated));
}

fn any_timeout_is_valid(rig: Rig) {
    let (zero, never) = (Duration::ZERO, Duration::MAX);
    let all = rig.invoke_all_timeout([|| 1], never).unwrap();
    assert!(matches!(all[..], [Ok(1)]));
    let any = rig.insist(|| 2);
    assert_eq!(any.wait_timeout(never), Ok(()));

    let gate = Gate::new();
    let held = rig.insist(gate.task());
    rig.shutdown();
    assert_eq!(held.wait_timeout(zero), Err(WaitError::TimedOut));
    assert_eq!(rig.await_termination(zero), Err(WaitError::TimedOut));
    gate.open();
    for timeout in [never, never - Duration::from_nanos(1), zero] {
        assert_eq!(rig.await_termination(timeout), Ok(()));
    }
}

fn closing_joins_the_threads(rig: Rig) {
    thread_local!(static KEPT: Cell<Option<OnDrop>> = const { Cell::new(None) });
    let (destructor, drops) = (Gate::new(), Counter::new());
    let (pass, count) = (destructor.task(), drops.task());
    let slow = OnDrop::new(|| (pass(), count()).1);
    rig.execute(|| KEPT.set(Some(slow))).unwrap();
    let (executor, seen) = (rig.share(), drops.clone());
    let closer = Background::blocked(move || (executor.close(), seen.get()).1);
    destructor.await_arrivals(1);
    destructor.open();
    assert_eq!(closer.join(), 1);
    assert_eq!(
        rig.hooks.count(&Call::ThreadStart),
        rig.hooks.count(&Call::ThreadStop)
    );
}

fn dropping_the_owner_closes_the_executor_whatever_handles_remain(rig: Rig) {
    let (gate, runs, handle) = (rig.occupy(), Counter::new(), rig.handle.clone());
    let queued = rig.fill(&runs).len();
    let dropper = Background::blocked(|| drop(rig));
    gate.open();
    dropper.join();
    assert!(handle.is_terminated());
    assert_eq!(runs.get(), queued);
}

fn dropping_the_owner_in_a_panic_interrupts_and_does_not_wait(rig: Rig) {
    let (gate, handle) = (Gate::new(), rig.handle.clone());
    let pass = gate.task();
    let task = rig
        .submit(|| (pass(), interrupt::is_requested()).1)
        .unwrap();
    gate.await_arrivals(1);
    let unwound = catch_unwind(AssertUnwindSafe(|| {
        let _owner = rig;
        resume_unwind(Box::new(()));
    }));
    assert!(unwound.is_err());
    assert_eq!(handle.run_state(), RunState::Stop);
    gate.open();
    assert!(task.join().unwrap());
    handle.await_termination(PATIENCE).unwrap();
}

fn a_task_may_close_await_and_drop_its_own_executor(rig: Rig) {
    let (handle, subject) = (rig.handle.clone(), rig.share());
    let owner = rig.into_owner();
    let task = handle.submit(move || {
        subject.close();
        let waited = subject.await_termination(Duration::MAX);
        drop((subject, owner));
        waited
    });
    assert_eq!(task.unwrap().join().unwrap(), Err(WaitError::TimedOut));
    handle.await_termination(PATIENCE).unwrap();
}

fn a_task_may_join_its_child_unless_the_order_is_strict(rig: Rig) {
    let handle = rig.handle.clone();
    let parent = rig.submit(move || handle.submit(|| 7).unwrap().join());
    match parent.unwrap().join().unwrap() {
        Ok(child) => assert_eq!((child, rig.shape.is_strict), (7, false)),
        Err(error) => assert!(matches!(error, TaskError::WouldDeadlock) && rig.shape.is_strict),
    }
}

fn terminated_agrees_with_is_terminated(rig: Rig) {
    let is_ready = || Probe::new().poll(&mut rig.terminated()).is_ready();
    assert!(!is_ready());
    let gate = rig.occupy();
    rig.shutdown();
    assert!(!is_ready() && !rig.is_terminated());
    gate.open();
    loop {
        let (before, is_ready, after) = (rig.is_terminated(), is_ready(), rig.is_terminated());
        assert!(before <= is_ready && is_ready <= after);
        if before {
            break;
        }
        std::thread::yield_now();
    }
}

fn a_dropped_wait_gives_back_its_waker(rig: Rig) {
    let (probe, mut terminated) = (Probe::new(), rig.terminated());
    for _ in 0..3 {
        assert!(probe.poll(&mut terminated).is_pending());
    }
    assert_eq!(probe.wakers_held(), 1);
    drop((terminated, rig.watch_room(&probe.waker())));
    assert_eq!(probe.wakers_held(), 0);
}
