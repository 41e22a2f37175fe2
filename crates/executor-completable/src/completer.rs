//! The side of a future that a callback or another thread completes.

use crate::engine::{Exception, Outcome, Promise, with_trampoline};
use crate::error::StageError;
use std::error::Error;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Mutex;

/// Completes a future made by [`pending`](crate::CompletableFuture::pending).
///
/// If it is dropped instead, the future fails with [`StageError::Abandoned`], so nobody waits in
/// vain.
///
/// ```
/// use executor_completable::CompletableFuture;
///
/// let (completer, future) = CompletableFuture::pending();
/// std::thread::spawn(|| completer.complete(42));
/// assert_eq!(future.join()?, 42);
/// # Ok::<(), executor_completable::StageError>(())
/// ```
///
/// It is invariant in `T`:
///
/// ```compile_fail
/// # use executor_completable::Completer;
/// fn shorten<'a>(completer: Completer<&'static str>) -> Completer<&'a str> { completer }
/// ```
/// ```compile_fail
/// # use executor_completable::Completer;
/// fn lengthen<'a>(completer: Completer<&'a str>) -> Completer<&'static str> { completer }
/// ```
#[must_use = "dropping a completer fails its future"]
pub struct Completer<T> {
    /// `None` once used.
    promise: Option<Promise>,
    wrap: fn(T) -> Outcome,
    /// Invariant in `T`, and `Send + Sync` for `T: Send`.
    _value: PhantomData<Mutex<T>>,
}

// No `T` is ever pinned.
impl<T> Unpin for Completer<T> {}

impl<T: Send + 'static> Completer<T> {
    pub(crate) fn new(promise: Promise) -> Self {
        Self {
            promise: Some(promise),
            wrap: Outcome::of,
            _value: PhantomData,
        }
    }
}

impl<T> Completer<T> {
    /// Gives the future its value, and runs the stages that depend on it.
    /// Returns `false` if it had already ended.
    pub fn complete(mut self, value: T) -> bool {
        self.feed((self.wrap)(value))
    }

    /// Like [`complete`](Self::complete), with a failure.
    #[doc(alias = "completeExceptionally")]
    pub fn complete_exceptionally(
        mut self,
        error: impl Into<Box<dyn Error + Send + Sync>>,
    ) -> bool {
        self.feed(Outcome::Failed(Exception::thrown(error)))
    }

    /// Whether the future has been ended by other means, so that its value is no longer wanted.
    pub fn is_done(&self) -> bool {
        !self.promise.as_ref().is_some_and(Promise::is_current)
    }

    fn feed(&mut self, outcome: Outcome) -> bool {
        (self.promise.take())
            .is_some_and(|promise| with_trampoline(|jobs| promise.feed(outcome, jobs)))
    }
}

impl<T> Drop for Completer<T> {
    fn drop(&mut self) {
        if self.promise.is_some() {
            self.feed(Outcome::error(StageError::Abandoned));
        }
    }
}

impl<T> fmt::Debug for Completer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Completer")
            .field("is_done", &self.is_done()))
        .finish()
    }
}
