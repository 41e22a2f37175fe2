//! What a full pool does with one more task.

use crate::support::*;
use executor_pool::RejectionPolicy::{Abort, Block, BlockFor, CallerRuns, Discard, DiscardOldest};
use executor_pool::{FutureTask, RejectReason, Rejected, RejectionPolicy, Task, TaskError};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;
use std::time::Instant;

fn every_policy() -> [RejectionPolicy; 7] {
    let custom = RejectionPolicy::custom(|_, _| panic!("the handler was asked"));
    [
        Abort,
        CallerRuns,
        Discard,
        DiscardOldest,
        Block,
        BlockFor(MINUTE),
        custom,
    ]
}

#[test]
fn abort_hands_the_task_back_whole() {
    on_every_queue(|kind| {
        let (pool, gate) = saturated(kind.builder(1));
        let (task, handle) = FutureTask::new(|| 7).split();
        let rejected = pool
            .execute_task(task.with_name("mine").with_priority(3))
            .unwrap_err();
        assert_eq!(rejected.reason(), RejectReason::Saturated);
        let task = rejected.into_task();
        assert_eq!(
            (task.name(), task.priority(), handle.is_done()),
            (Some("mine"), 3, false)
        );
        task.run();
        assert_eq!(value(handle), 7);
        gate.open();
    });
}

#[test]
fn caller_runs_on_the_submitters_thread_and_contains_a_panic() {
    on_every_queue(|kind| {
        let (pool, gate) = saturated(kind.builder(1).rejection_policy(CallerRuns));
        let ran_on = value(pool.submit(|| thread::current().id()).unwrap());
        assert_eq!(ran_on, thread::current().id());
        let panicked = outcome(pool.submit(|| panic!()).unwrap());
        assert!(matches!(panicked, Err(TaskError::Panicked(_))));
        let stats = pool.stats();
        assert_eq!((stats.rejected, stats.panicked, stats.completed), (2, 1, 0));
        gate.open();
    });
}

#[test]
fn discard_drops_the_newest_and_discard_oldest_the_oldest() {
    on_storing_queues(|kind| {
        for (policy, survivors) in [(Discard, [0, 1]), (DiscardOldest, [3, 4])] {
            let ((pool, gate), log) = (busy(kind.builder(2).rejection_policy(policy)), Log::new());
            (0..5).for_each(|n| pool.execute(log.task(n)).unwrap());
            gate.open();
            quiesce(&pool);
            assert_eq!(
                (log.entries(), pool.stats().rejected),
                (survivors.to_vec(), 3)
            );
        }
    });
}

#[test]
fn block_waits_for_room_and_is_not_a_rejection() {
    on_every_queue(|kind| {
        for policy in [Block, BlockFor(60 * MINUTE)] {
            let (pool, gate) = saturated(kind.builder(1).rejection_policy(policy));
            let submitters = [0, 1, 2].map(|n| {
                let pool = pool.handle();
                Background::blocked(move || pool.submit(move || n).unwrap())
            });
            gate.open();
            assert_eq!(submitters.map(Background::join).map(value), [0, 1, 2]);
            assert_eq!(pool.stats().rejected, 0);
        }
    });
}

#[test]
fn block_keeps_the_bound_under_many_submitters() {
    on_every_queue(|kind| {
        let pool = kind
            .builder(3)
            .threads(2)
            .rejection_policy(Block)
            .build()
            .unwrap();
        let runs = Counter::new();
        let submit = || {
            pool.execute(runs.task()).unwrap();
            assert!(pool.stats().queued <= 3);
        };
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..500).for_each(|_| submit()));
            }
        });
        finish(&pool);
        assert_eq!((runs.get(), pool.largest_pool_size()), (2000, 2));
    });
}

#[test]
fn a_blocked_submitter_takes_the_room_that_a_purge_or_a_removal_makes() {
    on_storing_queues(|kind| {
        let (pool, gate) = busy(kind.builder(1).rejection_policy(Block));
        let block = || {
            let pool = pool.handle();
            Background::blocked(move || submit_named(&pool, "late"))
        };
        submit_named(&pool, "cancelled").cancel();
        let submitter = block();
        assert_eq!(pool.purge(), 1);
        submitter.join();
        let submitter = block();
        assert_eq!(pool.remove_if(|_| true).len(), 1);
        submitter.join();
        gate.open();
    });
}

#[test]
fn block_for_gives_the_task_back_after_its_time() {
    on_every_queue(|kind| {
        let (pool, gate) = saturated(kind.builder(1).rejection_policy(BlockFor(BRIEFLY)));
        let start = Instant::now();
        let rejected = pool
            .execute_task(Task::new(|| ()).with_name("mine"))
            .unwrap_err();
        assert!(start.elapsed() >= BRIEFLY);
        assert_eq!(
            (rejected.reason(), pool.stats().rejected),
            (RejectReason::Saturated, 1)
        );
        assert_eq!(rejected.into_task().name(), Some("mine"));
        gate.open();
    });
}

#[test]
fn a_worker_of_another_pool_blocks_like_any_submitter() {
    let (pool, gate) = saturated(
        builder()
            .queue_capacity(1)
            .rejection_policy(BlockFor(BRIEFLY)),
    );
    let handle = pool.handle();
    let answer = on_worker(&fixed(1), move |_| handle.execute(|| ()));
    assert_eq!(reason(answer), RejectReason::Saturated);
    gate.open();
}

#[test]
fn a_handler_gets_the_task_and_the_pool_and_its_answer_is_the_submitters() {
    let policy = RejectionPolicy::custom(|task, pool| match task.name() {
        Some("vital") => {
            pool.set_queue_capacity(pool.queue_capacity() + 1).unwrap();
            pool.try_execute_task(task)
        }
        _ => Err(Rejected::new(task, RejectReason::Interrupted)),
    });
    let (pool, gate) = saturated(builder().queue_capacity(1).rejection_policy(policy));
    let vital = submit_named(&pool, "vital");
    assert_eq!(reason(pool.execute(|| ())), RejectReason::Interrupted);
    assert_eq!(pool.stats().rejected, 2);
    gate.open();
    value(vital);
}

#[test]
fn a_handlers_panic_reaches_the_submitter_and_cancels_the_task() {
    let policy = RejectionPolicy::custom(|_, _| panic!("no room"));
    let (pool, gate) = saturated(builder().queue_capacity(1).rejection_policy(policy));
    let (task, handle) = FutureTask::new(|| ()).split();
    assert!(catch_unwind(AssertUnwindSafe(|| pool.execute_task(task))).is_err());
    assert_cancelled(handle);
    gate.open();
    finish(&pool);
    assert_eq!(pool.completed_task_count(), 2);
}

#[test]
fn the_try_calls_neither_wait_nor_apply_the_policy() {
    on_every_queue(|kind| {
        for policy in every_policy() {
            let (pool, gate) = saturated(kind.builder(1).rejection_policy(policy));
            assert_eq!(reason(pool.try_submit(|| ())), RejectReason::Saturated);
            assert_eq!(reason(pool.try_execute(|| ())), RejectReason::Saturated);
            gate.open();
        }
    });
    assert_eq!(value(fixed(1).try_submit(|| 7).unwrap()), 7);
}

#[test]
fn after_a_shutdown_every_policy_refuses_and_the_backlog_still_runs() {
    on_every_queue(|kind| {
        for policy in every_policy() {
            let (pool, gate) = saturated(kind.builder(1).rejection_policy(policy));
            pool.shutdown();
            assert_eq!(reason(pool.execute(|| ())), RejectReason::Shutdown);
            assert_eq!(reason(pool.try_execute(|| ())), RejectReason::Shutdown);
            gate.open();
            finish(&pool);
            assert_eq!(
                pool.completed_task_count(),
                1 + pool.queue_capacity() as u64
            );
        }
    });
}
