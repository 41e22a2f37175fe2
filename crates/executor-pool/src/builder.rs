//! Configuring a pool.

use crate::executor::ThreadPoolExecutor;
use crate::pool::{Growth, Options, Pool, RejectionPolicy, Settings};
use crate::queue::{ArrayBlockingQueue, BlockingQueue};
use executor_core::kit::{CommonSettings, Lifecycle};
use executor_core::runtime::{Moment, available_cpus};
use executor_core::{Clock, ConfigError, Task};
use std::fmt;
use std::time::Duration;

const DEFAULT_CAPACITY: usize = 1024;
const DEFAULT_KEEP_ALIVE: Duration = Duration::from_secs(60);

/// Configures a [`ThreadPoolExecutor`].
///
/// The defaults are one thread per available CPU, a queue of 1,024 and
/// [`RejectionPolicy::Abort`]. These are the seven parameters of the JDK's constructor:
///
/// ```
/// use executor_pool::queue::ArrayBlockingQueue;
/// use executor_pool::{RejectionPolicy, ThreadPoolExecutor};
/// use std::{thread, time::Duration};
///
/// let pool = ThreadPoolExecutor::builder()
///     .core_threads(2)
///     .max_threads(8)
///     .keep_alive(Duration::from_secs(30)) // The time and its unit.
///     .queue(ArrayBlockingQueue::new(100))
///     .thread_factory(|worker| thread::Builder::new().spawn(|| worker.run()))
///     .rejection_policy(RejectionPolicy::CallerRuns)
///     .build()?;
/// # Ok::<(), executor_pool::ConfigError>(())
/// ```
#[must_use = "a builder does nothing until `build` is called"]
#[derive(Default)]
pub struct Builder {
    common: CommonSettings,
    core: Option<usize>,
    max: Option<usize>,
    keep_alive: Option<Duration>,
    core_timeout: bool,
    growth: Growth,
    queue: Option<Box<dyn BlockingQueue<Task>>>,
    policy: RejectionPolicy,
    strict_order: bool,
    remove_on_cancel: bool,
    clock: Clock,
}

impl ThreadPoolExecutor {
    /// Starts from the defaults.
    pub fn builder() -> Builder {
        Builder::default()
    }
}

impl Builder {
    executor_core::common_settings!(common);

    /// Sets the core and the maximum size alike.
    pub fn threads(self, threads: usize) -> Self {
        self.core_threads(threads).max_threads(threads)
    }

    /// How many workers are kept, even when idle. Each of the first tasks starts one.
    ///
    /// The default is the number of available CPUs, or the maximum if that is lower.
    #[doc(alias = "corePoolSize")]
    pub fn core_threads(mut self, threads: usize) -> Self {
        self.core = Some(threads);
        self
    }

    /// How many workers there may be. [`growth`](Self::growth) says when the extra ones start.
    ///
    /// The default is the core size, or the number of available CPUs if that is 0.
    #[doc(alias = "maximumPoolSize")]
    pub fn max_threads(mut self, threads: usize) -> Self {
        self.max = Some(threads);
        self
    }

    /// How long a worker beyond the core size may be idle before it retires. The default is a
    /// minute; `Duration::MAX` means never.
    #[doc(alias = "keepAliveTime")]
    pub fn keep_alive(mut self, idle: Duration) -> Self {
        self.keep_alive = Some(idle);
        self
    }

    /// Lets core workers retire too, so that an idle pool has no threads.
    #[doc(alias = "allowCoreThreadTimeOut")]
    pub fn allow_core_timeout(mut self, allow: bool) -> Self {
        self.core_timeout = allow;
        self
    }

    /// Whether to queue or to grow first.
    pub fn growth(mut self, growth: Growth) -> Self {
        self.growth = growth;
        self
    }

    /// The queue in which tasks wait for a worker: see [`queue`](crate::queue).
    #[doc(alias = "workQueue")]
    pub fn queue(mut self, queue: impl BlockingQueue<Task> + 'static) -> Self {
        self.queue = Some(Box::new(queue));
        self
    }

    /// The default queue with this bound, in place of any given before. `usize::MAX` is no bound.
    pub fn queue_capacity(self, capacity: usize) -> Self {
        self.queue(ArrayBlockingQueue::new(capacity))
    }

    /// What happens to a task when the pool is full.
    pub fn rejection_policy(mut self, policy: RejectionPolicy) -> Self {
        self.policy = policy;
        self
    }

    /// Forbids a worker to run a task ahead of the queue.
    ///
    /// Normally a worker that joins a queued task, or that would block for room in its own pool,
    /// runs that task at once. With this it gets `WouldDeadlock` instead. On one thread, and with
    /// a policy other than `CallerRuns`, tasks then run one at a time in the queue's order.
    pub fn strict_order(mut self, strict: bool) -> Self {
        self.strict_order = strict;
        self
    }

    /// Takes a task out of the queue as it is cancelled, so that its place is free for another.
    ///
    /// Without this it stays until a worker skips it, or a [`purge`](ThreadPoolExecutor::purge).
    /// With it, a submit costs a little more and a cancel locks the queue: so neither a comparator
    /// nor the predicate of `remove_if` may cancel a task.
    #[doc(alias = "setRemoveOnCancelPolicy")]
    pub fn remove_on_cancel(mut self, remove: bool) -> Self {
        self.remove_on_cancel = remove;
        self
    }

    /// The clock that times the keep-alive. Tests give a [`ManualClock`](crate::ManualClock).
    pub fn clock(mut self, clock: impl Into<Clock>) -> Self {
        self.clock = clock.into();
        self
    }

    /// Makes the pool, or says which values cannot work. No thread starts until it is needed.
    pub fn build(self) -> Result<ThreadPoolExecutor, ConfigError> {
        self.build_with("pool", false)
    }

    /// For a scheduler, whose queue has a `take_within` of its own. `kind` begins the default name.
    #[doc(hidden)]
    pub fn build_as(self, kind: &str) -> Result<ThreadPoolExecutor, ConfigError> {
        self.build_with(kind, true)
    }

    fn build_with(self, kind: &str, is_scheduler: bool) -> Result<ThreadPoolExecutor, ConfigError> {
        let (core, max) = self.sizes();
        let settings = Settings {
            core,
            max,
            keep_alive: self.keep_alive.unwrap_or(DEFAULT_KEEP_ALIVE),
            core_timeout: self.core_timeout,
            policy: self.policy,
            expirable_since: Moment::ORIGIN,
        };
        settings.validate()?;

        let queue =
            (self.queue).unwrap_or_else(|| Box::new(ArrayBlockingQueue::new(DEFAULT_CAPACITY)));
        if queue.capacity() == 0 {
            // Only the queue knows whether it works without room.
            queue.set_capacity(0)?;
        }
        if queue.is_closed() {
            return Err(ConfigError::new("the queue is closed already"));
        }

        let lifecycle = Lifecycle::new(kind, self.common.clock(self.clock.clone()))?;
        let options = Options {
            growth: self.growth,
            strict_order: self.strict_order,
            remove_on_cancel: self.remove_on_cancel,
            clock: self.clock,
            is_scheduler,
        };
        let pool = Pool::new(lifecycle, queue, options, settings);
        pool.remove_late_tasks();
        Ok(ThreadPoolExecutor::new(pool))
    }

    fn sizes(&self) -> (usize, usize) {
        match (self.core, self.max) {
            (Some(core), Some(max)) => (core, max),
            (Some(0), None) => (0, available_cpus()),
            (Some(core), None) => (core, core),
            (None, max) => {
                let cpus = available_cpus();
                max.map_or((cpus, cpus), |max| (cpus.min(max), max))
            }
        }
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("common", &self.common)
            .field("core_threads", &self.core)
            .field("max_threads", &self.max)
            .field("policy", &self.policy)
            .finish_non_exhaustive()
    }
}
