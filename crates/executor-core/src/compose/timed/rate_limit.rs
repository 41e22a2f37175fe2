//! A view of an executor that starts only so many tasks a second.

use super::backlog::Backlog;
use super::rate_limiter::RateLimiter;
use crate::error::ConfigError;
use crate::schedule::ScheduledExecutorService;
use crate::service::executor::Executor;
use crate::service::rejected::Rejected;
use crate::service::room::RoomWatch;
use crate::sync::Arc;
use crate::task::Task;
use crate::time::Clock;
use std::fmt;
use std::task::Waker;
use std::time::Duration;

/// The settings of a [`RateLimitedExecutor`].
#[derive(Debug, Clone)]
#[must_use]
pub struct RateLimit {
    starts: u32,
    period: Duration,
    burst: u32,
    queue_capacity: usize,
    clock: Clock,
}

impl RateLimit {
    /// At most `starts` in each `period`, evenly spaced.
    pub fn new(starts: u32, period: Duration) -> Self {
        Self {
            starts,
            period,
            burst: 1,
            queue_capacity: 1024,
            clock: Clock::system(),
        }
    }

    /// At most `starts` in each second, evenly spaced.
    pub fn per_second(starts: u32) -> Self {
        Self::new(starts, Duration::from_secs(1))
    }

    /// How many tasks may start at once after a pause. The default is 1.
    ///
    /// A burst also makes up for a timer that is late. Without one, a rate of thousands a second
    /// is not reached.
    pub fn burst(mut self, tasks: u32) -> Self {
        self.burst = tasks;
        self
    }

    /// How many tasks may wait for the limit. More are refused. The default is 1,024.
    pub fn queue_capacity(mut self, tasks: usize) -> Self {
        self.queue_capacity = tasks;
        self
    }

    /// The timer's clock, if that is not the system's.
    pub fn clock(mut self, clock: impl Into<Clock>) -> Self {
        self.clock = clock.into();
        self
    }

    /// Makes the view of `executor`. For a pool or a scheduler, pass its handle.
    ///
    /// It fails if the starts, the period or the burst are zero.
    pub fn build(
        self,
        timer: impl ScheduledExecutorService + 'static,
        executor: impl Executor + 'static,
    ) -> Result<RateLimitedExecutor, ConfigError> {
        let Self {
            starts,
            period,
            burst,
            ..
        } = self;
        if starts == 0 || period.is_zero() || burst == 0 {
            return Err(ConfigError::new(format!(
                "a rate limit of {starts} starts in {period:?} has a burst of {burst}; none of the three may be zero"
            )));
        }
        // Rounded up, so that the rate is never exceeded.
        let rest = Duration::from_nanos(u64::from(period / starts * starts < period));
        Ok(RateLimitedExecutor(Arc::new(RateLimiter {
            interval: period / starts + rest,
            burst,
            capacity: self.queue_capacity,
            clock: self.clock,
            timer: Box::new(timer),
            backlog: Backlog::new(executor),
            room: Default::default(),
            watch: Default::default(),
            state: Default::default(),
        })))
    }
}

/// A view of an executor that starts tasks no faster than a [`RateLimit`]. Clones share the limit.
///
/// Tasks wait here in order, and no thread waits with them. When the queue is full, `execute`
/// refuses. A task that is cancelled or expires leaves the queue at once, and is no start.
///
/// A task that has waited is dropped, which cancels its handle, if the executor then refuses it or
/// the scheduler refuses or drops the timer. Closing the executor does not wait for such tasks.
/// A worker that joins one runs it when its turn comes; the tasks before it need a worker too.
///
/// ```
/// use executor_core::{ConfigError, RateLimit, RateLimitedExecutor, prelude::*};
///
/// fn polite(
///     timer: impl ScheduledExecutorService + 'static,
///     pool: impl Executor + 'static,
/// ) -> Result<RateLimitedExecutor, ConfigError> {
///     RateLimit::per_second(10).burst(5).queue_capacity(100).build(timer, pool)
/// }
/// ```
#[derive(Clone)]
pub struct RateLimitedExecutor(Arc<RateLimiter>);

impl RateLimitedExecutor {
    /// How many tasks are waiting for the limit.
    pub fn queued(&self) -> usize {
        self.0.state.lock().queue.len()
    }
}

impl Executor for RateLimitedExecutor {
    /// A task that need not wait for the limit gets the answer of the executor underneath.
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0
            .submit(task, |executor, task| executor.execute_task(task))
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0
            .submit(task, |executor, task| executor.try_execute_task(task))
    }

    fn watch_room(&self, waker: &Waker) -> Option<RoomWatch> {
        // Without a queue it is time that makes room, and no timer is set for that.
        let executor = (self.0.capacity > 0).then(|| self.0.backlog.executor())?;
        let here = self.0.room.subscribe(waker.clone());
        // Room underneath is then of no use, and waiters would pass it to each other for ever.
        if self.queued() >= self.0.capacity {
            return Some(RoomWatch::new(here));
        }
        Some(RoomWatch::new((executor.watch_room(waker)?, here)))
    }

    fn capture_context(&self, task: Task) -> Task {
        self.0.backlog.executor().capture_context(task)
    }
}

impl fmt::Debug for RateLimitedExecutor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RateLimitedExecutor")
            .field("interval", &self.0.interval)
            .field("burst", &self.0.burst)
            .field("queued", &self.queued())
            .finish_non_exhaustive()
    }
}
