//! An executor's counts.

use std::fmt;

/// An executor's counts. They are exact when it is at rest; under load each is read at a slightly
/// different moment, and a handle can have its result before the task is counted.
///
/// ```
/// use executor_core::Stats;
///
/// let mut stats = Stats::default();
/// stats.queued = 3;
/// assert!(stats.to_string().contains("queued = 3"));
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Worker threads.
    #[doc(alias = "getPoolSize")]
    pub pool_size: usize,
    /// Workers that are running a task.
    #[doc(alias = "getActiveCount")]
    pub active: usize,
    /// The most workers that there have been at once.
    #[doc(alias = "getLargestPoolSize")]
    pub largest_pool_size: usize,
    /// Tasks that are waiting for a worker, cancelled ones included.
    pub queued: usize,
    /// Tasks that were accepted.
    #[doc(alias = "getTaskCount")]
    pub submitted: u64,
    /// Tasks whose body ran on a worker and ended in any way. Those that were skipped because
    /// they had been cancelled are not counted.
    #[doc(alias = "getCompletedTaskCount")]
    pub completed: u64,
    /// Times that a task was refused, or handed to a policy other than waiting.
    pub rejected: u64,
    /// Panics that were contained, in tasks, hooks or destructors, whether or not a handle took
    /// them.
    pub panicked: u64,
    /// Tasks that [expired](crate::TaskError::Expired), here or in a share of this executor.
    pub expired: u64,
    /// Tasks that were [shed](crate::TaskError::Shed), here or in a share of this executor.
    pub shed: u64,
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "pool size = {}, active = {}, queued = {}, completed = {}, rejected = {}, panicked = {}",
            self.pool_size, self.active, self.queued, self.completed, self.rejected, self.panicked,
        )?;
        match (self.expired, self.shed) {
            (0, 0) => Ok(()),
            (expired, shed) => write!(f, ", expired = {expired}, shed = {shed}"),
        }
    }
}
