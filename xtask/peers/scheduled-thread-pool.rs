//! As much of `scheduled-thread-pool`'s API as its tests use, on `executor-scheduled`.

use executor_scheduled::prelude::*;
use executor_scheduled::trigger::{ClockReading, LastRun, NextRun, Series, Trigger};
use executor_scheduled::{Canceller, ScheduledThreadPoolExecutor};
use std::sync::{Arc, Mutex};
use std::time::Duration;

#[derive(Clone, Copy, PartialEq)]
pub enum OnPoolDropBehavior {
    CompletePendingScheduled,
    DiscardPendingScheduled,
}

pub struct Builder(executor_scheduled::Builder);

impl Builder {
    /// They refuse 0 here, and we in `build`.
    pub fn num_threads(self, threads: usize) -> Self {
        assert!(threads > 0, "num_threads must be positive");
        Self(self.0.threads(threads))
    }

    pub fn on_drop_behavior(self, behavior: OnPoolDropBehavior) -> Self {
        let completes = behavior == OnPoolDropBehavior::CompletePendingScheduled;
        Self(self.0.run_delayed_after_shutdown(completes))
    }

    pub fn build(self) -> ScheduledThreadPool {
        ScheduledThreadPool(Some(self.0.build().unwrap()))
    }
}

pub struct ScheduledThreadPool(Option<ScheduledThreadPoolExecutor>);

impl ScheduledThreadPool {
    pub fn new(threads: usize) -> Self {
        Self::builder().num_threads(threads).build()
    }

    pub fn builder() -> Builder {
        Builder(ScheduledThreadPoolExecutor::builder())
    }

    pub fn execute(&self, job: impl FnOnce() + Send + 'static) {
        self.pool().execute(job).unwrap();
    }

    pub fn execute_after(&self, delay: Duration, job: impl FnOnce() + Send + 'static) {
        self.pool().schedule(delay, job).unwrap();
    }

    pub fn execute_at_fixed_rate(
        &self,
        delay: Duration,
        rate: Duration,
        job: impl FnMut() + Send + 'static,
    ) -> Canceller {
        let handle = self.pool().schedule_at_fixed_rate(delay, rate, job);
        handle.unwrap().canceller()
    }

    pub fn execute_at_dynamic_rate(&self, delay: Duration, job: impl DynamicJob) {
        self.execute_dynamic(delay, |last| last.planned, job);
    }

    pub fn execute_with_dynamic_delay(&self, delay: Duration, job: impl DynamicJob) {
        self.execute_dynamic(delay, |last| last.ended, job);
    }

    fn execute_dynamic(&self, delay: Duration, from: Origin, mut job: impl DynamicJob) {
        let next = Arc::new(Mutex::new(Some(delay)));
        let series = Series::new(AsTheJobSays(Arc::clone(&next), from));
        let run = move || *next.lock().unwrap() = job();
        self.pool().schedule_series(series, run).unwrap();
    }

    fn pool(&self) -> &ScheduledThreadPoolExecutor {
        self.0.as_ref().unwrap()
    }
}

/// Their drop does not wait.
impl Drop for ScheduledThreadPool {
    fn drop(&mut self) {
        self.0.take().unwrap().shutdown_background();
    }
}

/// A job that returns the time until its next run.
pub trait DynamicJob: FnMut() -> Option<Duration> + Send + 'static {}

impl<F: FnMut() -> Option<Duration> + Send + 'static> DynamicJob for F {}

/// From when that time is counted.
type Origin = fn(&LastRun) -> ClockReading;

struct AsTheJobSays(Arc<Mutex<Option<Duration>>>, Origin);

impl Trigger for AsTheJobSays {
    fn next_run(&mut self, now: ClockReading, last: Option<&LastRun>) -> Option<NextRun> {
        let delay = (*self.0.lock().unwrap())?;
        Some(NextRun::At(last.map_or(now, self.1).instant + delay))
    }
}
