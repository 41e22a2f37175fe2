//! The functions that a scenario gives its stages, and the errors that they throw.

use crate::snapshot::Value;
use crate::words::{Word, Words};
use anyhow::Result;
use executor_completable::StageError;
use std::error::Error;
use std::fmt;
use std::sync::{Arc, OnceLock};

/// What a function that is handed a failure takes as its argument, plus the error's number.
const FAILURE_BASE: Value = 100;

/// Where a function notes the argument that it was called with.
pub(super) type Call = Arc<OnceLock<Value>>;

pub(super) struct Function {
    effect: Effect,
    call: Call,
}

enum Effect {
    Add(Value),
    Throw(Thrown),
}

impl Function {
    pub(super) fn read(words: &mut Words<'_>, call: &Call) -> Result<Self> {
        let word = words.word("the function")?;
        let effect = match (word.after("+", "the addend"), word.after("!", "the error")) {
            (Some(addend), _) => Effect::Add(value(addend)?),
            (_, Some(error)) => Effect::Throw(Thrown::read(error)?),
            _ => return Err(word.is_not("+K or !E")),
        };
        let call = Arc::clone(call);
        Ok(Self { effect, call })
    }

    pub(super) fn call(&self, argument: Value) -> Result<Value, Thrown> {
        self.call.get_or_init(|| argument);
        match self.effect {
            Effect::Add(addend) => Ok(argument.wrapping_add(addend)),
            Effect::Throw(thrown) => Err(thrown),
        }
    }

    /// Calls it with a failure. One that no step caused is passed on, to show as a difference.
    pub(super) fn recover(
        &self,
        failure: StageError,
    ) -> Result<Value, Box<dyn Error + Send + Sync>> {
        let number = match (failure.downcast_ref(), &failure) {
            (Some(&Thrown(number)), _) => number,
            (None, StageError::Cancelled) => 0,
            (None, _) => return Err(failure.into()),
        };
        Ok(self.call(FAILURE_BASE.wrapping_add(number))?)
    }
}

/// An error of the scenario's, by its number.
#[derive(Debug, Clone, Copy)]
pub(super) struct Thrown(pub(super) Value);

impl Thrown {
    pub(super) fn read(word: Word<'_>) -> Result<Self> {
        match value(word)? {
            0 => Err(word.is_not("at least 1")),
            number => Ok(Self(number)),
        }
    }
}

impl fmt::Display for Thrown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error:{}", self.0)
    }
}

impl Error for Thrown {}

pub(super) fn value(word: Word<'_>) -> Result<Value> {
    Ok(word.number()?.try_into()?)
}
