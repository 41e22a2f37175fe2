//! What passes from one stage to the next.

use super::value::Value;
use crate::StageError;
use crate::error::AnyError;
use executor_core::Panic;
use executor_core::runtime::contain;
use executor_core::sync::{Arc, Mutex};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A value or a failure. The value's type is known only to the future and to the closures.
pub(crate) enum Outcome {
    Sole(Value),
    /// A value that several want. Each clones it when it needs it, and the last one moves it.
    Shared(Arc<SharedValue>),
    Failed(Fault),
}

/// Clones a value. Only `Clone for CompletableFuture` knows that it can be done, and supplies this.
pub(crate) type Cloner = fn(&Value) -> Value;

pub(crate) fn clone_as<T: Clone + Send + 'static>(value: &Value) -> Value {
    Value::new(value.get::<T>().clone())
}

pub(crate) struct SharedValue {
    /// The value need not be `Sync`, so clones take turns. The lock guards nothing else.
    value: Mutex<Value>,
    cloner: Cloner,
}

impl Outcome {
    #[inline]
    pub(crate) fn of<T: Send + 'static>(value: T) -> Self {
        Self::Sole(Value::new(value))
    }

    pub(crate) fn error(error: StageError) -> Self {
        Self::Failed(error.into())
    }

    #[inline]
    pub(crate) fn from_result<T: Send + 'static>(result: Result<T, impl Into<Fault>>) -> Self {
        result.map_or_else(|fault| Self::Failed(fault.into()), Self::of)
    }

    #[inline]
    pub(crate) fn is_failure(&self) -> bool {
        matches!(self, Self::Failed(_))
    }

    /// The same outcome twice. Runs no user code.
    pub(super) fn split(self, cloner: Option<Cloner>) -> (Self, Self) {
        let shared = match self {
            Self::Failed(fault) => return (Self::Failed(fault.clone()), Self::Failed(fault)),
            Self::Shared(shared) => shared,
            Self::Sole(value) => Arc::new(SharedValue {
                value: Mutex::new(value),
                cloner: cloner.expect("a second reader comes only from a clone"),
            }),
        };
        (Self::Shared(Arc::clone(&shared)), Self::Shared(shared))
    }

    /// The value, which must be a `T`. A panic in its `clone` becomes the failure.
    #[inline]
    pub(crate) fn open<T: 'static>(self) -> Result<T, Fault> {
        match self {
            Self::Sole(value) => Ok(value.take()),
            Self::Shared(shared) => shared.clone_or_move().map(Value::take),
            Self::Failed(fault) => Err(fault),
        }
    }
}

impl SharedValue {
    fn clone_or_move(self: Arc<Self>) -> Result<Value, Fault> {
        match Arc::try_unwrap(self) {
            Ok(last) => Ok(std::mem::replace(&mut *last.value.lock(), Value::new(()))),
            Err(shared) => catch(|| (shared.cloner)(&shared.value.lock())),
        }
    }
}

/// A failure on its way down a chain.
///
/// A panic in it stays unclaimed until user code is shown it. So if it falls off the end of a
/// chain, it reports itself like the panic of a task whose handle was dropped.
#[derive(Clone)]
pub(crate) struct Fault(Arc<Mutex<Cause>>);

struct Cause {
    /// Exactly one of the two is present.
    error: Option<StageError>,
    unclaimed: Option<Panic>,
}

impl Fault {
    fn new(error: Option<StageError>, unclaimed: Option<Panic>) -> Self {
        Self(Arc::new(Mutex::new(Cause { error, unclaimed })))
    }

    pub(crate) fn thrown(error: impl Into<AnyError>) -> Self {
        StageError::thrown(error.into()).into()
    }

    /// The error, for user code to see.
    pub(crate) fn reveal(&self) -> StageError {
        let mut cause = self.0.lock();
        if let Some(panic) = cause.unclaimed.take() {
            cause.error = Some(StageError::Panicked(panic.claim().into()));
        }
        cause.error.clone().expect("a fault has a cause")
    }

    pub(crate) fn is_cancellation(&self) -> bool {
        matches!(self.0.lock().error, Some(StageError::Cancelled))
    }
}

impl From<StageError> for Fault {
    fn from(error: StageError) -> Self {
        Self::new(Some(error), None)
    }
}

impl Drop for Cause {
    fn drop(&mut self) {
        contain(|| self.error = None);
    }
}

/// Runs user code, and makes a failure of its panic.
#[inline]
pub(crate) fn catch<R>(user_code: impl FnOnce() -> R) -> Result<R, Fault> {
    catch_unwind(AssertUnwindSafe(user_code))
        .map_err(|payload| Fault::new(None, Some(Panic::caught(payload, None))))
}
