//! What passes from one stage to the next.

use super::exception::{Exception, catch};
use super::value::Value;
use crate::error::StageError;
use executor_core::sync::{Arc, Mutex};
use std::mem;

/// A value or a failure. The value's type is known only to the future and to the closures.
pub(crate) enum Outcome {
    Sole(Value),
    /// A value that several want. Each clones it when it needs it, and the last one moves it.
    Shared(Arc<SharedValue>),
    Failed(Exception),
}

/// Clones a value. Only `Clone for CompletableFuture` knows that it can be done, and supplies this.
pub(crate) type Cloner = Arc<dyn Fn(&Value) -> Value + Send + Sync>;

pub(crate) fn cloner_from<T: Send + 'static>(clone: fn(&T) -> T) -> Cloner {
    Arc::new(move |value| Value::new(clone(value.get())))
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
    pub(crate) fn from_result<T: Send + 'static>(result: Result<T, impl Into<Exception>>) -> Self {
        result.map_or_else(|exception| Self::Failed(exception.into()), Self::of)
    }

    #[inline]
    pub(crate) fn is_failure(&self) -> bool {
        matches!(self, Self::Failed(_))
    }

    /// The same outcome twice. Runs no user code.
    pub(super) fn split(self, cloner: Option<&Cloner>) -> (Self, Self) {
        let shared = match self {
            Self::Failed(exception) => {
                return (Self::Failed(exception.clone()), Self::Failed(exception));
            }
            Self::Shared(shared) => shared,
            Self::Sole(value) => Arc::new(SharedValue {
                value: Mutex::new(value),
                cloner: Arc::clone(cloner.expect("a second reader comes only from a clone")),
            }),
        };
        (Self::Shared(Arc::clone(&shared)), Self::Shared(shared))
    }

    /// The value, which must be a `T`. A panic in its `clone` becomes the failure.
    #[inline]
    pub(crate) fn open<T: 'static>(self) -> Result<T, Exception> {
        match self {
            Self::Sole(value) => Ok(value.take()),
            Self::Shared(shared) => shared.clone_or_move().map(Value::take),
            Self::Failed(exception) => Err(exception),
        }
    }
}

impl SharedValue {
    fn clone_or_move(self: Arc<Self>) -> Result<Value, Exception> {
        match Arc::try_unwrap(self) {
            Ok(last) => Ok(mem::replace(&mut *last.value.lock(), Value::new(()))),
            Err(shared) => catch(|| (shared.cloner)(&shared.value.lock())),
        }
    }
}
