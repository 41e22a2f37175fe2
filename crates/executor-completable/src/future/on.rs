//! Stages that run on an executor.

use crate::engine::{self, Action, Wants};
use crate::{CompletableFuture, StageError, action};
use executor_core::Executor;
use std::convert::Infallible;
use std::error::Error;
use std::fmt;

/// A future whose next stage is to run on an executor: all of Java's `...Async` methods.
///
/// The executor gets a task only when the closure is to be called, so a failure that passes by
/// takes no room in its queue. If it refuses the task, the stage fails with
/// [`StageError::Rejected`]; if it drops the task, with [`StageError::Cancelled`].
///
/// ```
/// use executor_completable::{CompletableFuture, Executor};
///
/// fn describe(
///     pool: &(impl Executor + Clone + 'static),
///     answer: CompletableFuture<u32>,
/// ) -> CompletableFuture<String> {
///     answer.on(pool).handle(|outcome| format!("{outcome:?}"))
/// }
/// # #[derive(Clone)] struct Threads;
/// # impl Executor for Threads {
/// #     fn execute_task(&self, task: executor_completable::Task) -> Result<(), executor_completable::Rejected> {
/// #         Ok(drop(std::thread::spawn(|| task.run())))
/// #     }
/// #     fn try_execute_task(&self, task: executor_completable::Task) -> Result<(), executor_completable::Rejected> {
/// #         self.execute_task(task)
/// #     }
/// # }
/// # let pool = Threads;
/// assert_eq!(describe(&pool, CompletableFuture::completed(42)).join()?, "Ok(42)");
/// # Ok::<(), executor_completable::StageError>(())
/// ```
#[must_use = "this only chooses where the next stage runs"]
pub struct OnExecutor<T, X> {
    input: CompletableFuture<T>,
    executor: X,
}

impl<T: Send + 'static> CompletableFuture<T> {
    /// Makes the next stage, and only that one, run on `executor`. For a pool, pass its handle.
    #[inline]
    #[doc(alias(
        "thenComposeAsync",
        "thenCombineAsync",
        "handleAsync",
        "whenCompleteAsync"
    ))]
    #[doc(alias("thenAcceptAsync", "thenRunAsync", "exceptionallyAsync"))]
    pub fn on<X: Executor + Clone + 'static>(self, executor: &X) -> OnExecutor<T, X> {
        OnExecutor {
            input: self,
            executor: executor.clone(),
        }
    }
}

impl<T: Send + 'static, X: Executor + 'static> OnExecutor<T, X> {
    /// As [`CompletableFuture::then_apply`].
    #[inline]
    pub fn then_apply<U: Send + 'static>(
        self,
        f: impl FnOnce(T) -> U + Send + 'static,
    ) -> CompletableFuture<U> {
        let action = action::on_value(|value| action::value(f(value)));
        self.then(Wants::Value, action)
    }

    /// As [`CompletableFuture::then_try_apply`].
    pub fn then_try_apply<U: Send + 'static, E: Into<Box<dyn Error + Send + Sync>>>(
        self,
        f: impl FnOnce(T) -> Result<U, E> + Send + 'static,
    ) -> CompletableFuture<U> {
        let action = action::on_value(|value| action::result(f(value)));
        self.then(Wants::Value, action)
    }

    /// As [`CompletableFuture::then_accept`].
    pub fn then_accept(self, f: impl FnOnce(T) + Send + 'static) -> CompletableFuture<()> {
        self.then_apply(f)
    }

    /// As [`CompletableFuture::then_run`].
    pub fn then_run(self, f: impl FnOnce() + Send + 'static) -> CompletableFuture<()> {
        self.then_apply(|_| f())
    }

    /// As [`CompletableFuture::then_compose`].
    pub fn then_compose<U: Send + 'static>(
        self,
        f: impl FnOnce(T) -> CompletableFuture<U> + Send + 'static,
    ) -> CompletableFuture<U> {
        let action = action::on_value(|value| action::future(f(value)));
        self.then(Wants::Value, action)
    }

    /// As [`CompletableFuture::then_combine`].
    pub fn then_combine<U: Send + 'static, V: Send + 'static>(
        self,
        other: CompletableFuture<U>,
        f: impl FnOnce(T, U) -> V + Send + 'static,
    ) -> CompletableFuture<V> {
        let (input, executor) = (self.input.both(other), self.executor);
        OnExecutor { input, executor }.then_apply(|(first, second)| f(first, second))
    }

    /// As [`CompletableFuture::exceptionally`].
    pub fn exceptionally(
        self,
        f: impl FnOnce(StageError) -> T + Send + 'static,
    ) -> CompletableFuture<T> {
        let action = action::on_failure(|error| action::value(f(error)));
        self.then(Wants::Failure, action)
    }

    /// As [`CompletableFuture::try_exceptionally`].
    pub fn try_exceptionally<E: Into<Box<dyn Error + Send + Sync>>>(
        self,
        f: impl FnOnce(StageError) -> Result<T, E> + Send + 'static,
    ) -> CompletableFuture<T> {
        let action = action::on_failure(|error| action::result(f(error)));
        self.then(Wants::Failure, action)
    }

    /// As [`CompletableFuture::exceptionally_compose`].
    pub fn exceptionally_compose(
        self,
        f: impl FnOnce(StageError) -> CompletableFuture<T> + Send + 'static,
    ) -> CompletableFuture<T> {
        let action = action::on_failure(|error| action::future(f(error)));
        self.then(Wants::Failure, action)
    }

    /// As [`CompletableFuture::handle`].
    pub fn handle<U: Send + 'static>(
        self,
        f: impl FnOnce(Result<T, StageError>) -> U + Send + 'static,
    ) -> CompletableFuture<U> {
        let action = action::on_both(|outcome| action::value(f(outcome)));
        self.then(Wants::Both, action)
    }

    /// As [`CompletableFuture::try_handle`].
    pub fn try_handle<U: Send + 'static, E: Into<Box<dyn Error + Send + Sync>>>(
        self,
        f: impl FnOnce(Result<T, StageError>) -> Result<U, E> + Send + 'static,
    ) -> CompletableFuture<U> {
        let action = action::on_both(|outcome| action::result(f(outcome)));
        self.then(Wants::Both, action)
    }

    /// As [`CompletableFuture::when_complete`].
    pub fn when_complete(
        self,
        f: impl FnOnce(Result<&T, &StageError>) + Send + 'static,
    ) -> CompletableFuture<T> {
        self.try_when_complete(|outcome| {
            f(outcome);
            Ok::<_, Infallible>(())
        })
    }

    /// As [`CompletableFuture::try_when_complete`].
    pub fn try_when_complete<E: Into<Box<dyn Error + Send + Sync>> + 'static>(
        self,
        f: impl FnOnce(Result<&T, &StageError>) -> Result<(), E> + Send + 'static,
    ) -> CompletableFuture<T> {
        self.then(Wants::Both, action::observe(f))
    }

    #[inline]
    fn then<U: Send + 'static>(self, wants: Wants, action: impl Action) -> CompletableFuture<U> {
        let step = engine::on_executor(self.executor, wants, action);
        CompletableFuture::new(self.input.handle.then(step))
    }
}

impl<T, X> fmt::Debug for OnExecutor<T, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("OnExecutor").field("input", &self.input)).finish_non_exhaustive()
    }
}
