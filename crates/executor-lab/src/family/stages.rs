//! Scenarios for `CompletableFuture`. All happens on the replayer's thread, so every step has
//! settled when its call returns.

use super::Family;
use crate::observation::Observation;
use crate::words::{Word, Words};
use anyhow::{Context, Result, bail, ensure};
use executor_completable::{CompletableFuture, Completer, Executor, Rejected, StageError, Task};
use parking_lot::Mutex;
use std::error::Error;
use std::sync::Arc;
use std::{convert, fmt};

/// A stage's value. Like the `int` of the recordings it wraps around.
type Value = i32;
type Future = CompletableFuture<Value>;

/// What a function that is handed a failure takes as its argument, plus the error's number.
const FAILURE_BASE: Value = 100;

const STEPS: &str = "new, supply, copy, apply, compose, combine, either, exceptionally, handle, \
                     when-complete, all-of, any-of, complete, fail, cancel and run";

/// In order of creation.
#[derive(Default)]
pub(super) struct Stages {
    stages: Vec<Stage>,
    /// Dropping one of these would fail its stage.
    completers: Vec<Completer<Value>>,
}

struct Stage {
    name: String,
    future: Future,
    executor: HeldCall,
}

impl Stages {
    fn perform(&mut self, verb: &str, words: &mut Words<'_>) -> Result<String> {
        let answer = match verb {
            "complete" => (self.input(words)?).complete(value(words.word("the value")?)?),
            "fail" => {
                (self.input(words)?).complete_exceptionally(Thrown::read(words.word("the error")?)?)
            }
            "cancel" => self.input(words)?.cancel(),
            "run" => {
                let stage = self.find(words.word("the stage")?.text)?;
                !stage.future.is_done() && stage.executor.run()
            }
            _ => return self.add(verb, words).map(|()| "ok".into()),
        };
        Ok(answer.to_string())
    }

    fn add(&mut self, verb: &str, words: &mut Words<'_>) -> Result<()> {
        // An unknown verb is reported before a missing name.
        let name = words.word("the new stage's name");
        let executor = HeldCall::default();
        let future = self.define(verb, words, &executor)?;
        let name = name?.text.to_owned();
        ensure!(self.find(&name).is_err(), "stage {name:?} exists already");
        self.stages.push(Stage {
            name,
            future,
            executor,
        });
        Ok(())
    }

    fn define(&mut self, verb: &str, words: &mut Words<'_>, on: &HeldCall) -> Result<Future> {
        /// Adds a stage to `$input`, on the executor if the line ends in `async`.
        macro_rules! attach {
            ($input:expr, $method:ident, $closure:expr) => {
                match words.flag("async") {
                    true => $input.on(on).$method($closure),
                    false => $input.$method($closure),
                }
            };
        }

        Ok(match verb {
            "new" => {
                let (completer, future) = Future::pending();
                self.completers.push(completer);
                future
            }
            "supply" => {
                let f = Function::read(words)?;
                Future::try_supply_async(on, move || f.call(0))
            }
            "copy" => self.input(words)?.then_apply(convert::identity),
            "apply" => {
                let (a, f) = self.unary(words)?;
                attach!(a, then_try_apply, move |a| f.call(a))
            }
            "compose" => {
                let (a, b, f) = self.binary(words)?;
                attach!(a, then_compose, move |a| match f.call(a) {
                    Ok(n) => b.then_apply(move |b| b.wrapping_add(n)),
                    Err(thrown) => Future::failed(thrown),
                })
            }
            "combine" => {
                let (a, b, f) = self.binary(words)?;
                let sum = a.then_combine(b, Value::wrapping_add);
                attach!(sum, then_try_apply, move |sum| f.call(sum))
            }
            "either" => {
                let (a, b, f) = self.binary(words)?;
                attach!(a.either(b), then_try_apply, move |first| f.call(first))
            }
            "exceptionally" => {
                let (a, f) = self.unary(words)?;
                attach!(a, try_exceptionally, move |error| f.recover(error))
            }
            "handle" => {
                let (a, f) = self.unary(words)?;
                attach!(a, try_handle, move |outcome| match outcome {
                    Ok(a) => Ok(f.call(a)?),
                    Err(error) => f.recover(error),
                })
            }
            "when-complete" => {
                let (a, f) = self.unary(words)?;
                attach!(a, try_when_complete, move |_| f.call(0).map(drop))
            }
            "all-of" => Future::all_of(self.inputs(words)?).then_apply(|_| 0),
            "any-of" => Future::any_of(self.inputs(words)?),
            _ => bail!("unknown step {verb:?}; this family has {STEPS}"),
        })
    }

    fn find(&self, name: &str) -> Result<&Stage> {
        let stage = self.stages.iter().find(|stage| stage.name == name);
        stage.with_context(|| format!("there is no stage {name:?} in this scenario so far"))
    }

    fn input(&self, words: &mut Words<'_>) -> Result<Future> {
        Ok(self.find(words.word("a stage")?.text)?.future.clone())
    }

    fn inputs(&self, words: &mut Words<'_>) -> Result<Vec<Future>> {
        let future = |name| Ok(self.find(name)?.future.clone());
        words.map(future).collect()
    }

    fn unary(&self, words: &mut Words<'_>) -> Result<(Future, Function)> {
        Ok((self.input(words)?, Function::read(words)?))
    }

    fn binary(&self, words: &mut Words<'_>) -> Result<(Future, Future, Function)> {
        let (a, b) = (self.input(words)?, self.input(words)?);
        Ok((a, b, Function::read(words)?))
    }
}

impl Family for Stages {
    fn step(&mut self, verb: &str, words: &mut Words<'_>) -> Result<Observation> {
        let outcome = self.perform(verb, words)?;
        Ok(Observation::new(outcome).section(self.stages.iter().map(Stage::to_string)))
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}=", self.name)?;
        match self.future.result_now() {
            None => f.write_str("pending"),
            Some(Ok(value)) => write!(f, "{value}"),
            Some(Err(StageError::Cancelled)) => f.write_str("cancelled"),
            Some(Err(error)) => match error.downcast_ref::<Thrown>() {
                Some(thrown) => write!(f, "{thrown}"),
                // No recording has this, so it shows as a difference.
                None => write!(f, "{error:?}"),
            },
        }
    }
}

/// One stage's manual executor.
#[derive(Clone, Default)]
struct HeldCall(Arc<Mutex<Vec<Task>>>);

impl HeldCall {
    /// Returns whether there was a call to run.
    fn run(&self) -> bool {
        let task = self.0.lock().pop();
        task.map(Task::run).is_some()
    }
}

impl Executor for HeldCall {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.try_execute_task(task)
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.lock().push(task);
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum Function {
    Add(Value),
    Throw(Thrown),
}

impl Function {
    fn read(words: &mut Words<'_>) -> Result<Self> {
        let word = words.word("the function")?;
        match (word.after("+", "the addend"), word.after("!", "the error")) {
            (Some(addend), _) => Ok(Self::Add(value(addend)?)),
            (_, Some(error)) => Ok(Self::Throw(Thrown::read(error)?)),
            _ => Err(word.is_not("+K or !E")),
        }
    }

    fn call(self, argument: Value) -> Result<Value, Thrown> {
        match self {
            Self::Add(addend) => Ok(argument.wrapping_add(addend)),
            Self::Throw(thrown) => Err(thrown),
        }
    }

    /// Calls it with a failure. One that no step caused is passed on, to show as a difference.
    fn recover(self, failure: StageError) -> Result<Value, Box<dyn Error + Send + Sync>> {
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
struct Thrown(Value);

impl Thrown {
    fn read(word: Word<'_>) -> Result<Self> {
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

fn value(word: Word<'_>) -> Result<Value> {
    Ok(word.number()?.try_into()?)
}
