//! The kinds of pool.

use std::fmt;

/// What a registered pool is. It displays as the file spells it.
///
/// ```
/// assert_eq!(executor_monitor::PoolKind::ForkJoin.to_string(), "fork_join");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PoolKind {
    /// A [`ThreadPoolExecutor`](crate::ThreadPoolExecutor).
    ThreadPool,
    /// A [`ScheduledThreadPoolExecutor`](crate::ScheduledThreadPoolExecutor).
    Scheduler,
    /// A [`ForkJoinPool`](crate::ForkJoinPool).
    ForkJoin,
    /// A [`ThreadPerTaskExecutor`](crate::ThreadPerTaskExecutor).
    ThreadPerTask,
    /// Any other [`ExecutorService`](crate::ExecutorService).
    Service,
    /// A [`Share`](crate::Share) of another executor.
    Share,
}

impl fmt::Display for PoolKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ThreadPool => "thread_pool",
            Self::Scheduler => "scheduler",
            Self::ForkJoin => "fork_join",
            Self::ThreadPerTask => "thread_per_task",
            Self::Service => "service",
            Self::Share => "share",
        })
    }
}
