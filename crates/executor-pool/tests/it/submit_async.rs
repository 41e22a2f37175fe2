//! Awaiting room, results and termination.

use crate::support::*;
use executor_pool::{RejectReason, RejectionPolicy};
use executor_testkit::{Probe, block_on};
use std::task::Poll;
use tokio::runtime;

#[test]
fn many_tokio_tasks_share_a_tiny_pool() {
    on_every_queue(|kind| {
        for mut runtime in [
            runtime::Builder::new_current_thread(),
            runtime::Builder::new_multi_thread(),
        ] {
            let pool = kind.builder(1).threads(2).build().unwrap();
            let sum = runtime.worker_threads(2).build().unwrap().block_on(async {
                let mut tasks = tokio::task::JoinSet::new();
                for n in 0..200 {
                    let submission = pool.submit_async(move || n);
                    tasks.spawn(async { submission.await.unwrap().await.unwrap() });
                }
                let sum: u32 = tasks.join_all().await.into_iter().sum();
                pool.shutdown();
                pool.terminated().await;
                sum
            });
            assert_eq!((sum, pool.stats().rejected), ((0..200).sum(), 0));
            assert!(pool.is_terminated());
        }
    });
}

#[test]
fn tokio_tasks_that_are_aborted_while_they_wait_hold_up_nobody() {
    on_every_queue(|kind| {
        let ((pool, gate), runs) = (saturated(kind.builder(1)), Counter::new());
        let runtime = runtime::Builder::new_current_thread().build().unwrap();
        runtime.block_on(async {
            let spawn = |_| tokio::spawn(pool.submit_async(runs.task()));
            let tasks: Vec<_> = (0..20).map(spawn).collect();
            tokio::task::yield_now().await;
            tasks.iter().step_by(2).for_each(|task| task.abort());
            gate.open();
            for task in tasks.into_iter().skip(1).step_by(2) {
                task.await.unwrap().unwrap().await.unwrap();
            }
        });
        finish(&pool);
        assert_eq!(runs.get(), 10);
    });
}

#[test]
fn dropping_it_submits_nothing_and_frees_the_captures() {
    on_every_queue(|kind| {
        let ((pool, gate), drops) = (saturated(kind.builder(1)), Counter::new());
        let accepted = pool.task_count();
        let mut polled = pool.submit_async(drops.drop_token().captured());
        assert!(Probe::new().poll(&mut polled).is_pending());
        drop((polled, pool.submit_async(drops.drop_token().captured())));
        assert_eq!(drops.get(), 2);
        gate.open();
        finish(&pool);
        assert_eq!(pool.task_count(), accepted);
    });
}

#[test]
fn one_that_is_woken_and_then_dropped_passes_the_room_on() {
    on_every_queue(|kind| {
        let (pool, gate) = saturated(kind.builder(1));
        let mut waiting: Vec<_> = (0..3)
            .map(|_| (Probe::new(), pool.submit_async(|| ())))
            .collect();
        for (probe, submission) in &mut waiting {
            assert!(probe.poll(submission).is_pending());
        }
        gate.open();
        while !waiting.is_empty() {
            let woken = || {
                waiting
                    .iter()
                    .position(|(probe, _)| probe.wakes().get() > 0)
            };
            executor_testkit::eventually("one is woken", || woken().is_some());
            drop(waiting.remove(woken().unwrap()));
        }
    });
}

#[test]
fn only_the_latest_waker_is_woken() {
    let (pool, gate) = saturated(builder().queue_capacity(1));
    let (mut submission, stale, latest) = (pool.submit_async(|| 7), Probe::new(), Probe::new());
    assert!(stale.poll(&mut submission).is_pending());
    assert!(latest.poll(&mut submission).is_pending());
    gate.open();
    latest.wakes().await_at_least(1);
    assert_eq!(value(block_on(submission).unwrap()), 7);
    assert_eq!(stale.wakes().get(), 0);
}

#[test]
fn it_waits_whatever_the_policy_and_a_shutdown_refuses_it() {
    on_every_queue(|kind| {
        let (pool, gate) = saturated(
            kind.builder(1)
                .rejection_policy(RejectionPolicy::CallerRuns),
        );
        let (mut submission, probe) = (pool.submit_async(|| ()), Probe::new());
        assert!(probe.poll(&mut submission).is_pending());
        pool.shutdown();
        probe.wakes().await_at_least(1);
        assert_eq!(
            probe.poll(&mut submission).map(reason),
            Poll::Ready(RejectReason::Shutdown)
        );
        gate.open();
    });
}

#[test]
fn it_notices_a_higher_maximum() {
    on_every_queue(|kind| {
        let (pool, gate) = saturated(kind.builder(1));
        let submission = pool.submit_async(|| 7);
        let waiter = Background::blocked(|| block_on(submission));
        pool.set_max_threads(2).unwrap();
        assert_eq!(value(waiter.join().unwrap()), 7);
        gate.open();
    });
}
