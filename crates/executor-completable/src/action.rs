//! Each kind of user closure, adapted to take any outcome.

use crate::engine::{Action, Fault, Flow, Outcome, catch};
use crate::error::AnyError;
use crate::{CompletableFuture, StageError};

#[inline]
pub(crate) fn value<T: Send + 'static>(value: T) -> Flow {
    Flow::Next(Outcome::of(value))
}

#[inline]
pub(crate) fn result<T: Send + 'static>(result: Result<T, impl Into<AnyError>>) -> Flow {
    Flow::Next(Outcome::from_result(result.map_err(Fault::thrown)))
}

#[inline]
pub(crate) fn future<T>(future: CompletableFuture<T>) -> Flow {
    Flow::Follow(future.into_handle())
}

/// Calls `f` with a value, and lets a failure pass.
#[inline]
pub(crate) fn on_value<T: 'static>(f: impl FnOnce(T) -> Flow + Send + 'static) -> impl Action {
    |input: Outcome| match input.open() {
        Ok(value) => f(value),
        Err(fault) => pass_by(f, Outcome::Failed(fault)),
    }
}

/// Calls `f` with a failure, and lets a value pass.
pub(crate) fn on_failure(f: impl FnOnce(StageError) -> Flow + Send + 'static) -> impl Action {
    |input| match input {
        Outcome::Failed(fault) => f(fault.reveal()),
        value => pass_by(f, value),
    }
}

/// Calls `f` with whichever there is.
pub(crate) fn on_both<T: 'static>(
    f: impl FnOnce(Result<T, StageError>) -> Flow + Send + 'static,
) -> impl Action {
    |input: Outcome| f(input.open().map_err(|fault| fault.reveal()))
}

/// Shows `f` the outcome and passes it on. A failure of `f` replaces a value, but not a failure.
pub(crate) fn observe<T: Send + 'static, E: Into<AnyError>>(
    f: impl FnOnce(Result<&T, &StageError>) -> Result<(), E> + Send + 'static,
) -> impl Action {
    |input: Outcome| match input.open() {
        Ok(value) => result(f(Ok(&value)).map(|()| value)),
        Err(fault) => {
            _ = catch(|| drop(f(Err(&fault.reveal()))));
            Flow::Next(Outcome::Failed(fault))
        }
    }
}

/// A panic in the destructor of a closure that was not called must not replace the outcome.
fn pass_by<F>(unused: F, outcome: Outcome) -> Flow {
    executor_core::runtime::contain(|| drop(unused));
    Flow::Next(outcome)
}
