//! `try_scope`.

use super::{on_tight_executors, sleep_for_ever, strict_pool};
use crate::support::*;
use executor_pool::{RunOutcome, ScopeError, TaskError, interrupt};
use executor_testkit::{Call, Recorder, watchdog};
use std::time::Duration;

type Outcome<T = ()> = Result<T, ScopeError<&'static str>>;

#[test]
fn without_a_failure_the_body_has_every_value() {
    on_tight_executors(|executor| {
        let total: Outcome<u32> = executor.try_scope(|scope| {
            let tasks = (1..=100).map(|n| scope.submit(move || Ok(n)));
            let tasks = tasks.collect::<Result<Vec<_>, _>>()?;
            tasks.into_iter().map(|task| Ok(task.join()?)).sum()
        });
        assert_eq!(total.unwrap(), 5050);
    });
}

#[test]
fn the_first_error_interrupts_the_others_and_is_the_one_returned() {
    watchdog(|| {
        let started = Counter::new();
        let outcome: Outcome = fixed(2).try_scope(|scope| {
            let slow = scope.submit(|| sleep_for_ever(&started).map_err(|_| "an effect"))?;
            started.await_at_least(1);
            scope.submit(|| Err::<(), _>("the cause"))?;
            Ok(slow.join()?)
        });
        assert!(matches!(outcome, Err(ScopeError::Failed("the cause"))));
    });
}

#[test]
fn an_error_of_the_body_cancels_queued_tasks_without_waiting_for_a_worker() {
    watchdog(|| {
        let (pool, gate) = busy(builder());
        let outcome: Outcome = pool.try_scope(|scope| {
            scope.submit(|| Ok(()))?;
            Err(ScopeError::Failed("the body"))
        });
        assert!(matches!(outcome, Err(ScopeError::Failed("the body"))));
        gate.open();
    });
}

#[test]
fn a_panic_is_returned_and_counted_but_not_reported() {
    let recorder = Recorder::new();
    let pool = builder().hooks(recorder.clone()).build().unwrap();
    let outcome: Outcome =
        pool.try_scope(|scope| Ok(scope.submit::<()>(|| panic!("boom")).map(drop)?));
    assert_mentions(outcome.unwrap_err(), &["panicked: boom"]);
    finish(&pool);
    assert_eq!(
        recorder.count(&Call::After(String::new(), RunOutcome::Panicked)),
        1
    );
    assert_eq!((pool.stats().panicked, recorder.panics().len()), (1, 0));
}

#[test]
fn a_task_that_the_executor_drops_fails_the_scope_but_one_that_is_cancelled_does_not() {
    let (pool, gate) = busy(builder());
    let cancelled: Outcome<bool> = pool.try_scope(|scope| Ok(scope.submit(|| Ok(()))?.cancel()));
    assert!(cancelled.unwrap());
    let dropped: Outcome = pool.try_scope(|scope| {
        scope.submit(|| Ok(()))?;
        drop(pool.shutdown_now());
        Ok(())
    });
    assert!(matches!(
        dropped,
        Err(ScopeError::Task(TaskError::Cancelled))
    ));
    let refused: Outcome = pool.try_scope(|scope| Ok(scope.submit(|| Ok(()))?.join()?));
    assert!(matches!(refused, Err(ScopeError::Rejected(_))));
    gate.open();
}

#[test]
fn cancelling_the_rest_by_hand_is_no_failure() {
    watchdog(|| {
        let started = Counter::new();
        let outcome: Outcome<u32> = fixed(1).try_scope(|scope| {
            scope.submit(|| sleep_for_ever(&started).map_err(|_| "interrupted"))?;
            started.await_at_least(1);
            scope.cancel_all();
            Ok(42)
        });
        assert_eq!(outcome.unwrap(), 42);
    });
}

#[test]
fn an_error_that_a_cancel_causes_is_ignored_before_the_cancel_has_reached_its_task() {
    watchdog(|| {
        let (pool, gate) = (fixed(1), Gate::new());
        let outcome: Outcome = pool.try_scope(|scope| {
            scope.submit(|| Err::<(), _>((gate.pass(), "an effect").1))?;
            gate.await_arrivals(1);
            // The newer task is cancelled first, and this holds the canceller up.
            let (gate, pool) = (gate.clone(), pool.handle());
            let capture = OnDrop::new(move || {
                gate.open();
                pool.await_quiescence(PATIENCE).unwrap();
            });
            scope.as_scope().submit(capture.captured())?;
            scope.cancel_all();
            Ok(())
        });
        outcome.unwrap();
    });
}

#[test]
fn the_deadline_is_the_failure_and_not_what_it_causes() {
    for joins in [true, false] {
        let outcome: Outcome = watchdog(move || {
            fixed(1).try_scope_timeout(BRIEFLY, |scope| {
                let task = scope.submit(|| interrupt::sleep(Duration::MAX).map_err(|_| "woken"))?;
                if joins {
                    task.join()?;
                }
                Ok(())
            })
        });
        assert!(matches!(outcome, Err(ScopeError::TimedOut)));
    }
}

#[test]
fn in_strict_order_an_unjoined_task_is_an_error() {
    let outcome: Outcome = on_worker(&strict_pool(), |pool| {
        pool.try_scope(|scope| Ok(scope.submit(|| Ok(())).map(drop)?))
    });
    assert!(matches!(
        outcome,
        Err(ScopeError::Task(TaskError::WouldDeadlock))
    ));
}
