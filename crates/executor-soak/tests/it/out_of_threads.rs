//! When the system has no more threads, every executor says so and loses no task.

use std::iter;
use std::time::Duration;

use executor_core::prelude::*;
use executor_core::{FutureTask, RejectReason, TaskHandle};
use executor_forkjoin::{ForkJoinPool, fork, managed_block, map_reduce};
use executor_pool::queue::SynchronousQueue;
use executor_pool::{RejectionPolicy, ThreadPerTaskExecutor, ThreadPoolExecutor};
use executor_scheduled::ScheduledThreadPoolExecutor;
use executor_testkit::{Events, Gate};
use tracing::Level;

use crate::limits::{Limit, STACK_SIZE, assert_blames_the_system, under_each_limit};

const NAME: &str = "limited";
const THREADS: usize = 4;

fn pool() -> executor_pool::Builder {
    let builder = ThreadPoolExecutor::builder().name(NAME).threads(THREADS);
    builder.stack_size(STACK_SIZE)
}

fn scheduler() -> ScheduledThreadPoolExecutor {
    let builder = ScheduledThreadPoolExecutor::builder().name(NAME);
    (builder.threads(THREADS).stack_size(STACK_SIZE).build()).unwrap()
}

fn fork_join() -> ForkJoinPool {
    let builder = ForkJoinPool::builder().name(NAME).parallelism(THREADS);
    builder.stack_size(STACK_SIZE).build().unwrap()
}

fn per_task() -> ThreadPerTaskExecutor {
    let builder = ThreadPerTaskExecutor::builder().name(NAME);
    builder.stack_size(STACK_SIZE).build().unwrap()
}

/// Starts one thread, and keeps it busy until the gate is opened.
fn occupy(executor: &impl Executor) -> Gate {
    let gate = Gate::new();
    executor.execute(gate.task()).unwrap();
    gate.await_arrivals(1);
    gate
}

fn values(handles: Vec<TaskHandle<usize>>) -> Vec<usize> {
    handles.into_iter().map(|it| it.join().unwrap()).collect()
}

#[track_caller]
fn assert_warned(events: &Events) {
    let mut warnings = (events.all().into_iter()).filter(|event| event.level == Level::WARN);
    assert!(warnings.any(|it| {
        it.fields
            .get("cause")
            .is_some_and(|it| it.contains("os error"))
    }));
}

fn hands_the_task_back_and_recovers(limit: Limit, executor: &impl ExecutorService) {
    let (task, handle) = FutureTask::new(|| 7).split();
    let rejected = limit.during(|| executor.execute_task(task).unwrap_err());
    assert_blames_the_system(&rejected);
    assert_eq!(executor.stats().rejected, 1);
    assert!(!handle.is_done());

    executor.execute_task(rejected.into_task()).unwrap();
    assert_eq!(handle.join().unwrap(), 7);
}

fn runs_everything_on_its_one_thread(limit: Limit, executor: &impl ExecutorService) {
    let (events, gate) = (Events::of_pool(NAME), occupy(executor));
    limit.during(|| {
        let submit = |n| executor.submit(move || n).unwrap();
        let handles = (0..100).map(submit).collect();
        gate.open();
        executor.close();
        assert!(values(handles).into_iter().eq(0..100));
    });
    let stats = executor.stats();
    assert_eq!((stats.largest_pool_size, stats.completed), (1, 101));
    assert_warned(&events);
}

#[test]
fn a_pool_without_a_thread_hands_the_task_back() {
    under_each_limit(|limit| hands_the_task_back_and_recovers(limit, &pool().build().unwrap()));
}

#[test]
fn no_policy_hides_that_a_pool_has_no_thread() {
    use RejectionPolicy::{Block, CallerRuns, Discard, DiscardOldest};
    under_each_limit(|limit| {
        for policy in [Block, CallerRuns, Discard, DiscardOldest] {
            let pool = pool().rejection_policy(policy).build().unwrap();
            hands_the_task_back_and_recovers(limit, &pool);
        }
    });
}

#[test]
fn a_scheduler_without_a_thread_hands_the_task_back() {
    under_each_limit(|limit| hands_the_task_back_and_recovers(limit, &scheduler()));
}

#[test]
fn a_fork_join_pool_without_a_thread_hands_the_task_back() {
    under_each_limit(|limit| hands_the_task_back_and_recovers(limit, &fork_join()));
}

#[test]
fn thread_per_task_hands_the_task_back_while_its_others_run_on() {
    under_each_limit(|limit| {
        let executor = per_task();
        let gate = occupy(&executor);
        hands_the_task_back_and_recovers(limit, &executor);
        gate.open();
        executor.close();
        assert_eq!(executor.stats().completed, 2);
    });
}

#[test]
fn a_pool_that_cannot_grow_runs_everything() {
    under_each_limit(|limit| runs_everything_on_its_one_thread(limit, &pool().build().unwrap()));
}

#[test]
fn a_scheduler_that_cannot_grow_runs_everything() {
    under_each_limit(|limit| runs_everything_on_its_one_thread(limit, &scheduler()));
}

#[test]
fn a_fork_join_pool_that_cannot_grow_runs_everything() {
    under_each_limit(|limit| runs_everything_on_its_one_thread(limit, &fork_join()));
}

#[test]
fn a_cached_pool_that_cannot_grow_is_saturated() {
    under_each_limit(|limit| {
        let pool = (pool()
            .core_threads(0)
            .queue(SynchronousQueue::new())
            .build())
        .unwrap();
        let (events, gate) = (Events::of_pool(NAME), occupy(&pool));
        let (task, handle) = FutureTask::new(|| 7).split();
        let rejected = limit.during(|| pool.execute_task(task).unwrap_err());
        assert_eq!(rejected.reason(), RejectReason::Saturated);
        assert_warned(&events);

        pool.execute_task(rejected.into_task()).unwrap();
        assert_eq!(handle.join().unwrap(), 7);
        gate.open();
    });
}

#[test]
fn a_timer_and_a_virtual_thread_are_refused_without_a_thread() {
    under_each_limit(|limit| {
        let (scheduler, pool) = (scheduler(), fork_join());
        limit.during(|| {
            assert_blames_the_system(&scheduler.schedule(Duration::MAX, || ()).unwrap_err());
            assert_blames_the_system(&pool.spawn(async {}).unwrap_err());
        });
    });
}

#[test]
fn invoke_computes_on_the_caller_when_no_thread_can_be_had() {
    under_each_limit(|limit| {
        let (pool, events) = (fork_join(), Events::of_pool(NAME));
        let compute = || {
            let forks = iter::repeat_with(|| fork(|| managed_block(|| 1)));
            let forked: usize = values(forks.take(10).collect()).into_iter().sum();
            map_reduce(1..=100, |n| n, |a, b| a + b).unwrap() + forked
        };
        assert_eq!(limit.during(|| pool.invoke(compute)).unwrap(), 5060);
        assert_eq!(pool.stats().largest_pool_size, 0);
        assert_warned(&events);
    });
}
