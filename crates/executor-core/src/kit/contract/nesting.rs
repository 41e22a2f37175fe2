//! Tasks that do not recurse do not overflow a stack because the executor runs them in place.

use super::rig::{BOUND, Clause, Rig, Service, Shape, clauses};
use super::support::Counter;
use crate::Scope;
use crate::prelude::*;
use std::hint::black_box;

pub(super) const CLAUSES: &[Clause] = clauses![
    tasks_that_submit_to_their_full_executor_do_not_overflow if runs_in_place,
    scoped_tasks_that_submit_to_their_full_executor_do_not_overflow if is_full_and_helps,
    a_long_chain_of_joins_does_not_overflow if queues_any_number,
];

const LINKS: usize = 500;

fn is_full_and_helps(shape: Shape) -> bool {
    shape.is_bounded && !shape.is_strict
}

fn runs_in_place(shape: Shape) -> bool {
    is_full_and_helps(shape) && shape.waits
}

fn queues_any_number(shape: Shape) -> bool {
    shape.has_queue && !shape.is_bounded && !shape.is_strict
}

/// Calls `body` under so large a frame that [`LINKS`] of them would not fit a thread's stack.
fn with_large_frame<R>(body: impl FnOnce() -> R) -> R {
    let frame = [0_u8; 16 * 1024];
    black_box(&frame);
    let result = body();
    black_box(&frame);
    result
}

fn tasks_that_submit_to_their_full_executor_do_not_overflow(rig: Rig) {
    fn link(executor: Service, runs: Counter) {
        if runs.get() < LINKS {
            runs.increment();
            (0..BOUND).for_each(|_| _ = executor.try_execute(|| ()));
            let next = executor.clone();
            with_large_frame(|| executor.execute(|| link(next, runs)).unwrap());
        }
    }
    let (gate, runs) = (rig.occupy_some(rig.shape.workers - 1), Counter::new());
    let (executor, counted) = (rig.handle.clone(), runs.clone());
    rig.execute(|| link(executor, counted)).unwrap();
    runs.await_at_least(LINKS);
    gate.open();
}

fn scoped_tasks_that_submit_to_their_full_executor_do_not_overflow(rig: Rig) {
    fn link<'scope>(scope: &'scope Scope<'scope, '_>, runs: &'scope Counter) {
        runs.increment();
        if runs.get() < LINKS {
            (0..BOUND).for_each(|_| drop(scope.submit(|| ()).unwrap()));
            with_large_frame(|| drop(scope.submit(|| link(scope, runs)).unwrap()));
        }
    }
    let (gate, runs) = (rig.occupy_some(rig.shape.workers - 1), Counter::new());
    rig.scope(|scope| drop(scope.submit(|| link(scope, &runs)).unwrap()));
    assert_eq!(runs.get(), LINKS);
    gate.open();
}

fn a_long_chain_of_joins_does_not_overflow(rig: Rig) {
    let (gate, executor) = (rig.occupy_some(rig.shape.workers - 1), rig.handle.clone());
    let chain = rig.submit(move || {
        let mut last = executor.submit(|| 0).unwrap();
        for _ in 0..LINKS {
            let link = || with_large_frame(|| last.join().unwrap() + 1);
            last = executor.submit(link).unwrap();
        }
        last.join().unwrap()
    });
    assert_eq!(chain.unwrap().join().unwrap(), LINKS);
    gate.open();
}
