//! The factories as functions.

use crate::factory::with_defaults;
use crate::{Factory, Unconfigurable, VirtualThreadExecutor};
use executor_core::ConfigError;
use executor_forkjoin::ForkJoinPool;
use executor_pool::{ThreadPerTaskExecutor, ThreadPoolExecutor};
use executor_scheduled::ScheduledThreadPoolExecutor;

/// A pool of `threads` workers, which start as they are needed and then stay.
///
/// **Bound:** 1,024 queued tasks. Then the caller waits; if that is one of the pool's own workers,
/// it runs the task itself. It is an error if `threads` is 0.
///
/// ```
/// use executor_factories::{cpu_bound, new_fixed_thread_pool, prelude::*};
///
/// let pool = new_fixed_thread_pool(cpu_bound())?;
/// for n in 0..10_000_u64 {
///     pool.execute(move || _ = n.isqrt())?; // Memory stays flat.
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "newFixedThreadPool")]
pub fn new_fixed_thread_pool(threads: usize) -> Result<ThreadPoolExecutor, ConfigError> {
    Factory::new().fixed_thread_pool(threads)
}

/// A pool that hands each task to an idle worker, or else to a new one. It has no queue, and a
/// worker retires after an idle minute.
///
/// **Bound:** 512 threads. Then the caller waits; if that is one of the pool's own workers, it
/// runs the task itself.
///
/// ```
/// use executor_factories::{new_cached_thread_pool, prelude::*};
/// use std::sync::Barrier;
///
/// let pool = new_cached_thread_pool();
/// let all_here = Barrier::new(8);
/// pool.invoke_all((0..8).map(|_| || all_here.wait()))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
#[doc(alias = "newCachedThreadPool")]
pub fn new_cached_thread_pool() -> ThreadPoolExecutor {
    with_defaults(Factory::new().cached_thread_pool())
}

/// One worker, which runs the tasks one at a time in the order in which they were accepted.
///
/// **Bound:** 1,024 queued tasks. Then the caller waits. The worker never runs a task out of turn:
/// a task that joins a later one, or finds the queue full, gets `WouldDeadlock`.
///
/// ```
/// use executor_factories::{new_single_thread_executor, prelude::*};
///
/// let writer = new_single_thread_executor();
/// let (log, lines) = std::sync::mpsc::channel();
/// for line in ["first", "second"] {
///     let log = log.clone();
///     writer.execute(move || log.send(line).unwrap())?;
/// }
/// writer.close();
/// assert!(lines.try_iter().eq(["first", "second"]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
#[doc(alias = "newSingleThreadExecutor")]
pub fn new_single_thread_executor() -> Unconfigurable<ThreadPoolExecutor> {
    with_defaults(Factory::new().single_thread_executor())
}

/// A scheduler with `threads` workers.
///
/// **Bound:** 1,048,576 pending tasks, due or not. Then it refuses, since room may be hours away.
/// It is an error if `threads` is 0.
///
/// ```
/// use executor_factories::{new_scheduled_thread_pool, prelude::*};
/// use std::time::Duration;
///
/// let scheduler = new_scheduled_thread_pool(2)?;
/// assert_eq!(scheduler.schedule(Duration::from_millis(5), || "due")?.join()?, "due");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "newScheduledThreadPool")]
pub fn new_scheduled_thread_pool(
    threads: usize,
) -> Result<ScheduledThreadPoolExecutor, ConfigError> {
    Factory::new().scheduled_thread_pool(threads)
}

/// A scheduler with one worker, which runs the tasks one at a time in the order of their deadlines.
///
/// **Bound:** 1,048,576 pending tasks, due or not. Then it refuses. A task that joins a later one
/// gets `WouldDeadlock`.
///
/// ```
/// use executor_factories::{new_single_thread_scheduled_executor, prelude::*};
/// use std::time::Duration;
///
/// let timer = new_single_thread_scheduled_executor();
/// let minute = Duration::from_secs(60);
/// let heartbeat = timer.schedule_at_fixed_rate(minute, minute, || println!("alive"))?;
/// assert!(heartbeat.cancel());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
#[doc(alias = "newSingleThreadScheduledExecutor")]
pub fn new_single_thread_scheduled_executor() -> Unconfigurable<ScheduledThreadPoolExecutor> {
    with_defaults(Factory::new().single_thread_scheduled_executor())
}

/// A fork-join pool with a worker for each available CPU, in async mode as on the JDK.
///
/// **Bound:** 1,024 submissions from outside that have not started. Then the caller waits. What
/// the pool's own tasks fork or submit is not limited.
///
/// ```
/// use executor_factories::{join, new_work_stealing_pool};
///
/// let pool = new_work_stealing_pool();
/// assert_eq!(pool.invoke(|| join(|| 6, || 7))?, (6, 7));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
#[doc(alias = "newWorkStealingPool")]
pub fn new_work_stealing_pool() -> ForkJoinPool {
    with_defaults(Factory::new().work_stealing_pool())
}

/// Like [`new_work_stealing_pool`], with from 1 to 32,767 workers.
pub fn new_work_stealing_pool_with(parallelism: usize) -> Result<ForkJoinPool, ConfigError> {
    Factory::new().work_stealing_pool_with(parallelism)
}

/// Starts a new thread for each task.
///
/// **Bound:** 1,024 threads. Then the caller waits; if that is one of the executor's own threads,
/// it runs the task itself.
///
/// ```
/// use executor_factories::{new_thread_per_task_executor, prelude::*};
/// use std::thread;
///
/// let executor = new_thread_per_task_executor();
/// let thread_id = || executor.submit(|| thread::current().id());
/// assert_ne!(thread_id()?.join()?, thread_id()?.join()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
#[doc(alias = "newThreadPerTaskExecutor")]
pub fn new_thread_per_task_executor() -> ThreadPerTaskExecutor {
    with_defaults(Factory::new().thread_per_task_executor())
}

/// Runs each `async` block as a virtual thread: see [`VirtualThreadExecutor`].
///
/// **Bound:** 1,048,576 virtual threads that have not ended, and 1,024 tasks from outside that
/// have not started. Then the caller waits; a virtual thread is refused instead.
#[must_use]
#[doc(alias = "newVirtualThreadPerTaskExecutor")]
pub fn new_virtual_thread_per_task_executor() -> VirtualThreadExecutor {
    with_defaults(Factory::new().virtual_thread_per_task_executor())
}
