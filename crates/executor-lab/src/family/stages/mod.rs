//! Scenarios for `CompletableFuture`. All happens on the replayer's thread, so every step has
//! settled when its call returns.

mod function;

use super::{Family, Kind};
use crate::snapshot::{Outcome, Snapshot, Stage, StagesSnapshot, Value};
use crate::words::Words;
use anyhow::{Context, Result, ensure};
use executor_completable::{CompletableFuture, Completer, StageError};
use executor_core::ManualExecutor;
use function::{Call, Function, Thrown, value};
use std::convert;

type Future = CompletableFuture<Value>;

pub(super) const KIND: Kind = Kind {
    name: "stages",
    defaults: "",
    steps: &[STEPS],
    start: |_| Ok(Box::new(Stages::default())),
};

#[rustfmt::skip]
const STEPS: &[(&str, &str)] = &[
    ("new S", "A stage named S, to be ended by hand"),
    ("supply S F", "F(0), async; F is +K (add K) or !E (fail with E)"),
    ("copy S A", "The outcome of A"),
    ("apply S A F [async]", "F(A)"),
    ("compose S A B F [async]", "F(A), and then that plus B"),
    ("combine S A B F [async]", "F(A + B)"),
    ("either S A B F [async]", "F of the first to end"),
    ("exceptionally S A F [async]", "A, or F of its failure"),
    ("handle S A F [async]", "F of A or of its failure"),
    ("when-complete S A F [async]", "The outcome of A, after calling F"),
    ("all-of S INPUTS...", "0 once all have ended"),
    ("any-of S INPUTS...", "The outcome of the first to end"),
    ("complete S V", "End a stage with a value"),
    ("fail S E", "End a stage with an error"),
    ("cancel S", "Cancel a stage"),
    ("run S", "Let an async stage's executor call its function"),
];

/// In order of creation.
#[derive(Default)]
struct Stages {
    stages: Vec<Entry>,
    /// Dropping one of these would fail its stage.
    completers: Vec<Completer<Value>>,
}

struct Entry {
    name: String,
    verb: String,
    /// The words after the name.
    arguments: Vec<String>,
    future: Future,
    /// Its own, so that `run` can name the stage.
    executor: ManualExecutor,
    call: Call,
}

impl Stages {
    /// Returns `None` if `verb` makes no stage.
    fn add(&mut self, verb: &str, words: &mut Words<'_>) -> Result<Option<()>> {
        // An unknown verb is reported before a missing name.
        let name = words.word("the new stage's name");
        let arguments = words.clone().map(str::to_owned).collect();
        let (executor, call) = (ManualExecutor::new(), Call::default());
        let Some(future) = self.define(verb, words, &executor, &call)? else {
            return Ok(None);
        };
        let name = name?.text.to_owned();
        ensure!(self.find(&name).is_err(), "stage {name:?} exists already");
        let verb = verb.to_owned();
        self.stages.push(Entry {
            name,
            verb,
            arguments,
            future,
            executor,
            call,
        });
        Ok(Some(()))
    }

    fn define(
        &mut self,
        verb: &str,
        words: &mut Words<'_>,
        on: &ManualExecutor,
        call: &Call,
    ) -> Result<Option<Future>> {
        /// Adds a stage to `$input`, on the executor if the line ends in `async`.
        macro_rules! attach {
            ($input:expr, $method:ident, $closure:expr) => {
                match words.flag("async") {
                    true => $input.on(on).$method($closure),
                    false => $input.$method($closure),
                }
            };
        }

        Ok(Some(match verb {
            "new" => {
                let (completer, future) = Future::pending();
                self.completers.push(completer);
                future
            }
            "supply" => {
                let f = Function::read(words, call)?;
                Future::try_supply_async(on, move || f.call(0))
            }
            "copy" => self.input(words)?.then_apply(convert::identity),
            "apply" => {
                let (a, f) = self.unary(words, call)?;
                attach!(a, then_try_apply, move |a| f.call(a))
            }
            "compose" => {
                let (a, b, f) = self.binary(words, call)?;
                attach!(a, then_compose, move |a| match f.call(a) {
                    Ok(n) => b.then_apply(move |b| b.wrapping_add(n)),
                    Err(thrown) => Future::failed(thrown),
                })
            }
            "combine" => {
                let (a, b, f) = self.binary(words, call)?;
                let sum = a.then_combine(b, Value::wrapping_add);
                attach!(sum, then_try_apply, move |sum| f.call(sum))
            }
            "either" => {
                let (a, b, f) = self.binary(words, call)?;
                attach!(a.either(b), then_try_apply, move |first| f.call(first))
            }
            "exceptionally" => {
                let (a, f) = self.unary(words, call)?;
                attach!(a, try_exceptionally, move |error| f.recover(error))
            }
            "handle" => {
                let (a, f) = self.unary(words, call)?;
                attach!(a, try_handle, move |outcome| match outcome {
                    Ok(a) => Ok(f.call(a)?),
                    Err(error) => f.recover(error),
                })
            }
            "when-complete" => {
                let (a, f) = self.unary(words, call)?;
                attach!(a, try_when_complete, move |_| f.call(0).map(drop))
            }
            "all-of" => Future::all_of(self.inputs(words)?).then_apply(|_| 0),
            "any-of" => Future::any_of(self.inputs(words)?),
            _ => return Ok(None),
        }))
    }

    fn find(&self, name: &str) -> Result<&Entry> {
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

    fn unary(&self, words: &mut Words<'_>, call: &Call) -> Result<(Future, Function)> {
        Ok((self.input(words)?, Function::read(words, call)?))
    }

    fn binary(&self, words: &mut Words<'_>, call: &Call) -> Result<(Future, Future, Function)> {
        let (a, b) = (self.input(words)?, self.input(words)?);
        Ok((a, b, Function::read(words, call)?))
    }
}

impl Family for Stages {
    fn perform(&mut self, verb: &str, words: &mut Words<'_>) -> Result<Option<String>> {
        let answer = match verb {
            "complete" => (self.input(words)?).complete(value(words.word("the value")?)?),
            "fail" => {
                (self.input(words)?).complete_exceptionally(Thrown::read(words.word("the error")?)?)
            }
            "cancel" => self.input(words)?.cancel(),
            "run" => {
                let stage = self.find(words.word("the stage")?.text)?;
                !stage.future.is_done() && stage.executor.run_next().is_some()
            }
            _ => return Ok(self.add(verb, words)?.map(|()| "ok".into())),
        };
        Ok(Some(answer.to_string()))
    }

    fn snapshot(&self) -> Result<Snapshot> {
        let stages = self.stages.iter().map(Entry::look).collect();
        Ok(Snapshot::Stages(StagesSnapshot { stages }))
    }
}

impl Entry {
    fn look(&self) -> Stage {
        let outcome = self.future.result_now().map(|result| match result {
            Ok(value) => Outcome::Value(value),
            Err(StageError::Cancelled) => Outcome::Failure("cancelled".into()),
            Err(error) => Outcome::Failure(match error.downcast_ref::<Thrown>() {
                Some(thrown) => thrown.to_string(),
                // No recording has this, so it shows as a difference.
                None => format!("{error:?}"),
            }),
        });
        Stage {
            name: self.name.clone(),
            verb: self.verb.clone(),
            arguments: self.arguments.clone(),
            is_held: outcome.is_none() && self.executor.queued() > 0,
            called_with: self.call.get().copied(),
            outcome,
        }
    }
}
