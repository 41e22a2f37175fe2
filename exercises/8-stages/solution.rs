//! A future that runs callbacks, and the stages that are made of those.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use grader::sync::{Arc, Mutex};

use crate::future::{Failure, Outcome};

type Callback<T> = Box<dyn FnOnce(Outcome<T>) + Send>;

struct State<T> {
    outcome: Option<Outcome<T>>,
    /// Those that wait for the outcome.
    callbacks: Vec<Callback<T>>,
}

/// A clone is another handle to the same future.
#[derive(Clone)]
pub struct CompletableFuture<T> {
    state: Arc<Mutex<State<T>>>,
}

impl<T> Default for CompletableFuture<T> {
    fn default() -> Self {
        let state = Mutex::new(State {
            outcome: None,
            callbacks: Vec::new(),
        });
        Self {
            state: Arc::new(state),
        }
    }
}

impl<T: Clone + Send + 'static> CompletableFuture<T> {
    /// The outcome, if there is one yet.
    pub fn get_now(&self) -> Option<Outcome<T>> {
        self.state.lock().outcome.clone()
    }

    /// Sets the outcome, runs the callbacks and returns `true`, unless there is an outcome already.
    pub fn complete(&self, outcome: Outcome<T>) -> bool {
        let mut state = self.state.lock();
        if state.outcome.is_some() {
            return false;
        }
        state.outcome = Some(outcome.clone());
        let callbacks = mem::take(&mut state.callbacks);
        drop(state);
        for callback in callbacks {
            callback(outcome.clone());
        }
        true
    }

    /// Has `callback` called with the outcome: by `complete`, or here and now if that has been.
    pub fn when_complete(&self, callback: impl FnOnce(Outcome<T>) + Send + 'static) {
        // Looking and adding are under one lock, so `complete` comes before both or after both.
        let mut state = self.state.lock();
        match state.outcome.clone() {
            None => state.callbacks.push(Box::new(callback)),
            Some(outcome) => {
                drop(state);
                callback(outcome);
            }
        }
    }

    /// The future of `function` applied to the value. A failure passes through without calling it.
    pub fn then_apply<U: Clone + Send + 'static>(
        &self,
        function: impl FnOnce(T) -> U + Send + 'static,
    ) -> CompletableFuture<U> {
        self.stage(|outcome| outcome.and_then(|value| contain(|| function(value))))
    }

    /// The future of the value, or of what `recover` makes of a failure.
    pub fn exceptionally(&self, recover: impl FnOnce(Failure) -> T + Send + 'static) -> Self {
        self.stage(|outcome| outcome.or_else(|failure| contain(|| recover(failure))))
    }

    /// The future of `function` applied to both values. If either future fails, so does this one.
    pub fn then_combine(
        &self,
        other: &Self,
        function: impl FnOnce(T, T) -> T + Send + 'static,
    ) -> Self {
        let combined = Self::default();
        let (other, output) = (other.clone(), combined.clone());
        // Waiting for one and then the other needs no count of arrivals, and so has no race of its own.
        self.when_complete(move |first| {
            other.when_complete(move |second| {
                let both = first.and_then(|first| Ok((first, second?)));
                output.complete(both.and_then(|(a, b)| contain(|| function(a, b))));
            });
        });
        combined
    }

    /// A new future, which is completed with what `step` makes of this one's outcome.
    fn stage<U: Clone + Send + 'static>(
        &self,
        step: impl FnOnce(Outcome<T>) -> Outcome<U> + Send + 'static,
    ) -> CompletableFuture<U> {
        let next = CompletableFuture::default();
        let output = next.clone();
        self.when_complete(move |outcome| {
            output.complete(step(outcome));
        });
        next
    }
}

/// Calls a stage's function. Its panic fails that stage, and not the thread that happens to run it.
pub fn contain<T>(function: impl FnOnce() -> T) -> Outcome<T> {
    catch_unwind(AssertUnwindSafe(function)).map_err(|_| Failure::Panicked)
}
