//! `invoke_all` and `invoke_any`, which fit any bound.

use crate::support::*;
use executor_pool::{
    Failure, InvokeError, PoolHandle, RejectReason, RejectionPolicy, TaskError, WaitError,
    interrupt,
};
use executor_testkit::eventually;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

type Entrant = Box<dyn FnOnce() -> Result<u32, u32> + Send>;

/// Runs until it is interrupted. It is counted when it starts, and again when it stops.
fn endless(steps: &Counter) -> Entrant {
    let steps = steps.clone();
    Box::new(move || {
        steps.increment();
        interrupt::sleep(Duration::MAX).unwrap_err();
        steps.increment();
        Err(0)
    })
}

fn values<T>(results: Vec<Result<T, TaskError>>) -> Vec<T> {
    results.into_iter().map(Result::unwrap).collect()
}

fn squares() -> impl Iterator<Item = impl FnOnce() -> u32 + Send> {
    (0..50).map(|n| move || n * n)
}

fn last_succeeds() -> impl Iterator<Item = impl FnOnce() -> Result<u32, u32> + Send> {
    (0..50).map(|n| move || if n == 49 { Ok(n) } else { Err(n) })
}

fn on_tiny_pools(kind: Kind, test: fn(&PoolHandle)) {
    use RejectionPolicy::{Abort, Block, BlockFor, CallerRuns};
    for policy in [Abort, Block, BlockFor(Duration::ZERO), CallerRuns] {
        for threads in [1, 2] {
            let pool = kind
                .builder(1)
                .threads(threads)
                .rejection_policy(policy.clone());
            let pool = pool.build().unwrap();
            test(&pool.handle());
        }
    }
}

#[test]
fn invoke_all_fits_a_tiny_pool() {
    on_every_queue(|kind| {
        on_tiny_pools(kind, |pool| {
            let expected = Vec::from_iter(squares().map(|square| square()));
            assert_eq!(values(pool.invoke_all(squares()).unwrap()), expected);
            assert_eq!(
                values(pool.invoke_all_timeout(squares(), PATIENCE).unwrap()),
                expected
            );
        });
    });
}

#[test]
fn invoke_any_fits_a_tiny_pool() {
    on_every_queue(|kind| {
        on_tiny_pools(kind, |pool| {
            assert_eq!(pool.invoke_any(last_succeeds()).unwrap(), 49);
            assert_eq!(
                pool.invoke_any_timeout(last_succeeds(), PATIENCE).unwrap(),
                49
            );
        });
    });
}

#[test]
fn the_only_worker_can_invoke_a_batch_on_its_own_pool() {
    on_storing_queues(|kind| {
        for capacity in [1, 100] {
            let pool = kind.builder(capacity).threads(1).build().unwrap();
            let answers = on_worker(&pool, |pool| {
                let all = values(pool.invoke_all(squares()).unwrap());
                (all.len(), pool.invoke_any(last_succeeds()).unwrap())
            });
            assert_eq!(answers, (50, 49));
        }
    });
}

#[test]
fn a_workers_timed_batch_keeps_its_time_instead_of_helping() {
    let (all, any) = on_worker(&fixed(1), |pool| {
        let all = pool.invoke_all_timeout(squares(), BRIEFLY).unwrap();
        (all, pool.invoke_any_timeout(last_succeeds(), BRIEFLY))
    });
    assert!(all.len() == 50 && all.iter().all(|it| matches!(it, Err(TaskError::Cancelled))));
    assert!(matches!(any, Err(InvokeError::Wait(WaitError::TimedOut))));
}

#[test]
fn in_strict_order_a_workers_batch_fails_instead_of_hanging() {
    for capacity in [1, 100] {
        let pool = builder()
            .threads(1)
            .queue_capacity(capacity)
            .strict_order(true);
        on_worker(&pool.build().unwrap(), |pool| {
            let would_deadlock = |it: &_| matches!(it, Err(TaskError::WouldDeadlock));
            match pool.invoke_all(squares()) {
                Ok(results) => assert!(results.iter().all(would_deadlock)),
                refused => assert_eq!(reason(refused), RejectReason::WouldDeadlock),
            }
            pool.purge();
            assert!(pool.invoke_any(last_succeeds()).is_err());
        });
    }
}

#[test]
fn invoke_all_lends_to_its_tasks_and_keeps_each_panic_in_its_place() {
    let (pool, mut numbers) = (fixed(2), [1, 2, 0, 4]);
    let results = pool
        .invoke_all(numbers.iter_mut().map(|n| || *n = 8 / *n))
        .unwrap();
    assert!(matches!(
        results[..],
        [Ok(()), Ok(()), Err(TaskError::Panicked(_)), Ok(())]
    ));
    assert_eq!(numbers, [8, 4, 0, 2]);
}

#[test]
fn empty_batches_answer_at_once() {
    let (pool, none) = (fixed(1), Vec::<Entrant>::new);
    assert!(pool.invoke_all(none()).unwrap().is_empty());
    assert!(pool.invoke_all_timeout(none(), MINUTE).unwrap().is_empty());
    assert!(matches!(pool.invoke_any(none()), Err(InvokeError::Empty)));
    assert!(matches!(
        pool.invoke_any_timeout(none(), MINUTE),
        Err(InvokeError::Empty)
    ));
}

#[test]
fn a_batch_with_nothing_outstanding_is_refused() {
    on_every_queue(|kind| {
        let (pool, gate) = saturated(kind.builder(1));
        for expected in [RejectReason::Saturated, RejectReason::Shutdown] {
            assert_eq!(reason(pool.invoke_all(squares())), expected);
            let any = pool.invoke_any(last_succeeds());
            assert!(matches!(any, Err(InvokeError::Rejected(it)) if it.reason() == expected));
            pool.shutdown();
        }
        assert_eq!(
            reason(pool.invoke_all_timeout(squares(), MINUTE)),
            RejectReason::Shutdown
        );
        gate.open();
    });
}

#[test]
fn a_refusal_stops_the_batch_and_the_task_that_escapes_has_lost_its_borrow() {
    let (pool, steps, runs) = (fixed(1), Counter::new(), Counter::new());
    let borrowing = |n| {
        if n == 1 {
            steps.await_at_least(1);
            pool.shutdown();
        }
        let (steps, runs) = (&steps, &runs);
        move || (runs.increment(), endless(steps)())
    };
    let escaped = pool
        .invoke_all((0..3).map(borrowing))
        .unwrap_err()
        .into_task();
    assert_eq!(steps.get(), 2);
    assert_eq!(
        (escaped.run(), runs.get()),
        (executor_pool::RunOutcome::Skipped, 1)
    );
}

#[test]
fn a_panic_in_the_iterator_waits_for_the_tasks_that_borrow() {
    let (pool, steps) = (fixed(1), Counter::new());
    let tasks = (0..).map(|n| {
        steps.await_at_least(n);
        assert_eq!(n, 0, "the iterator fails");
        || endless(&steps)()
    });
    assert!(catch_unwind(AssertUnwindSafe(|| pool.invoke_all(tasks))).is_err());
    assert_eq!(steps.get(), 2);
}

#[test]
fn a_batch_whose_tasks_are_drained_ends_with_them_cancelled() {
    let (pool, gate) = busy(builder());
    let [a, b] = [pool.handle(), pool.handle()];
    let all = Background::start(move || a.invoke_all(squares()));
    let any = Background::start(move || b.invoke_any(last_succeeds()));
    eventually("all are queued", || pool.stats().queued == 100);
    drop(pool.shutdown_now());
    assert!(
        all.join()
            .unwrap()
            .iter()
            .all(|it| matches!(it, Err(TaskError::Cancelled)))
    );
    assert!(matches!(any.join(), Err(InvokeError::AllFailed(all)) if all.len() == 50));
    gate.open();
}

#[test]
fn a_timeout_cancels_the_unfinished_and_keeps_the_finished() {
    let (pool, steps) = (fixed(1), Counter::new());
    let tasks = (0..3).map(|n| -> Entrant {
        match n {
            0 => Box::new(|| Ok(7)),
            _ => endless(&steps),
        }
    });
    let results = pool.invoke_all_timeout(tasks, 20 * BRIEFLY).unwrap();
    quiesce(&pool);
    assert!(matches!(
        results[1..],
        [Err(TaskError::Cancelled), Err(TaskError::Cancelled)]
    ));
    // On a loaded machine the time may be up before the worker gets past the first.
    assert!(steps.get() == 0 || matches!(results[0], Ok(Ok(7))));

    let any = pool.invoke_any_timeout([endless(&steps)], BRIEFLY);
    assert!(matches!(any, Err(InvokeError::Wait(WaitError::TimedOut))));
    quiesce(&pool);
}

#[test]
fn a_timed_batch_keeps_its_time_on_a_full_pool_whatever_the_policy() {
    for policy in [RejectionPolicy::Block, RejectionPolicy::CallerRuns] {
        let (pool, gate) = saturated(builder().queue_capacity(1).rejection_policy(policy));
        let (all, any) = executor_testkit::watchdog({
            let pool = pool.handle();
            move || {
                let all = pool.invoke_all_timeout(squares(), BRIEFLY).unwrap();
                (all, pool.invoke_any_timeout(last_succeeds(), BRIEFLY))
            }
        });
        assert!(all.len() == 50 && all.iter().all(Result::is_err));
        assert!(matches!(any, Err(InvokeError::Wait(WaitError::TimedOut))));
        gate.open();
    }
}

#[test]
fn endless_failures_do_not_keep_invoke_any_from_its_timeout() {
    executor_testkit::watchdog(|| {
        let attempts = std::iter::repeat(|| Err::<(), _>(()));
        let outcome = executor_pool::DirectExecutor.invoke_any_timeout(attempts, BRIEFLY);
        assert!(matches!(
            outcome,
            Err(InvokeError::Wait(executor_pool::WaitError::TimedOut))
        ));
    });
}

#[test]
fn the_first_success_interrupts_the_losers_from_a_thread_and_from_a_worker() {
    for is_on_worker in [false, true] {
        let (pool, steps) = (fixed(4), Counter::new());
        let theirs = steps.clone();
        let winner: Entrant = Box::new(move || {
            theirs.await_at_least(2);
            Ok(7)
        });
        let entrants = [endless(&steps), endless(&steps), winner];
        let answer = match is_on_worker {
            true => on_worker(&pool, |pool| pool.invoke_any(entrants)),
            false => pool.invoke_any(entrants),
        };
        quiesce(&pool);
        assert_eq!((answer.unwrap(), steps.get()), (7, 4));
    }
}

#[test]
fn when_all_fail_each_failure_is_in_its_place() {
    let entrants: [Entrant; 3] = [
        Box::new(|| Err(1)),
        Box::new(|| panic!()),
        Box::new(|| Err(3)),
    ];
    let error = fixed(3).invoke_any(entrants).unwrap_err();
    assert_mentions(&error, &["all 3 tasks failed", "1"]);
    let InvokeError::AllFailed(failures) = error else {
        panic!("{error:?}")
    };
    use Failure::{Returned, Task};
    assert!(matches!(
        failures[..],
        [Returned(1), Task(TaskError::Panicked(_)), Returned(3)]
    ));
}
