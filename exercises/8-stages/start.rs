//! Exercise 8: stages.
//!
//! The future of exercise 1 ties up a thread in `get`. A `CompletableFuture` keeps callbacks
//! instead, and whoever completes it runs them. Write `complete` and `when_complete`, and then
//! build the three stages from those two.
//!
//! Each callback runs exactly once, even if it is added just as the future is completed. It may
//! call the same future, so it must not run under the lock.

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
        todo!()
    }

    /// Has `callback` called with the outcome: by `complete`, or here and now if that has been.
    pub fn when_complete(&self, callback: impl FnOnce(Outcome<T>) + Send + 'static) {
        todo!()
    }

    /// The future of `function` applied to the value. A failure passes through without calling it.
    pub fn then_apply<U: Clone + Send + 'static>(
        &self,
        function: impl FnOnce(T) -> U + Send + 'static,
    ) -> CompletableFuture<U> {
        todo!()
    }

    /// The future of the value, or of what `recover` makes of a failure.
    pub fn exceptionally(&self, recover: impl FnOnce(Failure) -> T + Send + 'static) -> Self {
        todo!()
    }

    /// The future of `function` applied to both values. If either future fails, so does this one.
    pub fn then_combine(
        &self,
        other: &Self,
        function: impl FnOnce(T, T) -> T + Send + 'static,
    ) -> Self {
        todo!()
    }
}

/// Calls a stage's function. Its panic fails that stage, and not the thread that happens to run it.
pub fn contain<T>(function: impl FnOnce() -> T) -> Outcome<T> {
    catch_unwind(AssertUnwindSafe(function)).map_err(|_| Failure::Panicked)
}
