//! The code that a task with a handle runs.

use super::raw::RawTask;
use super::refs::RunRef;
use crate::error::{Panic, TaskError};
use std::pin::Pin;

/// What a cell runs: in one step, like a closure, or in many, like a periodic task.
pub trait Body: Send + Sized {
    /// What the handle receives.
    type Output: Send;

    /// A value in the same allocation that every [`RawTask`] can read, and that outlives the body.
    type Shared: Send + Sync + 'static;

    /// Whether the task starts as if [`RawTask::announce_queueing`] had been called.
    const ANNOUNCED: bool = false;

    /// Does the next piece of work. `None` asks to be run again.
    fn step(self: Pin<&mut Self>, raw: &RawTask<Self::Shared>) -> Option<Self::Output>;

    /// A step has panicked. Returns the panic to end the task with it, or `None` to be run again.
    /// Must not unwind.
    #[inline]
    fn panicked(&self, panic: Panic) -> Option<Panic> {
        Some(panic)
    }

    /// Called on the canceller's thread when the task is cancelled while it is not running.
    fn cancelled(_raw: &RawTask<Self::Shared>) {}

    /// Called in place of [`cancelled`](Self::cancelled) when the task has expired or been shed,
    /// just before the body is dropped. `_error` is what the handle gets.
    fn expired(self: Pin<&mut Self>, raw: &RawTask<Self::Shared>, _error: TaskError) {
        Self::cancelled(raw);
    }

    /// Like [`cancelled`](Self::cancelled), for a body that gets its `RunRef` out of a queue. To
    /// return that is one atomic write cheaper than to drop it.
    #[inline]
    fn withdraw(raw: &RawTask<Self::Shared>) -> Option<RunRef<Self::Shared>> {
        Self::cancelled(raw);
        None
    }
}

/// A closure that is called once.
pub(crate) struct Once<F>(Option<F>);

// The closure is moved out to be called, and never pinned.
impl<F> Unpin for Once<F> {}

impl<F> Once<F> {
    #[inline]
    pub(crate) fn new(f: F) -> Self {
        Self(Some(f))
    }
}

impl<T: Send, F: FnOnce() -> T + Send> Body for Once<F> {
    type Output = T;
    type Shared = ();

    #[inline]
    fn step(mut self: Pin<&mut Self>, _: &RawTask) -> Option<T> {
        self.0.take().map(|f| f())
    }
}
