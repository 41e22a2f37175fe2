//! What counts as room in a `ThreadPerTaskExecutor`, and the limit on running tasks in place.

use executor_pool::{Hooks, ThreadPerTaskExecutor, ThreadPerTaskHandle, WhenFull, prelude::*};
use executor_testkit::{Counter, Gate, watchdog};
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc;
use std::{io, thread};

/// Holds each thread in its last hook.
struct SlowToStop(Gate);

impl Hooks for SlowToStop {
    fn on_thread_stop(&self) {
        self.0.pass();
    }
}

#[test]
fn a_task_that_comes_while_a_thread_ends_waits_for_a_thread_of_its_own() {
    let gate = Gate::new();
    let builder = ThreadPerTaskExecutor::builder().max_threads(1);
    let executor = builder.hooks(SlowToStop(gate.clone())).build().unwrap();
    let submit = || executor.try_submit(|| thread::current().id());
    let first = submit().unwrap().join().unwrap();
    gate.await_arrivals(1);

    let second = submit().unwrap();
    assert!(submit().is_err());
    assert_eq!((executor.thread_count(), executor.stats().queued), (1, 1));
    assert!(executor.shutdown_now().is_empty());
    gate.open();
    assert_ne!(watchdog(|| second.join().unwrap()), first);
    executor.close();
    assert_eq!(executor.stats().largest_pool_size, 1);
}

#[test]
fn the_ending_thread_runs_such_a_task_if_no_other_can_be_started() {
    let (gate, has_started) = (Gate::new(), AtomicBool::new(false));
    let only_one = move |worker: executor_pool::WorkerThread| match has_started.swap(true, Relaxed)
    {
        false => thread::Builder::new().spawn(|| worker.run()),
        true => Err(io::Error::other("no thread")),
    };
    let builder = ThreadPerTaskExecutor::builder()
        .max_threads(1)
        .thread_factory(only_one);
    let executor = builder.hooks(SlowToStop(gate.clone())).build().unwrap();
    executor.submit(|| ()).unwrap().join().unwrap();
    let second = executor.try_submit(|| 42).unwrap();
    gate.open();
    assert_eq!(watchdog(|| second.join().unwrap()), 42);
}

/// Reports its thread, and submits the next of `left` such tasks.
fn chain(executor: ThreadPerTaskHandle, left: usize, visits: mpsc::Sender<thread::ThreadId>) {
    visits.send(thread::current().id()).unwrap();
    if left > 1 {
        let next = executor.clone();
        executor
            .execute(move || chain(next, left - 1, visits))
            .unwrap();
    }
}

fn one_blocking_thread() -> ThreadPerTaskExecutor {
    let builder = ThreadPerTaskExecutor::builder().max_threads(1);
    builder.when_full(WhenFull::Block).build().unwrap()
}

#[test]
fn at_most_32_tasks_run_inside_each_other() {
    watchdog(|| {
        let (executor, (visit, visits)) = (one_blocking_thread(), mpsc::channel());
        let handle = executor.handle();
        executor.execute(|| chain(handle, 320, visit)).unwrap();
        let mut tasks_on = HashMap::<_, usize>::new();
        visits
            .iter()
            .for_each(|thread| *tasks_on.entry(thread).or_default() += 1);
        assert_eq!(Vec::from_iter(tasks_on.into_values()), [32; 10]);
        executor.close();
        let stats = executor.stats();
        assert_eq!(
            (stats.submitted, stats.completed, stats.largest_pool_size),
            (320, 320, 1)
        );
    });
}

#[test]
fn shutdown_now_returns_a_task_that_was_accepted_above_the_bound() {
    let (executor, (visit, visits)) = (one_blocking_thread(), mpsc::channel());
    let (handle, gate, runs) = (executor.handle(), Gate::new(), Counter::new());
    let (pass, run) = (gate.task(), runs.task());
    executor
        .execute(|| (chain(handle, 33, visit), pass(), run()).0)
        .unwrap();
    gate.await_arrivals(1);
    assert_eq!(executor.shutdown_now().len(), 1);
    gate.open();
    executor.close();
    assert_eq!((visits.iter().count(), runs.get()), (32, 1));
}
