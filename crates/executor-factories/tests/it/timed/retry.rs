//! Running a task again after it has failed.

use super::{SECOND, Timers};
use executor_factories::{
    CompletableFuture, ConfigError, DirectExecutor, RetryPolicy, StageError, interrupt,
    new_fixed_thread_pool, prelude::*,
};
use executor_testkit::{Counter, PATIENCE, watchdog};
use std::time::Duration;

const TICK: Duration = Duration::from_nanos(1);

fn steady() -> RetryPolicy<String> {
    RetryPolicy::new()
        .jitter(0.0)
        .backoff(SECOND, 5 * SECOND)
        .attempts(10)
}

/// Retries a task that fails with the number of its attempt until the attempt `succeeds_at`.
fn start(
    policy: &RetryPolicy<String>,
    timers: &Timers,
    succeeds_at: usize,
) -> (CompletableFuture<usize>, Counter) {
    let runs = Counter::new();
    let counted = runs.clone();
    let future = policy.run(&timers.handle, &DirectExecutor, move || {
        counted.increment();
        Some(counted.get())
            .filter(|n| *n == succeeds_at)
            .ok_or(counted.get().to_string())
    });
    (future, runs)
}

#[track_caller]
fn error_of<T: 'static>(future: CompletableFuture<T>) -> String {
    assert!(future.is_done());
    match future.join().err().unwrap() {
        StageError::Failed(error) => error.to_string(),
        other => format!("{other:?}"),
    }
}

#[test]
fn the_delays_double_up_to_the_cap() {
    let timers = Timers::new();
    let (future, runs) = start(&steady().deadline(60 * SECOND), &timers, 6);
    for (before, seconds) in (1..).zip([1, 2, 4, 5, 5]) {
        timers.advance(seconds * SECOND - TICK);
        assert_eq!(runs.get(), before);
        timers.advance(TICK);
        assert_eq!(runs.get(), before + 1);
    }
    assert_eq!((future.join().unwrap(), timers.pending()), (6, 0));
}

#[test]
fn jitter_spreads_the_delays_over_its_fraction() {
    let timers = Timers::new();
    let retries = [(); 200].map(|()| start(&steady().jitter(0.5), &timers, 2).0);
    let done = || retries.iter().filter(|it| it.is_done()).count();
    timers.advance(SECOND / 2 - TICK);
    assert_eq!(done(), 0);
    timers.advance(SECOND / 4);
    assert!((1..200).contains(&done()));
    timers.advance(SECOND / 4 + TICK);
    assert_eq!(done(), 200);
}

#[test]
fn it_holds_the_last_error_when_the_attempts_are_used_up_or_the_error_is_final() {
    for policy in [
        steady().attempts(3),
        steady().retry_if(|error| error != "3"),
    ] {
        let timers = Timers::new();
        let (future, runs) = start(&policy, &timers, 0);
        (0..5).for_each(|_| timers.advance(5 * SECOND));
        assert_eq!((error_of(future).as_str(), runs.get()), ("3", 3));
    }
}

#[test]
fn a_delay_that_would_reach_the_deadline_is_not_begun() {
    let timers = Timers::new();
    let (future, _) = start(&steady().deadline(2 * SECOND), &timers, 0);
    timers.advance(SECOND);
    assert_eq!((error_of(future).as_str(), timers.pending()), ("2", 0));
}

#[test]
fn the_deadline_and_a_cancel_interrupt_the_attempt_and_start_no_other() {
    for (failures, is_cancelled, error) in [
        (0, false, "TimedOut"),
        (1, false, "first"),
        (1, true, "Cancelled"),
    ] {
        let (timers, pool, runs) = (
            Timers::new(),
            new_fixed_thread_pool(1).unwrap(),
            Counter::new(),
        );
        let (counted, policy) = (runs.clone(), steady().backoff(Duration::ZERO, SECOND));
        let future = policy
            .deadline(SECOND)
            .run(&timers.handle, &pool.handle(), move || {
                counted.increment();
                match counted.get() > failures {
                    true => interrupt::sleep(Duration::MAX).map_err(|it| it.to_string()),
                    false => Err("first".into()),
                }
            });
        runs.await_at_least(failures + 1);
        assert!(!is_cancelled || future.cancel());
        timers.advance(SECOND);
        watchdog(move || pool.close());
        assert_eq!(error_of(future), error);
        assert_eq!((runs.get(), timers.pending()), (failures + 1, 0));
    }
}

#[test]
fn a_cancel_between_attempts_frees_the_timers_and_the_task() {
    let (timers, drops) = (Timers::new(), Counter::new());
    let token = drops.drop_token();
    let task = move || Err::<(), _>(format!("{:p}", &token));
    let future = steady()
        .deadline(60 * SECOND)
        .run(&timers.handle, &DirectExecutor, task);
    assert_eq!(timers.pending(), 2);
    assert!(future.then_run(|| ()).cancel_and_interrupt());
    assert_eq!((timers.pending(), drops.get()), (0, 1));
}

#[test]
fn a_shutdown_of_the_scheduler_completes_it_with_the_last_error() {
    let timers = Timers::new();
    let (refused, _) = start(&steady(), &timers, 0);
    timers.owner.shutdown();
    timers.clock.advance(SECOND);
    refused.wait_timeout(PATIENCE).unwrap();
    assert_eq!(error_of(refused), "2");
    let (unstarted, _) = start(&steady().deadline(SECOND), &timers, 0);
    assert_eq!(error_of(unstarted), "Rejected(Shutdown)");

    let timers = Timers::new();
    let (dropped, _) = start(&steady(), &timers, 0);
    timers.owner.shutdown_now();
    assert_eq!(error_of(dropped), "1");
}

#[test]
fn a_panic_is_not_retried() {
    let timers = Timers::new();
    let task = || -> Result<(), String> { std::panic::resume_unwind(Box::new("out of tea")) };
    let outcome = steady().run(&timers.handle, &DirectExecutor, task).join();
    assert!(matches!(outcome, Err(StageError::Panicked(_))) && timers.pending() == 0);
}

#[test]
fn a_setting_out_of_range_runs_nothing_and_any_duration_is_valid() {
    let timers = Timers::new();
    for policy in [
        steady().attempts(0),
        steady().jitter(1.5),
        steady().multiplier(f64::NAN),
    ] {
        let (future, runs) = start(&policy, &timers, 1);
        assert!(
            future
                .join()
                .unwrap_err()
                .downcast_ref::<ConfigError>()
                .is_some()
        );
        assert_eq!(runs.get(), 0);
    }
    let huge = steady()
        .backoff(SECOND, Duration::MAX)
        .multiplier(f64::INFINITY);
    let (future, runs) = start(&huge.jitter(0.1), &timers, 0);
    (0..3).for_each(|_| timers.advance(1000 * SECOND));
    assert!(runs.get() == 2 && future.cancel());
}

#[test]
fn the_only_worker_can_join_a_retry_on_its_own_pool() {
    let (timers, pool) = (Timers::new(), new_fixed_thread_pool(1).unwrap());
    let (timer, handle, mut results) = (
        timers.handle.clone(),
        pool.handle(),
        vec![Ok(7), Err(String::new())],
    );
    let joiner = pool.submit(move || {
        steady()
            .run(&timer, &handle, move || results.pop().unwrap())
            .join()
    });
    executor_testkit::eventually("the first attempt has failed", || timers.pending() == 1);
    timers.advance(SECOND);
    assert_eq!(watchdog(|| joiner.unwrap().join()).unwrap().unwrap(), 7);
}

#[test]
fn a_refused_attempt_leaves_the_last_error_if_there_is_one() {
    let (timers, pool) = (Timers::new(), new_fixed_thread_pool(1).unwrap());
    let run = || steady().run(&timers.handle, &pool.handle(), || Err::<(), _>("no".into()));
    let between = run();
    pool.close();
    timers.advance(SECOND);
    assert_eq!([between, run()].map(error_of), ["no", "Rejected(Shutdown)"]);
}
