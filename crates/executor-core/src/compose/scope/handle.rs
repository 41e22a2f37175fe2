//! The waiting side of a scoped task.

use super::Scope;
use super::loans::Claim;
use crate::future::{JoinRef, RawTask};
use crate::runtime::Wait;
use crate::{Canceller, Interrupted, TaskError, TaskState, WaitError};
use std::fmt;
use std::time::Duration;

/// The result of a task in a [`Scope`]. Dropping it detaches the task, for which the scope still
/// waits.
///
/// ```
/// use executor_core::{DirectExecutor, prelude::*};
///
/// let text = String::from("borrowed words");
/// let first = DirectExecutor.scope(|scope| {
///     let word = scope.submit(|| text.split(' ').next()).unwrap();
///     word.join().unwrap()
/// });
/// assert_eq!(first, Some("borrowed"));
/// ```
#[doc(alias = "Subtask")]
pub struct ScopedHandle<'scope, T> {
    claim: Claim<'scope, T>,
    scope: &'scope dyn Deadline,
}

/// What a handle needs of its scope, without the lifetime `'env`.
trait Deadline: Sync {
    /// If there is a deadline, waits until the task is done, and cancels the scope when it passes.
    fn bound(&self, task: &RawTask);
    fn wait(&self, task: &RawTask, timeout: Duration) -> Result<(), WaitError>;
}

impl Deadline for Scope<'_, '_> {
    fn bound(&self, task: &RawTask) {
        if self.is_timed() {
            self.outwait(|wait| task.wait(wait));
        }
    }

    fn wait(&self, task: &RawTask, timeout: Duration) -> Result<(), WaitError> {
        let time_left = self.time_left();
        match task.wait(&mut Wait::interruptible(timeout.min(time_left))) {
            Err(WaitError::TimedOut) if time_left <= timeout => {
                self.bound(task);
                Ok(())
            }
            waited => waited,
        }
    }
}

impl<'scope, T> ScopedHandle<'scope, T> {
    pub(super) fn new(claim: Claim<'scope, T>, scope: &'scope Scope<'scope, '_>) -> Self {
        Self { claim, scope }
    }

    pub(crate) fn raw(&self) -> &RawTask {
        self.claim.raw()
    }

    /// Waits for the result, as [`TaskHandle::join`](crate::TaskHandle::join) does.
    ///
    /// At the scope's deadline the task is cancelled. So is one that is answered with
    /// [`TaskError::WouldDeadlock`], since the scope could not wait for it either.
    #[doc(alias = "get")]
    pub fn join(self) -> Result<T, TaskError> {
        self.scope.bound(self.raw());
        let join = |join_ref: &mut JoinRef<T>| {
            join_ref.join().inspect_err(|_| _ = join_ref.raw().cancel())
        };
        self.claim.redeem(join).unwrap_or(Err(TaskError::Cancelled))
    }

    /// As [`TaskHandle::wait`](crate::TaskHandle::wait).
    pub fn wait(&self) -> Result<(), Interrupted> {
        self.wait_timeout(Duration::MAX).map_err(|_| Interrupted)
    }

    /// As [`TaskHandle::wait_timeout`](crate::TaskHandle::wait_timeout).
    pub fn wait_timeout(&self, timeout: Duration) -> Result<(), WaitError> {
        self.scope.wait(self.raw(), timeout)
    }

    /// As [`TaskHandle::cancel`](crate::TaskHandle::cancel).
    pub fn cancel(&self) -> bool {
        self.raw().cancel()
    }

    /// As [`TaskHandle::cancel_and_interrupt`](crate::TaskHandle::cancel_and_interrupt).
    pub fn cancel_and_interrupt(&self) -> bool {
        self.raw().cancel_and_interrupt()
    }

    /// A way to cancel the task from outside the scope.
    pub fn canceller(&self) -> Canceller {
        Canceller::new(self.raw())
    }

    /// How far the task has got.
    pub fn state(&self) -> TaskState {
        self.raw().state()
    }

    /// Whether the task has succeeded, panicked or been cancelled.
    pub fn is_done(&self) -> bool {
        self.raw().is_done()
    }

    /// Whether the task was cancelled, or dropped without having run.
    pub fn is_cancelled(&self) -> bool {
        self.raw().is_cancelled()
    }
}

impl<T> fmt::Debug for ScopedHandle<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ScopedHandle").field(self.raw()).finish()
    }
}
