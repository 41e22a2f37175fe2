//! What an interrupt does to the parts that have not started.

use crate::pool;
use executor_forkjoin::prelude::*;
use executor_forkjoin::{
    Interrupted, for_each_interruptibly, fork_scope_interruptibly, interrupt,
    map_reduce_interruptibly,
};
use executor_testkit::{Counter, PATIENCE};
use std::sync::mpsc;

/// Has `parent` start parts that sleep on three workers, and interrupts it. Returns its answer.
fn interrupt_with_three_started(
    parent: fn(&(dyn Fn() + Sync)) -> Result<(), Interrupted>,
) -> Result<(), Interrupted> {
    let (pool, started, ended) = (pool(3), Counter::new(), Counter::new());
    let (on_start, on_end, (send, answer)) = (started.clone(), ended.clone(), mpsc::channel());
    let task = pool.submit(move || {
        let part = || {
            on_start.increment();
            interrupt::sleep(PATIENCE).unwrap_err();
            on_end.increment();
        };
        send.send((parent(&part), on_end.get())).unwrap();
    });
    started.await_at_least(3);
    task.unwrap().cancel_and_interrupt();
    let (answer, ended_by_then) = answer.recv().unwrap();
    pool.close();
    assert_eq!((started.get(), ended_by_then, ended.get()), (3, 3, 3));
    answer
}

#[test]
fn an_interrupted_loop_starts_no_more_items() {
    let answer =
        interrupt_with_three_started(|part| for_each_interruptibly(0..u64::MAX, |_| part()));
    assert_eq!(answer, Err(Interrupted));
}

#[test]
fn an_interrupted_scope_starts_no_more_forks() {
    let answer = interrupt_with_three_started(|part| {
        fork_scope_interruptibly(|scope| (0..100).for_each(|_| scope.fork(part)))
    });
    assert_eq!(answer, Err(Interrupted));
}

#[test]
fn without_an_interrupt_they_run_everything() {
    let sum = map_reduce_interruptibly(0..=10_000_u64, |n| n, |a, b| a + b);
    assert_eq!(sum, Ok(Some(50_005_000)));
    let runs = Counter::new();
    let scoped = fork_scope_interruptibly(|scope| (0..500).for_each(|_| scope.fork(runs.task())));
    assert_eq!((scoped, runs.get()), (Ok(()), 500));
}
