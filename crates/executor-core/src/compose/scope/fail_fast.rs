//! A scope in which the first failure cancels the rest.

use super::loans::{self, Loans};
use super::{Scope, ScopedHandle};
use crate::future::{Body, RawTask};
use crate::sync::Ordering::Relaxed;
use crate::sync::{Arc, AtomicBool, Mutex};
use crate::{Executor, Panic, Rejected, TaskError, WaitError};
use std::error::Error;
use std::fmt;
use std::pin::Pin;
use std::time::Duration;

/// Submits tasks that may borrow and may fail; the first failure cancels the others. Made by
/// [`try_scope`](crate::ExecutorExt::try_scope).
///
/// ```
/// use executor_core::{DirectExecutor, ScopeError, prelude::*};
///
/// let add = |left: &str, right: &str| {
///     DirectExecutor.try_scope(|scope| {
///         let left = scope.submit(|| left.parse::<u32>())?;
///         let right = scope.submit(|| right.parse::<u32>())?;
///         Ok(left.join()? + right.join()?)
///     })
/// };
/// assert_eq!(add("40", "2").unwrap(), 42);
/// assert!(matches!(add("40", "two"), Err(ScopeError::Failed(_))));
/// ```
#[doc(alias("StructuredTaskScope", "ShutdownOnFailure"))]
// Without `E: 'env`, a lifetime in `E` would make the compiler ask as much of every borrow.
pub struct TryScope<'scope, 'env: 'scope, E: 'env> {
    scope: Scope<'scope, 'env>,
    /// It is set before the tasks are cancelled, so it is the cause and not an effect.
    first_failure: Mutex<Option<ScopeError<E>>>,
}

/// Why a [`TryScope`] has no value. `?` makes one of a [`Rejected`] or a [`TaskError`]; for an
/// error of the body's own, write `.map_err(ScopeError::Failed)?`.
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
    /// A task panicked, was dropped by the executor, or could not be joined.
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

pub(crate) fn try_scope<'env, R, E: 'env>(
    executor: &dyn Executor,
    timeout: Duration,
    body: impl for<'scope> FnOnce(&'scope TryScope<'scope, 'env, E>) -> Result<R, ScopeError<E>>,
) -> Result<R, ScopeError<E>> {
    loans::enter(executor, timeout, |this| {
        let value = body(this).map_err(|error| this.fail(error));
        if let Err(error) = this.scope.await_tasks() {
            this.fail(error.into());
        }
        let failure = this.first_failure.lock().take();
        match (failure, value) {
            (Some(ScopeError::Task(TaskError::Panicked(panic))), _) => {
                Err(TaskError::Panicked(panic.claim()).into())
            }
            (Some(failure), _) => Err(failure),
            (None, Ok(value)) if !this.scope.has_timed_out() => Ok(value),
            (None, _) => Err(ScopeError::TimedOut),
        }
    })
}

impl<'scope, 'env, E> TryScope<'scope, 'env, E> {
    pub(super) fn new(
        executor: &'scope dyn Executor,
        timeout: Duration,
        loans: Loans<'scope>,
    ) -> Self {
        Self {
            scope: Scope::new(executor, timeout, loans),
            first_failure: Mutex::default(),
        }
    }

    /// Like [`Scope::submit`], but the scope fails if `f` returns an error, panics, or is dropped
    /// unrun by the executor.
    ///
    /// The scope then takes the error, and the handle is cancelled like all the others. The
    /// error of a task that has been cancelled is ignored.
    #[doc(alias = "fork")]
    pub fn submit<T: Send + 'scope>(
        &'scope self,
        f: impl FnOnce() -> Result<T, E> + Send + 'scope,
    ) -> Result<ScopedHandle<'scope, T>, Rejected>
    where
        E: Send,
    {
        let is_excused = Arc::new(AtomicBool::new(false));
        let body = Fallible {
            f: Some(f),
            scope: self,
            is_excused: Arc::clone(&is_excused),
        };
        self.scope.submit_body(body, is_excused)
    }

    /// As [`Scope::cancel_all`]. That is no failure: the scope returns what its body does.
    pub fn cancel_all(&self) {
        self.scope.cancel_all();
    }

    /// As [`Scope::is_cancelled`].
    pub fn is_cancelled(&self) -> bool {
        self.scope.is_cancelled()
    }

    /// The same scope, for maps and for tasks whose failure is not to cancel the others.
    pub fn as_scope(&self) -> &Scope<'scope, 'env> {
        &self.scope
    }

    fn fail(&self, failure: ScopeError<E>) {
        let mut first = self.first_failure.lock();
        if first.is_some() || self.scope.has_timed_out() {
            // The failure is dropped after the lock. If it is a panic, that reports it.
            return;
        }
        *first = Some(failure);
        drop(first);
        self.cancel_all();
    }
}

/// The body of a task that reports its failure to the scope.
struct Fallible<'scope, 'env, F, E> {
    f: Option<F>,
    scope: &'scope TryScope<'scope, 'env, E>,
    /// Tells a cancel, which somebody meant, from an executor's dropping the task. The cell has a
    /// copy, and the thread that sets it is the one that then drops this.
    is_excused: Arc<AtomicBool>,
}

// The closure is moved out to be called, and never pinned.
impl<F, E> Unpin for Fallible<'_, '_, F, E> {}

impl<T: Send, E: Send, F: FnOnce() -> Result<T, E> + Send> Body for Fallible<'_, '_, F, E> {
    type Output = T;
    type Shared = Arc<AtomicBool>;

    fn step(mut self: Pin<&mut Self>, raw: &RawTask<Self::Shared>) -> Option<T> {
        match self.f.take()?() {
            Ok(value) => return Some(value),
            // A cancel of the scope may have reached what this task waited for, and not yet this.
            Err(_) if raw.is_cancelled() || self.scope.scope.loans.is_cancelled() => {}
            Err(error) => self.scope.fail(ScopeError::Failed(error)),
        }
        // There is no output. As a task, a body that asks for another step is cancelled.
        None
    }

    fn panicked(&self, panic: Panic) -> Option<Panic> {
        if self.scope.is_cancelled() {
            return Some(panic);
        }
        self.scope.fail(TaskError::Panicked(panic).into());
        None
    }

    fn cancelled(raw: &RawTask<Self::Shared>) {
        raw.shared().store(true, Relaxed);
    }
}

impl<F, E> Drop for Fallible<'_, '_, F, E> {
    fn drop(&mut self) {
        if self.f.is_some() && !self.is_excused.load(Relaxed) && !self.scope.is_cancelled() {
            self.scope.fail(TaskError::Cancelled.into());
        }
    }
}

impl<E> fmt::Debug for TryScope<'_, '_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TryScope").field(&self.scope).finish()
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

impl<E: fmt::Display> fmt::Display for ScopeError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failed(error) => error.fmt(f),
            Self::Task(error) => error.fmt(f),
            Self::Rejected(rejected) => rejected.fmt(f),
            Self::TimedOut => f.write_str("the scope's deadline passed before its tasks were done"),
        }
    }
}

impl<E: fmt::Debug + fmt::Display> Error for ScopeError<E> {}
