//! The errors. Each is `Error + Send + Sync + 'static`.

use super::panic::Panic;
use std::error::Error;
use std::fmt;

/// Why a task gave no result.
///
/// ```
/// use executor_core::{FutureTask, TaskError};
///
/// let (task, handle) = FutureTask::new(|| 42).split();
/// drop(task);
/// assert!(matches!(handle.join(), Err(TaskError::Cancelled)));
/// ```
#[derive(Debug)]
#[non_exhaustive]
#[doc(alias("ExecutionException", "CancellationException"))]
pub enum TaskError {
    /// It was cancelled, or dropped without having run.
    Cancelled,
    /// It panicked.
    Panicked(Panic),
    /// A worker joined a task that is queued in its own pool, whose strict order forbids running
    /// it early. The task stays queued.
    WouldDeadlock,
    /// It had not started by its [`Deadline`](crate::Deadline), or within its executor's queue timeout.
    Expired,
    /// It was dropped unrun by an overloaded executor: see [`Shedding`](crate::Shedding).
    Shed,
}

impl fmt::Display for TaskError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cancelled => f.write_str("the task was cancelled"),
            Self::Panicked(panic) => panic.fmt(f),
            Self::Expired => f.write_str("the task expired before it could start"),
            Self::Shed => f.write_str("the task was shed, because its executor is overloaded"),
            Self::WouldDeadlock => f.write_str(
                "a worker cannot wait for a task that is queued behind it in strict order; \
                 join it from another thread",
            ),
        }
    }
}

impl Error for TaskError {}

/// Why a timed wait ended early.
///
/// ```
/// use executor_core::{FutureTask, WaitError};
/// use std::time::Duration;
///
/// let (_never_run, handle) = FutureTask::new(|| 42).split();
/// assert_eq!(handle.wait_timeout(Duration::ZERO), Err(WaitError::TimedOut));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WaitError {
    /// The time ran out.
    #[doc(alias = "TimeoutException")]
    TimedOut,
    /// The waiting task was [interrupted](crate::interrupt).
    Interrupted,
}

impl fmt::Display for WaitError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TimedOut => f.write_str("the wait timed out"),
            Self::Interrupted => Interrupted.fmt(f),
        }
    }
}

impl Error for WaitError {}

impl From<Interrupted> for WaitError {
    fn from(_: Interrupted) -> Self {
        Self::Interrupted
    }
}

/// The running task was asked to stop: see [`interrupt`](crate::interrupt).
///
/// ```
/// use executor_core::{Interrupted, interrupt};
///
/// fn count(to: u32) -> Result<u32, Interrupted> {
///     (0..to).try_fold(0, |count, _| interrupt::check().map(|()| count + 1))
/// }
/// assert_eq!(count(10), Ok(10));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[doc(alias = "InterruptedException")]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the task was interrupted")
    }
}

impl Error for Interrupted {}

/// A setting that cannot work. The message names the values; nothing was changed.
///
/// ```
/// use executor_core::ConfigError;
///
/// let error = ConfigError::new("the capacity is 0; it must be at least 1");
/// assert!(error.to_string().contains("capacity is 0"));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[doc(alias = "IllegalArgumentException")]
pub struct ConfigError(String);

impl ConfigError {
    /// For your own executors and queues. Say what was wrong, with the values, and what to do.
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid configuration: {}", self.0)
    }
}

impl Error for ConfigError {}
