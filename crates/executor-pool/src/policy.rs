//! What a pool does when it must grow, and when it is full.

use crate::PoolHandle;
use executor_core::{Rejected, Task};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// Whether a pool that has its core workers prefers to queue or to grow.
///
/// ```
/// use executor_pool::{Growth, ThreadPoolExecutor};
///
/// // For tasks that block: up to 200 threads before anything waits in the queue.
/// let builder = ThreadPoolExecutor::builder().core_threads(10).max_threads(200);
/// let pool = builder.growth(Growth::ThreadsFirst).build()?;
/// # Ok::<(), executor_pool::ConfigError>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Growth {
    /// Grows only when the queue is full. This is the JDK's order.
    #[default]
    QueueFirst,
    /// Grows whenever no worker is idle, and queues only at the maximum. This is Tomcat's order.
    ThreadsFirst,
}

/// What happens to a task when the queue is full and the pool cannot grow.
///
/// After a shutdown the policy is not asked: every task is refused. A task that a policy drops
/// has its handle cancelled.
///
/// ```
/// use executor_pool::{RejectionPolicy, ThreadPoolExecutor, prelude::*};
///
/// let builder = ThreadPoolExecutor::builder().queue_capacity(4);
/// let pool = builder.rejection_policy(RejectionPolicy::Block).build()?;
/// for _ in 0..10_000 {
///     pool.execute(|| ())?; // Waits for room, so memory stays flat.
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
#[non_exhaustive]
pub enum RejectionPolicy {
    /// Returns the task in a [`Rejected`].
    #[default]
    #[doc(alias = "AbortPolicy")]
    Abort,
    /// Runs the task on the submitter's thread, without hooks, which slows the submitter down.
    #[doc(alias = "CallerRunsPolicy")]
    CallerRuns,
    /// Drops the task.
    #[doc(alias = "DiscardPolicy")]
    Discard,
    /// Drops the task that would be taken next, and tries again. If nothing is queued, it aborts.
    #[doc(alias = "DiscardOldestPolicy")]
    DiscardOldest,
    /// Waits for room, or until the submitting task is interrupted. One of the pool's own workers
    /// runs the task instead, since it might be waiting for itself.
    Block,
    /// Like `Block`, but aborts after this long.
    BlockFor(Duration),
    /// Asks your handler. [`RejectionPolicy::custom`] makes one from a closure.
    Custom(Arc<dyn RejectedExecutionHandler>),
}

impl RejectionPolicy {
    /// A policy that calls `handler`: see [`RejectedExecutionHandler`].
    pub fn custom(
        handler: impl Fn(Task, &PoolHandle) -> Result<(), Rejected> + Send + Sync + 'static,
    ) -> Self {
        Self::Custom(Arc::new(handler))
    }
}

impl fmt::Debug for RejectionPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Abort => f.write_str("Abort"),
            Self::CallerRuns => f.write_str("CallerRuns"),
            Self::Discard => f.write_str("Discard"),
            Self::DiscardOldest => f.write_str("DiscardOldest"),
            Self::Block => f.write_str("Block"),
            Self::BlockFor(timeout) => write!(f, "BlockFor({timeout:?})"),
            Self::Custom(_) => f.write_str("Custom(..)"),
        }
    }
}

/// Your own answer to a full pool. Closures implement it.
///
/// ```
/// use executor_pool::{RejectionPolicy, ThreadPoolExecutor, prelude::*};
///
/// let spare = ThreadPoolExecutor::builder().name("spare").build()?;
/// let overflow = spare.handle();
/// let policy = RejectionPolicy::custom(move |task, _full| overflow.execute_task(task));
/// let pool = ThreadPoolExecutor::builder().rejection_policy(policy).build()?;
/// # Ok::<(), executor_pool::ConfigError>(())
/// ```
pub trait RejectedExecutionHandler: Send + Sync {
    /// Deals with `task`, for which `pool` has no room. The answer is the submitter's.
    ///
    /// It runs on the submitter's thread with no lock held, and a panic in it unwinds there. To
    /// offer the task again use `try_execute_task`, which does not call the handler.
    #[doc(alias = "rejectedExecution")]
    fn rejected(&self, task: Task, pool: &PoolHandle) -> Result<(), Rejected>;
}

impl<F> RejectedExecutionHandler for F
where
    F: Fn(Task, &PoolHandle) -> Result<(), Rejected> + Send + Sync,
{
    fn rejected(&self, task: Task, pool: &PoolHandle) -> Result<(), Rejected> {
        self(task, pool)
    }
}
