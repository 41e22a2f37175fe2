//! Configuring a scheduler.

use crate::agenda::Agenda;
use crate::options::Options;
use crate::queue::DelayedWorkQueue;
use crate::scheduler::Scheduler;
use crate::{ScheduledThreadPoolExecutor, SchedulerHandle};
use executor_core::runtime::{BacklogWatch, available_cpus};
use executor_core::sync::{Arc, JoinHandle};
use executor_core::{Clock, ConfigError, Hooks, WorkerThread};
use executor_pool::queue::locked::Locked;
use executor_pool::{Foundation, ThreadPoolExecutor};
use std::io;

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

impl Builder {
    fn configure(
        mut self,
        pool: impl FnOnce(executor_pool::Builder) -> executor_pool::Builder,
    ) -> Self {
        self.pool = pool(self.pool);
        self
    }

    /// Names the scheduler in errors and events, and its threads: see [`WorkerThread::name`].
    pub fn name(self, name: impl Into<String>) -> Self {
        self.configure(|pool| pool.name(name))
    }

    /// How many tasks can run at once. Each of the first tasks starts a thread, which then stays.
    #[doc(alias = "corePoolSize")]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// How many tasks may be pending, due or not; `usize::MAX` is no bound. Past it a new task is
    /// refused as `Saturated`, but a periodic one is never refused its next run.
    pub fn queue_capacity(mut self, capacity: usize) -> Self {
        self.capacity = Some(capacity);
        self
    }

    /// Whether a cancelled timer leaves the queue at once, or takes up room until it is due. Unlike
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
    pub fn strict_order(self, strict: bool) -> Self {
        self.configure(|pool| pool.strict_order(strict))
    }

    /// Runs each task inside the `tracing` span in which it was scheduled. It is off by default.
    pub fn propagate_span(self, propagate: bool) -> Self {
        self.configure(|pool| pool.propagate_span(propagate))
    }

    /// The size of each worker's stack, in bytes. The default is the standard library's.
    pub fn stack_size(self, bytes: usize) -> Self {
        self.configure(|pool| pool.stack_size(bytes))
    }

    /// Starts the threads with `spawn`: see [`WorkerThread`].
    pub fn thread_factory(
        self,
        spawn: impl Fn(WorkerThread) -> io::Result<JoinHandle<()>> + Send + Sync + 'static,
    ) -> Self {
        self.configure(|pool| pool.thread_factory(spawn))
    }

    /// Adds hooks. Those for a task are called for each of its runs.
    pub fn hooks(self, hooks: impl Hooks) -> Self {
        self.configure(|pool| pool.hooks(hooks))
    }

    /// The clock that says what is due. Tests give a [`ManualClock`](crate::ManualClock).
    pub fn clock(mut self, clock: impl Into<Clock>) -> Self {
        self.clock = clock.into();
        self
    }

    /// For the unbounded factories. Not a stable interface.
    #[doc(hidden)]
    pub fn watch_backlog(self, watch: BacklogWatch) -> Self {
        self.configure(|pool| pool.watch_backlog(watch))
    }

    /// Makes the scheduler, or says which values cannot work. No thread starts until it is needed.
    pub fn build(self) -> Result<ScheduledThreadPoolExecutor, ConfigError> {
        let threads = check_threads(self.threads.unwrap_or_else(available_cpus))?;
        let capacity = check_capacity(self.capacity.unwrap_or(DEFAULT_CAPACITY))?;
        let agenda = Agenda::new(self.clock.clone(), self.options);
        let agenda = Arc::new(Locked::new(agenda, capacity));
        let pool: ThreadPoolExecutor = (self.pool.threads(threads).clock(self.clock.clone()))
            .queue(DelayedWorkQueue(Arc::clone(&agenda)))
            .build_as("timer")?;
        let scheduler = Scheduler {
            foundation: Foundation(pool.handle()),
            agenda,
            clock: self.clock,
        };
        Ok(ScheduledThreadPoolExecutor::new(
            pool,
            SchedulerHandle::new(scheduler),
        ))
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
