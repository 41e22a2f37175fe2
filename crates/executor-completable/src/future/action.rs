//! Each kind of user closure, adapted to take any outcome.

use crate::engine::{Action, Outcome, Returned, catch};
use crate::error::{AnyError, StageError};

/// Calls `f` with a value, and lets a failure pass.
#[inline]
pub(crate) fn on_value<T: 'static>(f: impl FnOnce(T) -> Returned + Send + 'static) -> impl Action {
    |input: Outcome| match input.open() {
        Ok(value) => f(value),
        Err(exception) => pass_by(f, Outcome::Failed(exception)),
    }
}

/// Calls `f` with a failure, and lets a value pass.
pub(crate) fn on_failure(f: impl FnOnce(StageError) -> Returned + Send + 'static) -> impl Action {
    |input| match input {
        Outcome::Failed(exception) => f(exception.reveal()),
        value => pass_by(f, value),
    }
}

/// Calls `f` with whichever there is.
pub(crate) fn on_both<T: 'static>(
    f: impl FnOnce(Result<T, StageError>) -> Returned + Send + 'static,
) -> impl Action {
    |input: Outcome| f(input.open().map_err(|exception| exception.reveal()))
}

/// Shows `f` the outcome and passes it on. A failure of `f` replaces a value, but not a failure.
pub(crate) fn observe<T: Send + 'static, E: Into<AnyError>>(
    f: impl FnOnce(Result<&T, &StageError>) -> Result<(), E> + Send + 'static,
) -> impl Action {
    |input: Outcome| match input.open() {
        Ok(value) => Returned::result(f(Ok(&value)).map(|()| value)),
        Err(exception) => {
            _ = catch(|| drop(f(Err(&exception.reveal()))));
            Returned::Outcome(Outcome::Failed(exception))
        }
    }
}

/// A panic in the destructor of a closure that was not called must not replace the outcome.
fn pass_by<F>(unused: F, outcome: Outcome) -> Returned {
    executor_core::runtime::contain(|| drop(unused));
    Returned::Outcome(outcome)
}
