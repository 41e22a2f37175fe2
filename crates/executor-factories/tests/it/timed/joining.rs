//! An only worker joins what it alone can run, once a timer is due.

use super::{SECOND, Timers};
use executor_factories::{
    CompletableFuture, DelayedExecutor, DirectExecutor, RateLimit, RetryPolicy, SchedulerHandle,
    TaskHandle, new_fixed_thread_pool, prelude::*,
};
use executor_testkit::{Gate, PATIENCE, eventually};
use std::time::Duration;

/// Runs `join` on the scheduler's worker, and moves the clock once that has set its alarm.
fn join_on_worker(
    timers: &Timers,
    by: Duration,
    join: impl FnOnce() -> u32 + Send + 'static,
) -> u32 {
    let gate = Gate::new();
    let has_started = gate.task();
    let joiner = timers.handle.submit(|| (has_started(), join()).1).unwrap();
    gate.await_arrivals(1);
    gate.open();
    eventually("the joiner has set an alarm", || {
        timers.clock.sleepers() > 0
    });
    timers.clock.advance(by);
    joiner.wait_timeout(PATIENCE).unwrap();
    joiner.join().unwrap()
}

#[test]
fn the_worker_runs_each_timer_when_it_is_due() {
    for (is_race, expected) in [(false, 3), (true, 1)] {
        let timers = Timers::new();
        let [late, soon] = [2, 1].map(|n| {
            let timer = timers.handle.schedule(n * SECOND, move || n).unwrap();
            CompletableFuture::from(TaskHandle::from(timer))
        });
        let joined = match is_race {
            true => late.either(soon),
            false => late.both(soon).then_apply(|(late, soon)| late + soon),
        };
        let by = if is_race { SECOND } else { 2 * SECOND };
        assert_eq!(
            join_on_worker(&timers, by, || joined.join().unwrap()),
            expected
        );
    }
}

#[test]
fn the_worker_joins_a_plain_handle_a_delayed_task_and_a_retry() {
    fn later(timer: &SchedulerHandle) -> impl Executor {
        DelayedExecutor::new(timer, SECOND, timer.clone())
    }
    let joins: [fn(&SchedulerHandle) -> u32; 6] = [
        |timer| {
            TaskHandle::from(timer.schedule(SECOND, || 7).unwrap())
                .join()
                .unwrap()
        },
        |timer| later(timer).submit(|| 7).unwrap().join().unwrap(),
        |timer| {
            CompletableFuture::supply_async(&later(timer), || 7)
                .join()
                .unwrap()
        },
        |timer| {
            let direct = DelayedExecutor::new(timer, SECOND, DirectExecutor);
            let stage = CompletableFuture::supply_async(&direct, || 6);
            stage.then_apply(|n| n + 1).join().unwrap()
        },
        |timer| {
            let stage = CompletableFuture::supply_async(&later(timer), || 7);
            stage.either(CompletableFuture::any_of([])).join().unwrap()
        },
        |timer| {
            let mut results = vec![Ok(7), Err("no")];
            let policy = RetryPolicy::new().backoff(SECOND, SECOND);
            policy
                .run(timer, timer, move || results.pop().unwrap())
                .join()
                .unwrap()
        },
    ];
    for join in joins {
        let timers = Timers::new();
        let timer = timers.handle.clone();
        assert_eq!(join_on_worker(&timers, SECOND, move || join(&timer)), 7);
    }
}

#[test]
fn a_pools_only_worker_joins_a_task_that_a_timer_hands_to_the_pool() {
    for is_rate_limited in [false, true] {
        let (timers, pool) = (Timers::new(), new_fixed_thread_pool(1).unwrap());
        let (timer, limit) = (timers.handle.clone(), RateLimit::per_second(1));
        let later: Box<dyn Executor> = if is_rate_limited {
            let limited = limit
                .clock(timers.clock.clone())
                .build(timer, pool.handle())
                .unwrap();
            limited.submit(|| ()).unwrap().join().unwrap();
            Box::new(limited)
        } else {
            Box::new(DelayedExecutor::new(timer, SECOND, pool.handle()))
        };
        let joiner = pool
            .submit(move || later.submit(|| 7).unwrap().join().unwrap())
            .unwrap();
        eventually("the timer is set", || timers.pending() == 1);
        timers.advance(SECOND);
        joiner.wait_timeout(PATIENCE).unwrap();
        assert_eq!(joiner.join().unwrap(), 7);
    }
}
