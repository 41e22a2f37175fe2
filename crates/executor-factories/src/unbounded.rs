//! The JDK's forms of the factories, which accept tasks until memory or threads run out.
//!
//! Nothing slows a submitter down, so an overload shows only as growing delays, and then as a
//! crash that loses the whole backlog. Use these where something else limits the load.
//!
//! ```
//! use executor_factories::{prelude::*, unbounded};
//!
//! let pool = unbounded::new_fixed_thread_pool(2)?; // Warns.
//! assert_eq!(pool.queue_capacity(), usize::MAX);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Warnings
//!
//! Each warns through `tracing` when it is made, and again on reaching 10,000 queued tasks, 256
//! threads or 100,000 virtual threads. Above that it warns when the count has doubled or a minute
//! has passed since the last warning. The count is taken as tasks arrive, for a queue at every
//! thousandth, so an executor that gets no tasks says nothing.

use crate::factory::with_defaults;
use crate::{Factory, Unconfigurable, VirtualThreadExecutor};
use executor_core::ConfigError;
use executor_forkjoin::ForkJoinPool;
use executor_pool::{ThreadPerTaskExecutor, ThreadPoolExecutor};
use executor_scheduled::ScheduledThreadPoolExecutor;

/// A [`Factory`] without a bound, to give one of these executors a name or a thread factory.
pub fn factory() -> Factory {
    Factory::new().bound(usize::MAX)
}

/// [`crate::new_fixed_thread_pool`] with no bound on its queue.
pub fn new_fixed_thread_pool(threads: usize) -> Result<ThreadPoolExecutor, ConfigError> {
    factory().fixed_thread_pool(threads)
}

/// [`crate::new_cached_thread_pool`] with no bound on its threads.
#[must_use]
pub fn new_cached_thread_pool() -> ThreadPoolExecutor {
    with_defaults(factory().cached_thread_pool())
}

/// [`crate::new_single_thread_executor`] with no bound on its queue.
#[must_use]
pub fn new_single_thread_executor() -> Unconfigurable<ThreadPoolExecutor> {
    with_defaults(factory().single_thread_executor())
}

/// [`crate::new_scheduled_thread_pool`] with no bound on its pending tasks.
pub fn new_scheduled_thread_pool(
    threads: usize,
) -> Result<ScheduledThreadPoolExecutor, ConfigError> {
    factory().scheduled_thread_pool(threads)
}

/// [`crate::new_single_thread_scheduled_executor`] with no bound on its pending tasks.
#[must_use]
pub fn new_single_thread_scheduled_executor() -> Unconfigurable<ScheduledThreadPoolExecutor> {
    with_defaults(factory().single_thread_scheduled_executor())
}

/// [`crate::new_work_stealing_pool`] with no bound on its submissions.
#[must_use]
pub fn new_work_stealing_pool() -> ForkJoinPool {
    with_defaults(factory().work_stealing_pool())
}

/// [`crate::new_work_stealing_pool_with`] with no bound on its submissions.
pub fn new_work_stealing_pool_with(parallelism: usize) -> Result<ForkJoinPool, ConfigError> {
    factory().work_stealing_pool_with(parallelism)
}

/// [`crate::new_thread_per_task_executor`] with no bound on its threads.
#[must_use]
pub fn new_thread_per_task_executor() -> ThreadPerTaskExecutor {
    with_defaults(factory().thread_per_task_executor())
}

/// [`crate::new_virtual_thread_per_task_executor`] with no bound on its virtual threads.
#[must_use]
pub fn new_virtual_thread_per_task_executor() -> VirtualThreadExecutor {
    with_defaults(factory().virtual_thread_per_task_executor())
}
