//! A future: a task, and the place where its outcome will be.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use grader::sync::{Arc, Condvar, Mutex};

use crate::pool::Pool;

/// Why a task has no value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    Cancelled,
    Panicked,
}

pub type Outcome<T> = Result<T, Failure>;

enum State<T> {
    New(Box<dyn FnOnce() -> T + Send>),
    Running,
    Done(Outcome<T>),
}

pub struct FutureTask<T> {
    state: Mutex<State<T>>,
    done: Condvar,
}

impl<T: Clone + Send + 'static> FutureTask<T> {
    pub fn new(body: impl FnOnce() -> T + Send + 'static) -> Arc<Self> {
        Arc::new(Self {
            state: Mutex::new(State::New(Box::new(body))),
            done: Condvar::new(),
        })
    }

    /// Runs the body and keeps its outcome, unless it has been run or cancelled already.
    /// A panic of the body goes no further.
    pub fn run(&self) {
        if let Some(body) = self.claim() {
            let outcome = catch_unwind(AssertUnwindSafe(body));
            self.finish(outcome.map_err(|_| Failure::Panicked));
        }
    }

    /// Ends the future at once, and returns `true`, unless it has ended already.
    /// A body that is running runs on, and its result is thrown away.
    pub fn cancel(&self) -> bool {
        self.finish(Err(Failure::Cancelled))
    }

    /// Waits for the outcome. Every caller gets the same one.
    pub fn get(&self) -> Outcome<T> {
        let mut state = self.state.lock();
        loop {
            match &*state {
                State::Done(outcome) => return outcome.clone(),
                _ => state = self.done.wait(state),
            }
        }
    }

    /// Takes the body. Looking and taking are under one lock, so only one thread can get it.
    fn claim(&self) -> Option<Box<dyn FnOnce() -> T + Send>> {
        let mut state = self.state.lock();
        match mem::replace(&mut *state, State::Running) {
            State::New(body) => Some(body),
            other => {
                *state = other;
                None
            }
        }
    }

    /// The only way to `Done`. The first caller wins.
    fn finish(&self, outcome: Outcome<T>) -> bool {
        let mut state = self.state.lock();
        if matches!(*state, State::Done(_)) {
            return false;
        }
        let before = mem::replace(&mut *state, State::Done(outcome));
        drop(state);
        self.done.notify_all();
        // An unrun body's destructors are the user's code too, so they run outside the lock.
        drop(before);
        true
    }
}

/// Runs `body` on the pool of exercise 0, and returns its future.
pub fn submit<T: Clone + Send + 'static>(
    pool: &Pool,
    body: impl FnOnce() -> T + Send + 'static,
) -> Arc<FutureTask<T>> {
    let future = FutureTask::new(body);
    let task = future.clone();
    pool.execute(Box::new(move || task.run()));
    future
}
