//! Our scheduler, through its public API only.

use super::traits::Timers;
use executor_scheduled::ScheduledThreadPoolExecutor;
use executor_scheduled::prelude::*;
use std::time::{Duration, Instant};

impl Timers for ScheduledThreadPoolExecutor {
    fn new(workers: usize) -> Self {
        Self::builder().threads(workers).build().unwrap()
    }

    fn schedule(
        &'static self,
        delay: Duration,
        task: impl FnOnce() + Send + 'static,
    ) -> impl FnOnce() {
        let handle = ScheduledExecutorExt::schedule(self, delay, task).unwrap();
        move || _ = handle.cancel()
    }

    fn fixed_rate(&self, first: Instant, period: Duration, task: impl FnMut() + Send + 'static) {
        self.schedule_at_fixed_rate(first - Instant::now(), period, task)
            .unwrap();
    }
}
