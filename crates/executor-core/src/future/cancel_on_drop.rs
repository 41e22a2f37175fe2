//! A handle whose drop cancels its task.

use std::fmt;
use std::ops::Deref;
use std::pin::Pin;
use std::task::{Context, Poll};

/// A handle that cancels and [interrupts](crate::interrupt) its task when it is dropped, so that
/// `select!`, `timeout` and an early return stop the work.
///
/// Each kind of handle has a `cancel_on_drop` method that makes one. Await it as you would the
/// handle, whose `&self` methods it has too. The drop does not wait: see [`Exited`](crate::Exited).
///
/// ```
/// use executor_core::{ManualExecutor, prelude::*};
///
/// let executor = ManualExecutor::new();
/// let answer = executor.submit(|| 6 * 7)?.cancel_on_drop();
/// let exited = answer.exited();
/// drop(answer);
/// assert!(exited.is_done()); // It will never run.
/// # Ok::<(), executor_core::Rejected>(())
/// ```
#[must_use = "dropping this cancels the task"]
#[doc(alias = "AbortOnDropHandle")]
pub struct CancelOnDrop<H> {
    /// It is `None` only after `into_inner`.
    handle: Option<H>,
    cancel: fn(&H) -> bool,
}

impl<H> CancelOnDrop<H> {
    #[doc(hidden)]
    pub fn new(handle: H, cancel: fn(&H) -> bool) -> Self {
        let handle = Some(handle);
        Self { handle, cancel }
    }

    /// The plain handle, to join it or to let the task run on.
    #[doc(alias = "detach")]
    pub fn into_inner(mut self) -> H {
        self.handle.take().expect("the handle is there")
    }
}

impl<H> Deref for CancelOnDrop<H> {
    type Target = H;

    fn deref(&self) -> &H {
        self.handle.as_ref().expect("the handle is there")
    }
}

impl<H: Future + Unpin> Future for CancelOnDrop<H> {
    type Output = H::Output;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<H::Output> {
        Pin::new(self.handle.as_mut().expect("the handle is there")).poll(context)
    }
}

impl<H> Drop for CancelOnDrop<H> {
    fn drop(&mut self) {
        if let Some(handle) = &self.handle {
            (self.cancel)(handle);
        }
    }
}

impl<H: fmt::Debug> fmt::Debug for CancelOnDrop<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CancelOnDrop").field(&**self).finish()
    }
}
