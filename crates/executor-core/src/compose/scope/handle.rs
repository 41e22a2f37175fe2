//! The waiting side of a scoped task.

use super::borrows::ScopedResult;
use crate::compose::batch::Batch;
use crate::error::{Interrupted, TaskError, WaitError};
use crate::future::{CancelOnDrop, Canceller, Exited};
use crate::task::{RawTask, TaskState};
use crate::wait::blocking_call::Wait;
use std::fmt;
use std::time::Duration;

/// The result of a task in a [`Scope`](crate::Scope). Dropping it detaches the task, for which the scope still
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
    result: ScopedResult<'scope, T>,
    batch: &'scope Batch,
}

impl<'scope, T> ScopedHandle<'scope, T> {
    pub(super) fn new(result: ScopedResult<'scope, T>, batch: &'scope Batch) -> Self {
        Self { result, batch }
    }

    pub(crate) fn raw(&self) -> &RawTask {
        self.result.raw()
    }

    /// Waits for the result, as [`TaskHandle::join`](crate::TaskHandle::join) does.
    ///
    /// At the scope's deadline the task is cancelled. So is one that is answered with
    /// [`TaskError::WouldDeadlock`], since the scope could not wait for it either.
    #[doc(alias = "get")]
    pub fn join(self) -> Result<T, TaskError> {
        if self.batch.is_timed() {
            self.batch.wait_or_cancel(|wait| self.raw().wait(wait));
        }
        self.result.join()
    }

    /// As [`TaskHandle::wait`](crate::TaskHandle::wait).
    pub fn wait(&self) -> Result<(), Interrupted> {
        self.wait_timeout(Duration::MAX).map_err(|_| Interrupted)
    }

    /// As [`TaskHandle::wait_timeout`](crate::TaskHandle::wait_timeout).
    pub fn wait_timeout(&self, timeout: Duration) -> Result<(), WaitError> {
        let (raw, time_left) = (self.raw(), self.batch.time_left());
        match raw.wait(&mut Wait::interruptible(timeout.min(time_left))) {
            Err(WaitError::TimedOut) if time_left <= timeout => {
                self.batch.wait_or_cancel(|wait| raw.wait(wait));
                Ok(())
            }
            waited => waited,
        }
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

    /// Has a drop of the handle cancel and interrupt the task, where it would detach it.
    pub fn cancel_on_drop(self) -> CancelOnDrop<Self> {
        CancelOnDrop::new(self, Self::cancel_and_interrupt)
    }

    /// A way to wait until the task has stopped running, which a cancel does not wait for.
    pub fn exited(&self) -> Exited {
        Exited::new(self.raw())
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
