//! Configuring a scheduler.

use crate::executor::{ScheduledThreadPoolExecutor, SchedulerHandle};
use crate::options::Options;
use crate::queue::{DelayedWorkQueue, Tasks};
use crate::scheduler::Scheduler;
use executor_core::runtime::{CancelRegistration, TimerContext, available_cpus};
use executor_core::sync::Arc;
use executor_core::{Clock, ConfigError};
use executor_pool::PoolInternals;
use executor_pool::queue::locked::Locked;
use std::sync::{OnceLock, Weak};

/// About 500 MB of small timers.
const DEFAULT_CAPACITY: usize = 4_000_000;

/// Configures a [`ScheduledThreadPoolExecutor`].
///
/// The defaults are one thread per available CPU, and at most four million pending tasks.
///
/// ```
/// use executor_scheduled::ScheduledThreadPoolExecutor;
///
/// let scheduler = ScheduledThreadPoolExecutor::builder()
///     .name("timers")
///     .threads(2)
///     .queue_capacity(10_000)
///     .run_delayed_after_shutdown(false)
///     .build()?;
/// # Ok::<(), executor_scheduled::ConfigError>(())
/// ```
#[derive(Debug, Default)]
#[must_use = "a builder does nothing until `build` is called"]
pub struct Builder {
    pool: executor_pool::Builder,
    threads: Option<usize>,
    capacity: Option<usize>,
    options: Options,
    clock: Clock,
}

impl ScheduledThreadPoolExecutor {
    /// Starts from the defaults.
    pub fn builder() -> Builder {
        Builder::default()
    }
}

impl Builder {
    executor_core::common_settings!(pool);

    /// How many tasks can run at once. Each of the first tasks starts a thread, which then stays.
    #[doc(alias = "corePoolSize")]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// How many tasks may be pending, due or not; `usize::MAX` is no bound. Past it a new task is
    /// refused as `Saturated`. Due tasks for which workers are free do not count, and a periodic
    /// task is never refused its next run.
    pub fn queue_capacity(mut self, capacity: usize) -> Self {
        self.capacity = Some(capacity);
        self
    }

    /// Whether a cancelled task leaves the queue at once, or takes up room until it is due. Unlike
    /// on the JDK it leaves by default. Its captures are freed at once either way.
    #[doc(alias = "setRemoveOnCancelPolicy")]
    pub fn remove_on_cancel(mut self, removes: bool) -> Self {
        self.options.remove_on_cancel = removes;
        self
    }

    /// Whether one-off tasks that are not yet due at a shutdown still run, which is the default,
    /// or are cancelled.
    #[doc(alias = "setExecuteExistingDelayedTasksAfterShutdownPolicy")]
    pub fn run_delayed_after_shutdown(mut self, runs: bool) -> Self {
        self.options.delayed_after_shutdown = runs;
        self
    }

    /// Whether periodic tasks go on after a shutdown, or are cancelled, which is the default.
    #[doc(alias = "setContinueExistingPeriodicTasksAfterShutdownPolicy")]
    pub fn run_periodic_after_shutdown(mut self, runs: bool) -> Self {
        self.options.periodic_after_shutdown = runs;
        self
    }

    /// Forbids a worker that joins a due task to run it out of turn: it gets `WouldDeadlock`.
    pub fn strict_order(mut self, strict: bool) -> Self {
        self.pool = self.pool.strict_order(strict);
        self
    }

    /// The clock that says what is due. Tests give a [`ManualClock`](crate::ManualClock).
    pub fn clock(mut self, clock: impl Into<Clock>) -> Self {
        self.clock = clock.into();
        self
    }

    /// Makes the scheduler, or says which values cannot work. No thread starts until it is needed.
    pub fn build(self) -> Result<ScheduledThreadPoolExecutor, ConfigError> {
        let threads = check_threads(self.threads.unwrap_or_else(available_cpus))?;
        let capacity = check_capacity(self.capacity.unwrap_or(DEFAULT_CAPACITY))?;
        let queue = Arc::new(DelayedWorkQueue {
            tasks: Locked::new(Tasks::new(self.clock.clone(), self.options), capacity),
            free_workers: OnceLock::new(),
        });
        let pool = self.pool.threads(threads).clock(self.clock.clone());
        let pool = pool.queue(Arc::clone(&queue)).build_as("timer")?;
        let internals = PoolInternals(pool.handle());
        let scheduler = Arc::new_cyclic(|this: &Weak<Scheduler>| {
            let weak = this.clone();
            let free = move |taken| {
                weak.upgrade()
                    .map_or(0, |it| it.internals.free_workers(taken))
            };
            _ = queue.free_workers.set(Box::new(free));
            Scheduler {
                _cancels: CancelRegistration::new(internals.context().id(), this.clone()),
                internals,
                queue,
                clock: self.clock,
            }
        });
        let timer_context = Arc::new(TimerContext {
            queue: Arc::<Scheduler>::clone(&scheduler),
            periodic: None,
            next_due: None,
            captured: None,
        });
        Ok(ScheduledThreadPoolExecutor {
            handle: SchedulerHandle {
                scheduler,
                timer_context,
            },
            pool: Some(pool),
        })
    }
}

pub(crate) fn check_threads(threads: usize) -> Result<usize, ConfigError> {
    at_least_one(threads, "threads is 0; a scheduler needs at least 1 thread")
}

pub(crate) fn check_capacity(capacity: usize) -> Result<usize, ConfigError> {
    at_least_one(
        capacity,
        "the queue capacity is 0; a scheduler needs room for at least 1 task",
    )
}

fn at_least_one(value: usize, complaint: &str) -> Result<usize, ConfigError> {
    (value > 0)
        .then_some(value)
        .ok_or_else(|| ConfigError::new(complaint))
}
