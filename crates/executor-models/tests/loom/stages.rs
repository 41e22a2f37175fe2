//! Stages on a real pool and a real scheduler.

use executor_completable::{CompletableFuture, StageError};
use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Model, stop_exploring};
use executor_pool::{ThreadPoolExecutor, prelude::*};
use executor_scheduled::{ManualClock, ScheduledThreadPoolExecutor};
use std::time::Duration;

/// Whichever wins, the timer is gone afterwards.
///
/// Catches: `RawFuture::set_timer` keeping the timer of a stage that has just ended.
#[test]
fn a_completion_against_a_timeout_being_set_and_firing() {
    for delay in [Duration::ZERO, Duration::from_secs(3600)] {
        Model::preemptions(1, 2).check(move || {
            let builder = ScheduledThreadPoolExecutor::builder().threads(1);
            let timer = builder.clock(ManualClock::new()).build().unwrap();
            let (completer, stage) = CompletableFuture::pending();
            let completing = spawn(|| completer.complete(1));
            let outcome = stage.or_timeout(&timer, delay).join();
            completing.join().unwrap();
            stop_exploring();
            match outcome {
                Ok(value) => assert_eq!(value, 1),
                Err(error) => assert!(delay.is_zero() && matches!(error, StageError::TimedOut)),
            }
            assert_eq!(timer.stats().queued, 0);
        });
    }
}

/// The pool's only worker joins a stage whose task is being queued behind it. No timed wait runs
/// out here, so only the queueing can wake it.
///
/// Catches: the joiner not listening for the task, or not hearing of the chain's new source.
#[test]
fn a_joining_worker_against_the_task_that_it_needs() {
    Model::preemptions(2, 2).check(|| {
        let pool = ThreadPoolExecutor::builder().threads(1).build().unwrap();
        let (completer, source) = CompletableFuture::<u32>::pending();
        let stage = source.then_apply_async(&pool.handle(), |n| n + 1);
        let joiner = pool.submit(|| stage.join().unwrap()).unwrap();
        completer.complete(1);
        assert_eq!(joiner.join().unwrap(), 2);
        stop_exploring();
    });
}
