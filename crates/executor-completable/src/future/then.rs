//! Stages with one input. Each runs on the thread that ends that input, or on an executor.

use super::action::{observe, on_both, on_failure, on_value};
use super::base::CompletableFuture;
use crate::engine::{self, Action, Effects, Returned, Wants};
use crate::error::StageError;
use executor_core::Executor;
use std::any::TypeId;
use std::convert::Infallible;
use std::error::Error;
use std::fmt;

/// The methods that add a stage, for a type that has a `then`. `$same` is a future of `T`.
macro_rules! stage_methods {
    ($same:ty) => {
        /// Passes the value through `f`. A failure passes by.
        #[inline]
        #[doc(alias("thenApply", "map", "copy"))]
        pub fn then_apply<U: Send + 'static>(
            self,
            f: impl FnOnce(T) -> U + Send + 'static,
        ) -> CompletableFuture<U> {
            self.then::<_, MAPS>(Wants::Value, on_value(|value| Returned::value(f(value))))
        }

        /// Like [`then_apply`](Self::then_apply), but an `Err` fails the new stage.
        /// [`StageError::downcast_ref`] finds it again.
        pub fn then_try_apply<U: Send + 'static, E: Into<Box<dyn Error + Send + Sync>>>(
            self,
            f: impl FnOnce(T) -> Result<U, E> + Send + 'static,
        ) -> CompletableFuture<U> {
            self.then::<_, MAPS>(Wants::Value, on_value(|value| Returned::result(f(value))))
        }

        /// [`then_apply`](Self::then_apply) for a closure without a result.
        #[doc(alias = "thenAccept")]
        pub fn then_accept(self, f: impl FnOnce(T) + Send + 'static) -> CompletableFuture<()> {
            self.then::<_, ACTS>(Wants::Value, on_value(|value| Returned::value(f(value))))
        }

        /// [`then_apply`](Self::then_apply) for a closure with neither argument nor result.
        #[doc(alias = "thenRun")]
        pub fn then_run(self, f: impl FnOnce() + Send + 'static) -> CompletableFuture<()> {
            self.then_accept(|_| f())
        }

        /// Passes the value to `f`, and takes the outcome of the future that `f` returns.
        #[doc(alias("thenCompose", "and_then"))]
        pub fn then_compose<U: Send + 'static>(
            self,
            f: impl FnOnce(T) -> CompletableFuture<U> + Send + 'static,
        ) -> CompletableFuture<U> {
            self.then::<_, MAPS>(Wants::Value, on_value(|it| Returned::Future(f(it).raw)))
        }

        /// Makes a value of a failure. A value passes by.
        pub fn exceptionally(self, f: impl FnOnce(StageError) -> T + Send + 'static) -> $same {
            self.then::<_, MAPS>(Wants::Failure, on_failure(|it| Returned::value(f(it))))
        }

        /// Like [`exceptionally`](Self::exceptionally), but `f` may fail, or return the error that
        /// it was given.
        pub fn try_exceptionally<E: Into<Box<dyn Error + Send + Sync>>>(
            self,
            f: impl FnOnce(StageError) -> Result<T, E> + Send + 'static,
        ) -> $same {
            self.then::<_, MAPS>(Wants::Failure, on_failure(|it| Returned::result(f(it))))
        }

        /// Like [`exceptionally`](Self::exceptionally), but `f` returns a future.
        #[doc(alias("exceptionallyCompose", "or_else"))]
        pub fn exceptionally_compose(
            self,
            f: impl FnOnce(StageError) -> $same + Send + 'static,
        ) -> $same {
            self.then::<_, MAPS>(Wants::Failure, on_failure(|it| Returned::Future(f(it).raw)))
        }

        /// Passes the outcome through `f`, whichever it is.
        pub fn handle<U: Send + 'static>(
            self,
            f: impl FnOnce(Result<T, StageError>) -> U + Send + 'static,
        ) -> CompletableFuture<U> {
            self.then::<_, MAPS>(Wants::Both, on_both(|it| Returned::value(f(it))))
        }

        /// Like [`handle`](Self::handle), but an `Err` fails the new stage.
        pub fn try_handle<U: Send + 'static, E: Into<Box<dyn Error + Send + Sync>>>(
            self,
            f: impl FnOnce(Result<T, StageError>) -> Result<U, E> + Send + 'static,
        ) -> CompletableFuture<U> {
            self.then::<_, MAPS>(Wants::Both, on_both(|it| Returned::result(f(it))))
        }

        /// Shows `f` the outcome, and passes it on. A panic in `f` replaces a value, but not a
        /// failure.
        #[doc(alias("whenComplete", "inspect"))]
        pub fn when_complete(
            self,
            f: impl FnOnce(Result<&T, &StageError>) + Send + 'static,
        ) -> $same {
            self.try_when_complete(|outcome| {
                f(outcome);
                Ok::<_, Infallible>(())
            })
        }

        /// Like [`when_complete`](Self::when_complete), but an `Err` also replaces a value.
        pub fn try_when_complete<E: Into<Box<dyn Error + Send + Sync>> + 'static>(
            self,
            f: impl FnOnce(Result<&T, &StageError>) -> Result<(), E> + Send + 'static,
        ) -> $same {
            self.then::<_, ACTS>(Wants::Both, observe(f))
        }
    };
}

/// Whether a method's closure is there for its side effects.
const ACTS: bool = true;
const MAPS: bool = false;

/// What can be told of the effects of an action that makes a `U`. The result takes no room.
fn effects<U: 'static, A: Action, const IS_ACTION: bool>(
    _: &A,
) -> impl Fn() -> Effects + use<U, A, IS_ACTION> {
    || match (IS_ACTION, size_of::<A>()) {
        (false, 0) => Effects::Unlikely,
        (false, _) if TypeId::of::<U>() != TypeId::of::<()>() => Effects::Possible,
        _ => Effects::Certain,
    }
}

/// # Adding a stage
///
/// The closure runs on the thread that ends this stage, or on this thread if that has happened.
/// Put [`on`](Self::on) first to run it on an executor instead. If it panics, the new stage fails.
///
/// A loop through `then_compose` takes constant stack and memory:
///
/// ```
/// use executor_completable::CompletableFuture;
///
/// fn count_down(n: u32) -> CompletableFuture<&'static str> {
///     CompletableFuture::completed(n).then_compose(|n| match n {
///         0 => CompletableFuture::failed("no fuel"),
///         _ => count_down(n - 1),
///     })
/// }
/// assert_eq!(count_down(100_000).exceptionally(|_| "hold").join()?, "hold");
/// # Ok::<(), executor_completable::StageError>(())
/// ```
impl<T: Send + 'static> CompletableFuture<T> {
    stage_methods!(Self);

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

    /// Makes the next stage, and only that one, run on `executor`. For a pool, pass its handle.
    #[inline]
    #[doc(alias("thenComposeAsync", "thenCombineAsync", "handleAsync"))]
    #[doc(alias("thenAcceptAsync", "thenRunAsync", "exceptionallyAsync"))]
    #[doc(alias = "whenCompleteAsync")]
    pub fn on<X: Executor + Clone + 'static>(self, executor: &X) -> OnExecutor<T, X> {
        let (input, executor) = (self, executor.clone());
        OnExecutor { input, executor }
    }

    #[inline]
    fn then<U: Send + 'static, const IS_ACTION: bool>(
        self,
        _: Wants,
        action: impl Action,
    ) -> CompletableFuture<U> {
        let effects = effects::<U, _, IS_ACTION>(&action);
        CompletableFuture::new(self.raw.then(engine::inline(action, effects)))
    }
}

/// A future whose next stage is to run on an executor: all of Java's `...Async` methods.
///
/// The executor gets a task only when the closure is to be called, so a failure that passes by
/// takes no room in its queue. If it refuses the task, the stage fails with
/// [`StageError::Rejected`]; if it drops the task, with [`StageError::Cancelled`].
///
/// ```
/// use executor_completable::{CompletableFuture, DirectExecutor};
///
/// let answer = CompletableFuture::completed(42);
/// let text = answer.on(&DirectExecutor).handle(|outcome| format!("{outcome:?}"));
/// assert_eq!(text.join()?, "Ok(42)");
/// # Ok::<(), executor_completable::StageError>(())
/// ```
#[must_use = "this only chooses where the next stage runs"]
pub struct OnExecutor<T, X> {
    input: CompletableFuture<T>,
    executor: X,
}

impl<T: Send + 'static, X: Executor + 'static> OnExecutor<T, X> {
    stage_methods!(CompletableFuture<T>);

    /// As [`CompletableFuture::then_combine`].
    pub fn then_combine<U: Send + 'static, V: Send + 'static>(
        self,
        other: CompletableFuture<U>,
        f: impl FnOnce(T, U) -> V + Send + 'static,
    ) -> CompletableFuture<V> {
        let (input, executor) = (self.input.both(other), self.executor);
        OnExecutor { input, executor }.then_apply(|(first, second)| f(first, second))
    }

    #[inline]
    fn then<U: Send + 'static, const IS_ACTION: bool>(
        self,
        wants: Wants,
        action: impl Action,
    ) -> CompletableFuture<U> {
        let effects = effects::<U, _, IS_ACTION>(&action);
        let step = engine::on_executor(self.executor, wants, action, effects);
        CompletableFuture::new(self.input.raw.then(step))
    }
}

impl<T, X> fmt::Debug for OnExecutor<T, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("OnExecutor").field("input", &self.input)).finish_non_exhaustive()
    }
}
