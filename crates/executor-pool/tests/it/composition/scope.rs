//! Scopes: waiting, bounds, cancelling and deadlines.

use super::{on_tight_executors, pool, sleep_for_ever, strict_pool};
use crate::support::*;
use executor_pool::{RejectReason, RejectionPolicy, Scope, TaskError, interrupt};
use executor_testkit::{Recorder, eventually, watchdog};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::time::Duration;

#[test]
fn more_borrowing_tasks_than_the_executor_holds_all_run() {
    on_tight_executors(|executor| {
        let mut squares = [0; 200];
        executor.scope(|scope| {
            for (n, square) in squares.iter_mut().enumerate() {
                scope.submit(move || *square = n * n).unwrap();
            }
        });
        assert!(
            squares
                .iter()
                .enumerate()
                .all(|(n, square)| *square == n * n)
        );
    });
}

fn visit<'scope>(scope: &'scope Scope<'scope, '_>, depth: u32, leaves: &'scope Counter) {
    if depth == 0 {
        return leaves.increment();
    }
    for _ in 0..2 {
        scope
            .submit(move || visit(scope, depth - 1, leaves))
            .unwrap();
    }
}

#[test]
fn tasks_that_submit_to_their_full_executor_all_run() {
    on_tight_executors(|executor| {
        let leaves = Counter::new();
        executor.scope(|scope| visit(scope, 8, &leaves));
        assert_eq!(leaves.get(), 256);
    });
}

#[test]
fn a_wide_tree_of_tasks_nests_no_deeper_than_the_tree() {
    watchdog(|| {
        let builder = builder().threads(1).queue_capacity(1024);
        let (pool, leaves) = (
            builder.stack_size(512 << 10).build().unwrap(),
            Counter::new(),
        );
        pool.scope(|scope| visit(scope, 14, &leaves));
        assert_eq!(leaves.get(), 1 << 14);
    });
}

#[test]
fn a_full_executor_is_an_error_only_with_no_task_outstanding() {
    let (pool, gate) = saturated(builder().queue_capacity(1));
    let refusal = pool.scope(|scope| reason(scope.submit(|| ())));
    assert_eq!(refusal, RejectReason::Saturated);
    gate.open();
}

#[test]
fn a_submitter_finds_room_that_no_ending_announces() {
    watchdog(|| {
        let (pool, gate) = (pool(1, 1), Gate::new());
        pool.scope(|scope| {
            scope.submit(gate.task()).unwrap();
            scope.submit(gate.task()).unwrap();
            let handle = pool.handle();
            let widener = Background::start(move || {
                eventually("a refusal", || handle.stats().rejected > 0);
                handle.set_queue_capacity(2).unwrap();
            });
            scope.submit(|| ()).unwrap();
            gate.open();
            widener.join();
        });
    });
}

#[test]
fn an_interrupt_ends_a_wait_for_room_but_not_the_exit() {
    let (gate, refused) = (Gate::new(), Counter::new());
    let (held, on_refusal) = (gate.clone(), refused.task());
    let pool = Arc::new(pool(1, 1));
    let executor = Arc::clone(&pool);
    let owner = Background::start(move || {
        let mut has_run = false;
        executor.scope(|scope| {
            scope.submit(held.task()).unwrap();
            held.await_arrivals(1);
            scope.submit(|| has_run = true).unwrap();
            assert_eq!(reason(scope.submit(|| ())), RejectReason::Interrupted);
            on_refusal();
        });
        has_run
    });
    eventually("the pool is full", || pool.stats().rejected > 0);
    owner.interrupt();
    refused.await_at_least(1);
    assert!(!owner.is_finished());
    gate.open();
    assert!(!owner.join(), "the queued task is cancelled");
}

#[test]
fn the_only_worker_runs_its_own_scope() {
    let total = on_worker(&pool(1, 2), |pool| {
        let mut numbers = [0; 20];
        pool.scope(|scope| {
            for number in &mut numbers {
                scope.submit(|| *number = 1).unwrap();
            }
        });
        numbers.iter().sum::<i32>()
    });
    assert_eq!(total, 20);
}

#[test]
fn a_worker_at_the_exit_runs_a_task_that_is_submitted_later() {
    on_worker(&fixed(2), |pool| {
        let (started, child) = (Gate::new(), Counter::new());
        pool.scope(|scope| {
            let parent = || {
                started.pass();
                scope.submit(child.task()).unwrap();
                child.await_at_least(1);
            };
            scope.submit(parent).unwrap();
            started.await_arrivals(1);
            started.open();
        });
        assert_eq!(child.get(), 1);
    });
}

#[test]
fn in_strict_order_a_join_fails_and_an_unjoined_task_is_a_panic() {
    on_worker(&strict_pool(), |pool| {
        let joined = pool.scope(|scope| scope.submit(|| ()).unwrap().join());
        assert!(matches!(joined, Err(TaskError::WouldDeadlock)));
        let left = catch_unwind(|| pool.scope(|scope| drop(scope.submit(|| ()))));
        assert_mentions(
            left.unwrap_err().downcast::<String>().unwrap(),
            &["strict order"],
        );
    });
}

#[test]
fn cancelling_a_queued_task_wakes_the_join_and_the_exit() {
    for joins in [true, false] {
        let (pool, gate) = busy(builder());
        let (executor, (send, canceller)) = (pool.handle(), mpsc::channel());
        let owner = Background::blocked(move || {
            executor.scope(|scope| {
                let task = scope.submit(|| ()).unwrap();
                send.send(task.canceller()).unwrap();
                assert!(!joins || matches!(task.join(), Err(TaskError::Cancelled)));
            });
        });
        assert!(canceller.recv().unwrap().cancel());
        owner.join();
        gate.open();
    }
}

#[test]
fn a_discarded_task_does_not_hold_up_the_exit() {
    let builder = builder().queue_capacity(1);
    let (pool, gate) = saturated(builder.rejection_policy(RejectionPolicy::Discard));
    assert!(pool.scope(|scope| scope.submit(|| ()).unwrap().is_cancelled()));
    gate.open();
}

#[test]
fn a_scope_that_races_a_shutdown_drops_every_capture_once() {
    watchdog(|| {
        for round in 0..200 {
            let (pool, drops) = (pool(2, 2), Counter::new());
            let (handle, progress) = (pool.handle(), drops.clone());
            let stopper = Background::start(move || {
                progress.await_at_least(round % 10);
                handle.shutdown_now()
            });
            pool.scope(|scope| {
                (0..20).for_each(|_| _ = scope.submit(drops.drop_token().captured()))
            });
            assert_eq!(drops.get(), 20);
            stopper.join();
        }
    });
}

#[test]
fn the_destructor_of_a_cancelled_task_may_submit_to_the_scope() {
    struct Resubmit<'scope, 'env>(&'scope Scope<'scope, 'env>, &'scope Counter);

    impl Drop for Resubmit<'_, '_> {
        fn drop(&mut self) {
            self.0.submit(self.1.task()).unwrap();
        }
    }

    watchdog(|| {
        let ((pool, gate), runs) = (busy(builder()), Counter::new());
        pool.scope(|scope| {
            let capture = Resubmit(scope, &runs);
            assert!(scope.submit(move || drop(capture)).unwrap().cancel());
            gate.open();
        });
        assert_eq!(runs.get(), 1);
    });
}

#[test]
fn cancel_all_reaches_running_queued_and_later_tasks() {
    watchdog(|| {
        let (started, runs) = (Counter::new(), Counter::new());
        fixed(1).scope(|scope| {
            scope.submit(|| sleep_for_ever(&started)).unwrap();
            scope.submit(runs.task()).unwrap();
            started.await_at_least(1);
            assert!(!scope.is_cancelled());
            scope.cancel_all();
            assert!(scope.is_cancelled() && scope.submit(runs.task()).unwrap().is_cancelled());
        });
        assert_eq!(runs.get(), 0);
    });
}

#[test]
fn a_panic_that_nobody_joins_goes_to_the_hook() {
    let recorder = Recorder::new();
    let pool = builder().hooks(recorder.clone()).build().unwrap();
    pool.scope(|scope| {
        scope.submit(|| panic!("unseen")).unwrap();
        let seen = scope.submit(|| panic!("seen")).unwrap().join();
        assert!(matches!(seen, Err(TaskError::Panicked(_))));
    });
    assert_eq!(recorder.panics(), ["unseen"]);
}

#[test]
fn a_panic_of_the_body_interrupts_the_tasks_and_waits_for_them() {
    watchdog(|| {
        let (pool, started, mut slept) = (fixed(1), Counter::new(), Ok(()));
        let unwound = catch_unwind(AssertUnwindSafe(|| {
            pool.scope(|scope| {
                scope.submit(|| slept = sleep_for_ever(&started)).unwrap();
                started.await_at_least(1);
                panic!("the body");
            })
        }));
        assert!(unwound.is_err() && slept.is_err());
    });
}

#[test]
fn the_deadline_ends_a_join_a_wait_a_submit_and_the_exit() {
    let waits: [for<'scope> fn(&'scope Scope<'scope, '_>); 4] = [
        |scope| assert!(scope.submit(|| ()).unwrap().join().is_err()),
        |scope| scope.submit(|| ()).unwrap().wait().unwrap(),
        |scope| while !scope.submit(|| ()).unwrap().is_cancelled() {},
        |scope| drop(scope.submit(|| ()).unwrap()),
    ];
    for wait in waits {
        watchdog(move || {
            let builder = builder().threads(1).queue_capacity(2);
            let pool = builder
                .rejection_policy(RejectionPolicy::Block)
                .build()
                .unwrap();
            pool.scope_timeout(BRIEFLY, |scope| {
                scope.submit(|| interrupt::sleep(Duration::MAX)).unwrap();
                wait(scope);
            });
        });
    }
}

#[test]
fn the_longest_timeout_is_never_and_the_shortest_is_at_once() {
    let pool = fixed(1);
    let answer = |timeout| pool.scope_timeout(timeout, |s| s.submit(|| 42).unwrap().join().ok());
    assert_eq!(answer(Duration::MAX), Some(42));
    assert_eq!(answer(Duration::MAX / 2), Some(42));
    assert_eq!(answer(Duration::ZERO), None);
}
