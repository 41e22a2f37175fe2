//! The scope in which one task's failure does not affect the others.

use super::borrows::Borrows;
use super::handle::ScopedHandle;
use crate::compose::batch::{Batch, CancelCause, NotSubmitted, TaskGroup};
use crate::error::{TaskError, WaitError};
use crate::service::executor::Executor;
use crate::service::rejected::{RejectReason, Rejected};
use crate::sync::Arc;
use crate::task::{Body, Once, RawTask, Task};
use crate::wait::blocking_call::Wait;
use std::fmt;
use std::marker::PhantomData;

/// Submits tasks that may borrow from outside the scope. Made by
/// [`scope`](crate::ExecutorExt::scope).
///
/// ```
/// use executor_core::{DirectExecutor, prelude::*};
///
/// let mut rows = [[3, 1, 2], [9, 8, 7]];
/// DirectExecutor.scope(|scope| {
///     for row in &mut rows {
///         scope.submit(|| row.sort()).unwrap();
///     }
/// });
/// assert_eq!(rows, [[1, 2, 3], [7, 8, 9]]);
/// ```
///
/// `'scope` is the time during which tasks run, and `'env` that of what they may borrow.
pub struct Scope<'scope, 'env: 'scope> {
    pub(crate) executor: &'scope dyn Executor,
    pub(crate) batch: Batch,
    pub(super) borrows: Borrows<'scope>,
    pub(super) _invariant: PhantomData<&'env mut &'env ()>,
}

impl<'scope, 'env> Scope<'scope, 'env> {
    /// Runs `f` on the scope's executor. Tasks may call this too.
    ///
    /// If the executor is full, this waits for room, and an interrupt ends that wait. A task of
    /// the scope does not wait, since the others may be waiting for it:
    /// it runs `f` itself, or gets `WouldDeadlock` where the order is strict. So a full
    /// executor is an error only if the scope has no task outstanding.
    ///
    /// The task in a refusal is cancelled and empty, since it may borrow.
    #[doc(alias = "fork")]
    pub fn submit<T: Send + 'scope>(
        &'scope self,
        f: impl FnOnce() -> T + Send + 'scope,
    ) -> Result<ScopedHandle<'scope, T>, Rejected> {
        self.submit_body(Once::new(f), ())
    }

    /// Cancels and interrupts the unfinished tasks, and every one that is submitted from now on.
    ///
    /// It does not wait for them to stop; the scope's exit does.
    pub fn cancel_all(&self) {
        self.batch.group.cancel(CancelCause::Unneeded);
    }

    /// Whether the scope has been cancelled: by hand, a failure, an interrupt or its deadline.
    #[doc(alias = "isCancelled")]
    pub fn is_cancelled(&self) -> bool {
        self.batch.is_cancelled()
    }

    /// A way to cancel the scope from anywhere, such as a Ctrl-C handler.
    pub fn canceller(&self) -> ScopeCanceller {
        ScopeCanceller(Arc::clone(&self.batch.group))
    }

    pub(super) fn submit_body<B: Body<Output: 'scope> + 'scope>(
        &'scope self,
        body: B,
        shared: B::Shared,
    ) -> Result<ScopedHandle<'scope, B::Output>, Rejected> {
        let (task, result) = self.borrows.task(body, shared);
        self.batch.enforce_deadline();
        let mut wait = Wait::interruptible(self.batch.time_left());
        let submitted =
            match self
                .batch
                .submit(self.executor, (task, result.raw()), &mut wait, None)
            {
                Ok(()) | Err(NotSubmitted::Postponed(_)) => Ok(()),
                Err(NotSubmitted::Refused(refused)) => Err(refused),
                Err(NotSubmitted::WaitEnded(WaitError::TimedOut, _cancelled)) => {
                    self.batch.group.cancel(CancelCause::TimedOut);
                    Ok(())
                }
                // The scope's own cancel interrupts its tasks, and that is no refusal.
                Err(NotSubmitted::WaitEnded(_, task))
                    if task.is_cancelled() && !self.batch.is_called_by_owner() =>
                {
                    Ok(())
                }
                Err(NotSubmitted::WaitEnded(_, task)) => {
                    Err(Rejected::new(task, RejectReason::Interrupted))
                }
            };
        submitted.inspect_err(|_| _ = result.raw().cancel_and_interrupt())?;
        Ok(ScopedHandle::new(result, &self.batch))
    }

    /// Creates a task of this scope, and leaves it to the caller to submit it.
    pub(crate) fn prepare<T: Send + 'scope>(
        &'scope self,
        f: impl FnOnce() -> T + Send + 'scope,
    ) -> (Task, ScopedHandle<'scope, T>) {
        let (task, result) = self.borrows.task(Once::new(f), ());
        (task, ScopedHandle::new(result, &self.batch))
    }

    /// The first step of the exit. It fails if it had to cancel tasks that are queued behind the
    /// caller in strict order.
    pub(super) fn await_tasks(&self) -> Result<(), TaskError> {
        let mut outcome = Ok(());
        let mut give_up = |stuck: RawTask| {
            if stuck.cancel() {
                outcome = Err(TaskError::WouldDeadlock);
            }
        };
        (self.batch).wait_or_cancel(|wait| self.batch.await_all(wait, &mut give_up));
        outcome
    }
}

impl fmt::Debug for Scope<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Scope")
            .field("cancelled", &self.batch.group.cancel_cause().is_some()))
        .finish_non_exhaustive()
    }
}

/// Cancels a scope from anywhere. It borrows nothing. Made by [`Scope::canceller`].
///
/// ```
/// use executor_core::{DirectExecutor, ScopeError, TaskError, prelude::*};
///
/// let outcome = DirectExecutor.try_scope(|scope| {
///     let canceller = scope.canceller();
///     std::thread::spawn(move || canceller.cancel()).join().unwrap();
///     assert!(scope.submit(|| Ok::<_, ()>(()))?.is_cancelled());
///     Ok(())
/// });
/// assert!(matches!(outcome, Err(ScopeError::Task(TaskError::Cancelled))));
/// ```
#[derive(Clone)]
pub struct ScopeCanceller(Arc<TaskGroup>);

impl ScopeCanceller {
    /// Cancels and interrupts the scope's tasks, present and future, and fails a `try_scope` with
    /// [`TaskError::Cancelled`]. It does not wait, and does nothing once the scope has ended.
    ///
    /// It takes locks and runs destructors, so call it from a thread and not in a signal handler.
    pub fn cancel(&self) {
        self.0.cancel(CancelCause::Interrupted);
    }
}

impl fmt::Debug for ScopeCanceller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScopeCanceller").finish_non_exhaustive()
    }
}
