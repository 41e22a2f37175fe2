//! A scope in which the first failure cancels the rest.

use super::error::ScopeError;
use super::handle::ScopedHandle;
use super::plain::{Scope, ScopeCanceller};
use crate::compose::batch::CancelCause;
use crate::error::{Panic, TaskError};
use crate::interrupt;
use crate::service::rejected::Rejected;
use crate::sync::Ordering::Relaxed;
use crate::sync::{Arc, AtomicBool, Mutex};
use crate::task::{Body, RawTask};
use std::fmt;
use std::pin::Pin;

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
    pub(super) scope: Scope<'scope, 'env>,
    /// It is set before the tasks are cancelled, so it is the cause and not an effect.
    pub(super) first_failure: Mutex<Option<ScopeError<E>>>,
}

impl<'scope, 'env, E> TryScope<'scope, 'env, E> {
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
        let was_cancelled = Arc::new(AtomicBool::new(false));
        let body = Fallible {
            f: Some(f),
            scope: self,
            was_cancelled: Arc::clone(&was_cancelled),
        };
        self.scope.submit_body(body, was_cancelled)
    }

    /// As [`Scope::cancel_all`]. That is no failure: the scope returns what its body does.
    pub fn cancel_all(&self) {
        self.scope.cancel_all();
    }

    /// As [`Scope::is_cancelled`].
    pub fn is_cancelled(&self) -> bool {
        self.scope.is_cancelled()
    }

    /// As [`Scope::canceller`].
    pub fn canceller(&self) -> ScopeCanceller {
        self.scope.canceller()
    }

    /// The same scope, for maps and for tasks whose failure is not to cancel the others.
    pub fn as_scope(&self) -> &Scope<'scope, 'env> {
        &self.scope
    }

    /// Waits for the tasks, and combines what became of them with what the body `returned`.
    pub(super) fn finish<R>(&self, returned: Result<R, ScopeError<E>>) -> Result<R, ScopeError<E>> {
        let value = returned.map_err(|error| self.fail(error));
        if let Err(error) = self.scope.await_tasks() {
            self.fail(error.into());
        }
        // The tasks may have seen a `shutdown_now` and returned before it was passed on to them.
        if interrupt::is_requested() {
            self.scope.batch.group.cancel(CancelCause::Interrupted);
        }
        let failure = self.first_failure.lock().take();
        match (failure, self.scope.batch.group.cancel_cause(), value) {
            (Some(ScopeError::Task(TaskError::Panicked(panic))), ..) => {
                Err(TaskError::Panicked(panic.claim()).into())
            }
            (Some(failure), ..) => Err(failure),
            (None, None | Some(CancelCause::Unneeded), Ok(value)) => Ok(value),
            (None, Some(CancelCause::TimedOut), _) => Err(ScopeError::TimedOut),
            (None, ..) => Err(TaskError::Cancelled.into()),
        }
    }

    fn fail(&self, failure: ScopeError<E>) {
        let cause = self.scope.batch.group.cancel_cause();
        let mut first = self.first_failure.lock();
        if first.is_some() || cause.is_some_and(|cause| cause != CancelCause::Unneeded) {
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
    was_cancelled: Arc<AtomicBool>,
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
            Err(_)
                if raw.is_cancelled() || self.scope.scope.batch.group.cancel_cause().is_some() => {}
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

    fn expired(self: Pin<&mut Self>, _: &RawTask<Self::Shared>, error: TaskError) {
        self.scope.fail(error.into());
    }

    fn cancelled(raw: &RawTask<Self::Shared>) {
        raw.shared().store(true, Relaxed);
    }
}

impl<F, E> Drop for Fallible<'_, '_, F, E> {
    fn drop(&mut self) {
        if self.f.is_some() && !self.was_cancelled.load(Relaxed) && !self.scope.is_cancelled() {
            self.scope.fail(TaskError::Cancelled.into());
        }
    }
}

impl<E> fmt::Debug for TryScope<'_, '_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TryScope").field(&self.scope).finish()
    }
}
