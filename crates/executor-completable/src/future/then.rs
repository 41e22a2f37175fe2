//! Stages with one input, which run on the thread that ends that input.

use crate::engine::{self, Action};
use crate::{CompletableFuture, StageError, action};
use executor_core::Executor;
use std::convert::Infallible;
use std::error::Error;

/// # Adding a stage
///
/// The closure runs on the thread that ends this stage, or on this thread if that has happened.
/// Put [`on`](Self::on) first to run it on an executor instead. If it panics, the new stage fails.
impl<T: Send + 'static> CompletableFuture<T> {
    /// Passes the value through `f`. A failure passes by.
    #[inline]
    #[doc(alias("thenApply", "map", "copy"))]
    pub fn then_apply<U: Send + 'static>(
        self,
        f: impl FnOnce(T) -> U + Send + 'static,
    ) -> CompletableFuture<U> {
        self.then(action::on_value(|value| action::value(f(value))))
    }

    /// Short for `.on(on).then_apply(f)`.
    #[inline]
    #[doc(alias = "thenApplyAsync")]
    pub fn then_apply_async<U: Send + 'static>(
        self,
        on: &(impl Executor + Clone + 'static),
        f: impl FnOnce(T) -> U + Send + 'static,
    ) -> CompletableFuture<U> {
        self.on(on).then_apply(f)
    }

    /// Like [`then_apply`](Self::then_apply), but an `Err` fails the new stage.
    /// [`StageError::downcast_ref`] finds it again.
    pub fn then_try_apply<U: Send + 'static, E: Into<Box<dyn Error + Send + Sync>>>(
        self,
        f: impl FnOnce(T) -> Result<U, E> + Send + 'static,
    ) -> CompletableFuture<U> {
        self.then(action::on_value(|value| action::result(f(value))))
    }

    /// [`then_apply`](Self::then_apply) for a closure without a result.
    #[doc(alias = "thenAccept")]
    pub fn then_accept(self, f: impl FnOnce(T) + Send + 'static) -> CompletableFuture<()> {
        self.then_apply(f)
    }

    /// [`then_apply`](Self::then_apply) for a closure with neither argument nor result.
    #[doc(alias = "thenRun")]
    pub fn then_run(self, f: impl FnOnce() + Send + 'static) -> CompletableFuture<()> {
        self.then_apply(|_| f())
    }

    /// Passes the value to `f`, and takes the outcome of the future that `f` returns.
    ///
    /// A loop written this way takes constant stack and memory:
    ///
    /// ```
    /// use executor_completable::CompletableFuture;
    ///
    /// fn count_down(n: u32) -> CompletableFuture<&'static str> {
    ///     CompletableFuture::completed(n).then_compose(|n| match n {
    ///         0 => CompletableFuture::completed("lift-off"),
    ///         _ => count_down(n - 1),
    ///     })
    /// }
    /// assert_eq!(count_down(100_000).join()?, "lift-off");
    /// # Ok::<(), executor_completable::StageError>(())
    /// ```
    #[doc(alias("thenCompose", "and_then"))]
    pub fn then_compose<U: Send + 'static>(
        self,
        f: impl FnOnce(T) -> CompletableFuture<U> + Send + 'static,
    ) -> CompletableFuture<U> {
        self.then(action::on_value(|value| action::future(f(value))))
    }

    /// Makes a value of a failure. A value passes by.
    ///
    /// ```
    /// use executor_completable::CompletableFuture;
    ///
    /// let price = CompletableFuture::failed("no quote").exceptionally(|_| 100);
    /// assert_eq!(price.join()?, 100);
    /// # Ok::<(), executor_completable::StageError>(())
    /// ```
    pub fn exceptionally(self, f: impl FnOnce(StageError) -> T + Send + 'static) -> Self {
        self.then(action::on_failure(|error| action::value(f(error))))
    }

    /// Like [`exceptionally`](Self::exceptionally), but `f` may fail, or return the error that it
    /// was given.
    pub fn try_exceptionally<E: Into<Box<dyn Error + Send + Sync>>>(
        self,
        f: impl FnOnce(StageError) -> Result<T, E> + Send + 'static,
    ) -> Self {
        self.then(action::on_failure(|error| action::result(f(error))))
    }

    /// Like [`exceptionally`](Self::exceptionally), but `f` returns a future, such as a retry.
    #[doc(alias("exceptionallyCompose", "or_else"))]
    pub fn exceptionally_compose(
        self,
        f: impl FnOnce(StageError) -> Self + Send + 'static,
    ) -> Self {
        self.then(action::on_failure(|error| action::future(f(error))))
    }

    /// Passes the outcome through `f`, whichever it is.
    pub fn handle<U: Send + 'static>(
        self,
        f: impl FnOnce(Result<T, StageError>) -> U + Send + 'static,
    ) -> CompletableFuture<U> {
        self.then(action::on_both(|outcome| action::value(f(outcome))))
    }

    /// Like [`handle`](Self::handle), but an `Err` fails the new stage.
    pub fn try_handle<U: Send + 'static, E: Into<Box<dyn Error + Send + Sync>>>(
        self,
        f: impl FnOnce(Result<T, StageError>) -> Result<U, E> + Send + 'static,
    ) -> CompletableFuture<U> {
        self.then(action::on_both(|outcome| action::result(f(outcome))))
    }

    /// Shows `f` the outcome, and passes it on. A panic in `f` replaces a value, but not a failure.
    #[doc(alias("whenComplete", "inspect"))]
    pub fn when_complete(self, f: impl FnOnce(Result<&T, &StageError>) + Send + 'static) -> Self {
        self.try_when_complete(|outcome| {
            f(outcome);
            Ok::<_, Infallible>(())
        })
    }

    /// Like [`when_complete`](Self::when_complete), but an `Err` also replaces a value.
    pub fn try_when_complete<E: Into<Box<dyn Error + Send + Sync>> + 'static>(
        self,
        f: impl FnOnce(Result<&T, &StageError>) -> Result<(), E> + Send + 'static,
    ) -> Self {
        self.then(action::observe(f))
    }

    #[inline]
    fn then<U: Send + 'static>(self, action: impl Action) -> CompletableFuture<U> {
        CompletableFuture::new(self.handle.then(engine::here(action)))
    }
}
