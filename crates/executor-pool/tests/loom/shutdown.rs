//! Submitting against the end of the pool.

use crate::{pool_of, spawn_with};
use executor_core::sync::{Model, stop_exploring, unexplored, yield_now};
use executor_pool::{
    FutureTask, Hooks, RejectReason, Task, TaskState, ThreadPoolExecutor, interrupt, prelude::*,
};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

/// What has happened so far. These are std's atomics, so counting orders nothing for loom.
#[derive(Clone, Default)]
struct Counts {
    runs: Arc<AtomicUsize>,
    terminations: Arc<AtomicUsize>,
}

impl Hooks for Counts {
    fn on_terminated(&self) {
        self.terminations.fetch_add(1, Relaxed);
    }
}

impl Counts {
    fn task(&self) -> Task {
        let counts = self.clone();
        Task::new(move || {
            assert_eq!(counts.terminations.load(Relaxed), 0);
            counts.runs.fetch_add(1, Relaxed);
        })
    }
}

/// The pool's one worker when the race begins.
enum Worker {
    Unstarted,
    Idle,
    /// Asleep in a task until it is interrupted.
    Busy,
}

/// Submits a task while `end` ends the pool. `end` returns how many tasks it took back.
fn execute_against(worker: Worker, end: fn(&ThreadPoolExecutor) -> usize) {
    let counts = Counts::default();
    let pool = Arc::new(pool_of(1).hooks(counts.clone()).build().unwrap());
    unexplored(|| {
        match worker {
            Worker::Unstarted => return,
            Worker::Idle => assert!(pool.prestart_core_thread()),
            Worker::Busy => (pool.execute(|| _ = interrupt::sleep(Duration::MAX))).unwrap(),
        }
        yield_now();
    });
    let ender = spawn_with(&pool, end);
    let refusal = pool.execute_task(counts.task()).err();
    let taken_back = ender.join().unwrap();
    // Not `close`, whose own shutdown would make up for a step that the first had missed.
    pool.await_termination(Duration::MAX).unwrap();
    stop_exploring();

    assert!((refusal.iter()).all(|refusal| refusal.reason() == RejectReason::Shutdown));
    let refused = usize::from(refusal.is_some());
    assert_eq!(counts.runs.load(Relaxed) + refused + taken_back, 1);
    assert_eq!(counts.terminations.load(Relaxed), 1);
}

fn shutdown(pool: &ThreadPoolExecutor) -> usize {
    pool.shutdown();
    0
}

fn shutdown_now(pool: &ThreadPoolExecutor) -> usize {
    pool.shutdown_now().len()
}

/// Catches: `add_worker_for` not checking the state as it counts the worker.
#[test]
fn execute_on_a_new_worker_against_shutdown() {
    Model::preemptions(1, 2).check(|| execute_against(Worker::Unstarted, shutdown));
}

/// Catches: `start_thread` not trying to terminate.
#[test]
fn execute_on_a_new_worker_against_shutdown_now() {
    Model::preemptions(2, 2).check(|| execute_against(Worker::Unstarted, shutdown_now));
}

/// Catches: `await_item`'s last look overlooking the close.
#[test]
fn execute_on_an_idle_worker_against_shutdown() {
    Model::preemptions(1, 2).check(|| execute_against(Worker::Idle, shutdown));
}

/// Catches: `shutdown_now` draining the queue before it closes it.
#[test]
fn execute_behind_a_busy_worker_against_shutdown_now() {
    Model::preemptions(2, 2).check(|| execute_against(Worker::Busy, shutdown_now));
}

/// Catches: `Worker::run` trying to terminate before it has finished leaving.
#[test]
fn execute_on_an_idle_worker_against_shutdown_now() {
    Model::preemptions(1, 1).check(|| execute_against(Worker::Idle, shutdown_now));
}

/// Catches: `Watch::start` not subscribing to the pool's stop.
#[test]
fn shutdown_now_interrupts_a_task_that_is_going_to_sleep() {
    Model::preemptions(2, 3).check(|| {
        let pool = pool_of(1).build().unwrap();
        let (task, handle) = FutureTask::new(|| interrupt::sleep(Duration::MAX)).split();
        pool.execute_task(task).unwrap();
        assert!(pool.shutdown_now().is_empty());
        pool.await_termination(Duration::MAX).unwrap();
        assert_eq!(handle.state(), TaskState::Succeeded);
    });
}
