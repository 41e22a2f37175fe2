//! The signatures of `executor-completable`.

use executor_completable::*;
use std::{error::Error, time::Duration};

mod completer {
    use super::*;

    fn complete<T>(this: Completer<T>, value: T) -> bool {
        Completer::complete(this, value)
    }
}

mod completable_future {
    use super::*;

    fn pending<T: Send + 'static>() -> (Completer<T>, CompletableFuture<T>) {
        CompletableFuture::pending()
    }
    fn completed<T: Send + 'static>(value: T) -> CompletableFuture<T> {
        CompletableFuture::completed(value)
    }
    fn supply_async<T: Send + 'static>(
        on: &(impl Executor + ?Sized),
        f: impl FnOnce() -> T + Send + 'static,
    ) -> CompletableFuture<T> {
        CompletableFuture::supply_async(on, f)
    }
    fn then_apply<T: Send + 'static, U: Send + 'static>(
        this: CompletableFuture<T>,
        f: impl FnOnce(T) -> U + Send + 'static,
    ) -> CompletableFuture<U> {
        CompletableFuture::then_apply(this, f)
    }
    fn then_apply_async<T: Send + 'static, U: Send + 'static>(
        this: CompletableFuture<T>,
        on: &(impl Executor + Clone + 'static),
        f: impl FnOnce(T) -> U + Send + 'static,
    ) -> CompletableFuture<U> {
        CompletableFuture::then_apply_async(this, on, f)
    }
    fn then_compose<T: Send + 'static, U: Send + 'static>(
        this: CompletableFuture<T>,
        f: impl FnOnce(T) -> CompletableFuture<U> + Send + 'static,
    ) -> CompletableFuture<U> {
        CompletableFuture::then_compose(this, f)
    }
    fn all_of<T: Send + 'static>(
        stages: impl IntoIterator<Item = CompletableFuture<T>>,
    ) -> CompletableFuture<Vec<T>> {
        CompletableFuture::all_of(stages)
    }
    fn any_of<T: Send + 'static>(
        stages: impl IntoIterator<Item = CompletableFuture<T>>,
    ) -> CompletableFuture<T> {
        CompletableFuture::any_of(stages)
    }
    fn or_timeout<T: Send + 'static>(
        this: CompletableFuture<T>,
        timer: &(impl ScheduledExecutorService + ?Sized),
        after: Duration,
    ) -> CompletableFuture<T> {
        CompletableFuture::or_timeout(this, timer, after)
    }
    fn complete<T: Send + 'static>(this: &CompletableFuture<T>, value: T) -> bool {
        CompletableFuture::complete(this, value)
    }
    fn complete_exceptionally<T: Send + 'static>(
        this: &CompletableFuture<T>,
        error: impl Into<Box<dyn Error + Send + Sync>>,
    ) -> bool {
        CompletableFuture::complete_exceptionally(this, error)
    }
    fn cancel<T: Send + 'static>(this: &CompletableFuture<T>) -> bool {
        CompletableFuture::cancel(this)
    }
    fn is_done<T: Send + 'static>(this: &CompletableFuture<T>) -> bool {
        CompletableFuture::is_done(this)
    }
    fn join<T: Send + 'static>(this: CompletableFuture<T>) -> Result<T, StageError> {
        CompletableFuture::join(this)
    }
}
