//! The error of a scope in which the first failure cancels the rest.

use crate::error::{Interrupted, TaskError, WaitError};
use crate::service::rejected::Rejected;
use std::error::Error;
use std::{fmt, io};

/// Why a [`TryScope`](crate::TryScope) or a [fail-fast map](crate::FailFast) has no value.
///
/// `?` makes one of a [`Rejected`], a [`TaskError`], a [`MapError`](crate::MapError) or an
/// [`Interrupted`], and of an `io::Error` or a `Box<dyn Error + Send + Sync>` if that is `E`. For
/// any other error, use
/// [`try_scope_flat`](crate::ExecutorExt::try_scope_flat), or implement
/// `From<YourError> for ScopeError<YourError>`, or write `.map_err(ScopeError::Failed)?`.
///
/// ```
/// use executor_core::{DirectExecutor, ScopeError, prelude::*};
///
/// let outcome: Result<(), _> = DirectExecutor.try_scope(|_| Err(ScopeError::Failed("no tea")));
/// assert_eq!(outcome.unwrap_err().to_string(), "no tea");
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub enum ScopeError<E> {
    /// A task or the body returned this error.
    Failed(E),
    /// A task panicked, was dropped by the executor, or could not be joined. It is `Cancelled` too
    /// if the caller was interrupted, or a [`ScopeCanceller`](crate::ScopeCanceller) was used.
    Task(TaskError),
    /// The executor refused a task.
    Rejected(Rejected),
    /// The deadline passed.
    TimedOut,
}

impl<E: From<TaskError> + From<Rejected> + From<WaitError>> ScopeError<E> {
    /// The tasks' own type of error, where that can hold the others too, as `io::Error`,
    /// `Box<dyn Error>` and `anyhow::Error` can. A task's error keeps its type and its causes.
    ///
    /// ```
    /// use executor_core::{DirectExecutor, ScopeError, prelude::*};
    /// use std::{fs, io};
    ///
    /// let text = DirectExecutor
    ///     .try_scope(|scope| Ok(scope.submit(|| fs::read("no such file"))?.join()?))
    ///     .map_err(ScopeError::flatten);
    /// assert_eq!(text.unwrap_err().kind(), io::ErrorKind::NotFound);
    /// ```
    pub fn flatten(self) -> E {
        match self {
            Self::Failed(error) => error,
            Self::Task(error) => error.into(),
            Self::Rejected(rejected) => rejected.into(),
            Self::TimedOut => WaitError::TimedOut.into(),
        }
    }
}

impl<E> From<TaskError> for ScopeError<E> {
    fn from(error: TaskError) -> Self {
        Self::Task(error)
    }
}

impl<E> From<Rejected> for ScopeError<E> {
    fn from(rejected: Rejected) -> Self {
        Self::Rejected(rejected)
    }
}

impl<E> From<Interrupted> for ScopeError<E> {
    fn from(_: Interrupted) -> Self {
        Self::Task(TaskError::Cancelled)
    }
}

impl From<Box<dyn Error + Send + Sync>> for ScopeError<Box<dyn Error + Send + Sync>> {
    fn from(error: Box<dyn Error + Send + Sync>) -> Self {
        Self::Failed(error)
    }
}

impl From<io::Error> for ScopeError<io::Error> {
    fn from(error: io::Error) -> Self {
        Self::Failed(error)
    }
}

impl<E: fmt::Display> fmt::Display for ScopeError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failed(error) => error.fmt(f),
            Self::Task(error) => error.fmt(f),
            Self::Rejected(rejected) => f.write_str(&rejected.summary()),
            Self::TimedOut => f.write_str("the scope's deadline passed before its tasks were done"),
        }
    }
}

/// The message is that of the error within, so the source is the one after. `E` need not be an
/// `Error`, so its sources are not reached: [`flatten`](ScopeError::flatten) keeps them.
impl<E: fmt::Debug + fmt::Display> Error for ScopeError<E> {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        match self {
            Self::Rejected(rejected) => rejected.source(),
            _ => None,
        }
    }
}
