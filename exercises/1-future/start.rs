//! Exercise 1: a future.
//!
//! Your pool runs a task and forgets it. A `FutureTask` is a task that keeps its outcome, so that
//! other threads can wait for it, or cancel it. Write `run`, `cancel` and `get`.
//!
//! ```text
//! New ──run──► Running ──► Done(the value, or Panicked)
//!  └──────────────┴─cancel─► Done(Cancelled)
//! ```
//!
//! Any thread may call any of them at any time. The task still ends in exactly one way.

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
        todo!()
    }

    /// Ends the future at once, and returns `true`, unless it has ended already.
    /// A body that is running runs on, and its result is thrown away.
    pub fn cancel(&self) -> bool {
        todo!()
    }

    /// Waits for the outcome. Every caller gets the same one.
    pub fn get(&self) -> Outcome<T> {
        todo!()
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
