//! Timers that are not async tasks.

use super::traits::Timers;
use scheduled_thread_pool::ScheduledThreadPool;
use std::time::{Duration, Instant};

pub struct Scheduled(ScheduledThreadPool);

impl Timers for Scheduled {
    const CANCEL_RELEASES: bool = false;

    fn new(workers: usize) -> Self {
        Self(ScheduledThreadPool::new(workers))
    }

    fn schedule(
        &'static self,
        delay: Duration,
        task: impl FnOnce() + Send + 'static,
    ) -> impl FnOnce() {
        let handle = self.0.execute_after(delay, task);
        move || handle.cancel()
    }

    fn fixed_rate(&self, first: Instant, period: Duration, task: impl FnMut() + Send + 'static) {
        self.0
            .execute_at_fixed_rate(first - Instant::now(), period, task);
    }
}
