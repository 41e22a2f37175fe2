//! The errors of `invoke_any`.

use crate::error::{TaskError, WaitError};
use crate::service::rejected::Rejected;
use std::error::Error;
use std::{fmt, io};

/// Why [`invoke_any`](crate::ExecutorExt::invoke_any) has no value.
#[derive(Debug)]
#[non_exhaustive]
pub enum InvokeError<E> {
    /// It was given no tasks.
    Empty,
    /// Every task failed. The failures are in the order in which the tasks were given.
    AllFailed(Vec<Failure<E>>),
    /// The executor refused a task, and none of the earlier ones succeeded.
    Rejected(Rejected),
    /// The time ran out, or the waiting task was interrupted.
    Wait(WaitError),
}

/// How one task of [`InvokeError::AllFailed`] failed.
#[derive(Debug)]
pub enum Failure<E> {
    /// It returned this error.
    Returned(E),
    /// It panicked or was cancelled.
    Task(TaskError),
}

impl<E: fmt::Display> fmt::Display for InvokeError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("there were no tasks to invoke"),
            Self::AllFailed(failures) => {
                write!(f, "all {} tasks failed", failures.len())?;
                (failures.first()).map_or(Ok(()), |first| write!(f, "; the first: {first}"))
            }
            Self::Rejected(rejected) => f.write_str(&rejected.summary()),
            Self::Wait(error) => error.fmt(f),
        }
    }
}

impl<E: fmt::Display> fmt::Display for Failure<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Returned(error) => error.fmt(f),
            Self::Task(error) => error.fmt(f),
        }
    }
}

/// The message includes that of the error within, so the source is the one after. `E` need not be
/// an `Error`, so its sources are not reached.
impl<E: fmt::Debug + fmt::Display> Error for InvokeError<E> {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        match self {
            Self::Rejected(rejected) => rejected.source(),
            _ => None,
        }
    }
}

/// The kind is `TimedOut` or `Other`.
impl<E: fmt::Debug + fmt::Display + Send + Sync + 'static> From<InvokeError<E>> for io::Error {
    fn from(error: InvokeError<E>) -> Self {
        match error {
            InvokeError::Wait(WaitError::TimedOut) => Self::new(io::ErrorKind::TimedOut, error),
            _ => Self::other(error),
        }
    }
}

impl<E: fmt::Debug + fmt::Display> Error for Failure<E> {}
