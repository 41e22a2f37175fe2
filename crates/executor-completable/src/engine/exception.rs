//! Failures, and the panics among them that nobody has seen.

use crate::error::{AnyError, StageError};
use executor_core::runtime::contain;
use executor_core::sync::{Arc, Mutex};
use executor_core::{Panic, TaskError};
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A failure on its way down a chain.
///
/// A panic in it stays unclaimed until user code is shown it. So if it falls off the end of a
/// chain, it reports itself like the panic of a task whose handle was dropped.
#[derive(Clone)]
pub(crate) struct Exception(Arc<Root>);

struct Root(Mutex<Cause>);

enum Cause {
    Error(StageError),
    Unclaimed(Panic),
}

impl Exception {
    fn new(cause: Cause) -> Self {
        Self(Arc::new(Root(Mutex::new(cause))))
    }

    pub(crate) fn thrown(error: impl Into<AnyError>) -> Self {
        StageError::thrown(error.into()).into()
    }

    /// The error, for user code to see.
    pub(crate) fn reveal(&self) -> StageError {
        let mut cause = self.0.0.lock();
        let error = match cause.take() {
            Cause::Error(error) => error,
            Cause::Unclaimed(panic) => StageError::Panicked(panic.claim().into()),
        };
        *cause = Cause::Error(error.clone());
        error
    }

    pub(crate) fn is_cancellation(&self) -> bool {
        matches!(*self.0.0.lock(), Cause::Error(StageError::Cancelled))
    }
}

impl Cause {
    fn take(&mut self) -> Self {
        mem::replace(self, Self::Error(StageError::Abandoned))
    }
}

impl From<StageError> for Exception {
    fn from(error: StageError) -> Self {
        Self::new(Cause::Error(error))
    }
}

impl From<TaskError> for Exception {
    fn from(error: TaskError) -> Self {
        Self::new(match error {
            TaskError::Panicked(panic) => Cause::Unclaimed(panic),
            other => Cause::Error(other.into()),
        })
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        let cause = self.0.lock().take();
        contain(|| drop(cause));
    }
}

/// Runs user code, and makes a failure of its panic.
#[inline]
pub(crate) fn catch<R>(user_code: impl FnOnce() -> R) -> Result<R, Exception> {
    catch_unwind(AssertUnwindSafe(user_code))
        .map_err(|payload| Exception::new(Cause::Unclaimed(Panic::caught(payload, None))))
}
