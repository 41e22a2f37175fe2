//! Retries, rate limits, and timers that hand work to a full executor, on the manual clock.

mod hand_off;
mod joining;
mod rate_limit;
mod retry;

use executor_factories::{Factory, ManualClock, ScheduledThreadPoolExecutor, SchedulerHandle};
use executor_testkit::PATIENCE;
use std::time::Duration;

const SECOND: Duration = Duration::from_secs(1);

/// A scheduler with one thread, on a manual clock.
struct Timers {
    clock: ManualClock,
    owner: ScheduledThreadPoolExecutor,
    handle: SchedulerHandle,
}

impl Timers {
    fn new() -> Self {
        let clock = ManualClock::new();
        let owner = Factory::new()
            .clock(clock.clone())
            .scheduled_thread_pool(1)
            .unwrap();
        let handle = owner.handle();
        Self {
            clock,
            owner,
            handle,
        }
    }

    /// Returns when all that is due has run, so it fails if the scheduler's thread is held up.
    fn advance(&self, by: Duration) {
        self.clock.advance(by);
        self.owner.await_quiescence(PATIENCE).unwrap();
    }

    fn pending(&self) -> usize {
        executor_factories::ExecutorService::stats(&self.owner).queued
    }
}

impl Drop for Timers {
    fn drop(&mut self) {
        executor_factories::ExecutorService::shutdown_now(&self.owner);
    }
}
