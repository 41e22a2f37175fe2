//! Why a stage failed.

use executor_core::{Panic, RejectReason, TaskError};
use std::error::Error;
use std::sync::Arc;
use std::{fmt, io};

/// What the closures that return `Result` may fail with: any error, or a string.
pub(crate) type AnyError = Box<dyn Error + Send + Sync>;

/// The root cause of a stage's failure. It passes down a chain as it is, and is never wrapped.
///
/// ```
/// use executor_completable::CompletableFuture;
/// use std::num::ParseIntError;
///
/// let parsed = CompletableFuture::completed("tea").then_try_apply(str::parse::<u32>);
/// let error = parsed.then_apply(|n| n + 1).join().unwrap_err();
/// assert!(error.downcast_ref::<ParseIntError>().is_some());
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
#[doc(alias = "CompletionException")]
pub enum StageError {
    /// A closure returned this error, or it was given to `complete_exceptionally`.
    Failed(Arc<dyn Error + Send + Sync>),
    /// A closure panicked.
    Panicked(Arc<Panic>),
    /// An executor refused the stage's task, or a scheduler its timer.
    Rejected(RejectReason),
    /// It was cancelled, or an executor dropped its task or timer without running it.
    Cancelled,
    /// Its time ran out.
    TimedOut,
    /// Its [`Completer`](crate::Completer) was dropped.
    Abandoned,
    /// Its task [expired](TaskError::Expired) without having started.
    Expired,
    /// Its task was [shed](TaskError::Shed) by an overloaded executor.
    Shed,
}

impl StageError {
    /// The error in [`Failed`](Self::Failed), if it is an `E`.
    pub fn downcast_ref<E: Error + 'static>(&self) -> Option<&E> {
        match self {
            Self::Failed(error) => error.downcast_ref(),
            _ => None,
        }
    }

    /// A `StageError` that is thrown again stays what it was.
    pub(crate) fn thrown(error: AnyError) -> Self {
        match error.downcast() {
            Ok(again) => *again,
            Err(error) => Self::Failed(error.into()),
        }
    }
}

impl From<TaskError> for StageError {
    fn from(error: TaskError) -> Self {
        match error {
            TaskError::Cancelled => Self::Cancelled,
            TaskError::Expired => Self::Expired,
            TaskError::Shed => Self::Shed,
            TaskError::Panicked(panic) => Self::Panicked(panic.into()),
            TaskError::WouldDeadlock => Self::Rejected(RejectReason::WouldDeadlock),
            other => Self::Failed(Arc::new(other)),
        }
    }
}

impl fmt::Display for StageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failed(error) => write!(f, "a stage failed: {error}"),
            Self::Panicked(panic) => write!(f, "a stage {panic}"),
            Self::Rejected(reason) => write!(f, "a stage was rejected: {reason}"),
            Self::Cancelled => f.write_str("a stage was cancelled"),
            Self::Expired => f.write_str("a stage expired before it could start"),
            Self::Shed => f.write_str("a stage was shed, because its executor is overloaded"),
            Self::TimedOut => f.write_str("a stage timed out"),
            Self::Abandoned => f.write_str("a stage's completer was dropped without completing it"),
        }
    }
}

/// The message includes that of a [`Failed`](Self::Failed) error, so the source is the one after.
impl Error for StageError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        match self {
            Self::Failed(error) => error.source(),
            _ => None,
        }
    }
}

/// The kind is `TimedOut`, or that of an `io::Error` that a closure returned, or else `Other`. It is
/// never `Interrupted`, on which the standard library retries.
impl From<StageError> for io::Error {
    fn from(error: StageError) -> Self {
        let kind = match (&error, error.downcast_ref::<Self>()) {
            (StageError::TimedOut | StageError::Expired, _) => io::ErrorKind::TimedOut,
            (_, Some(cause)) if cause.kind() != io::ErrorKind::Interrupted => cause.kind(),
            _ => io::ErrorKind::Other,
        };
        Self::new(kind, error)
    }
}
