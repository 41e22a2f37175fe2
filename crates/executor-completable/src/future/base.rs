//! The future itself, and the ways to make one.

use crate::completer::Completer;
use crate::engine::{self, Cloner, Exception, Outcome, Promise, RawFuture, Returned};
use executor_core::{Executor, TaskHandle};
use std::error::Error;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Mutex;

/// A value that will exist, and the stages that are to follow from it.
///
/// Stages run as soon as they can, whether or not anybody waits, and dropping a future
/// [stops nothing](crate#stages-that-nobody-can-read). Adding a stage consumes the future, so the value moves down the chain and need not be
/// `Clone`. If it is, clone the future to give the value to several stages. Clones are one stage:
/// ending one by hand ends them all.
///
/// ```
/// use executor_completable::CompletableFuture;
///
/// let (completer, name) = CompletableFuture::<String>::pending();
/// let length = name.clone().then_apply(|name| name.len());
/// let loud = name.then_apply(|name| name.to_uppercase());
/// let line = loud.then_combine(length, |loud, length| format!("{loud} has {length} letters"));
///
/// completer.complete("tea".into());
/// assert_eq!(line.join()?, "TEA has 3 letters");
/// # Ok::<(), executor_completable::StageError>(())
/// ```
///
/// The [crate's documentation](crate#which-thread-runs-a-stage) says which thread runs a stage.
///
/// # What does not compile
///
/// The future is `Unpin`, and `Send + Sync` for `T: Send`. It cannot be cloned unless `T` can:
///
/// ```compile_fail,E0599
/// # use executor_completable::CompletableFuture;
/// struct Unique;
/// let twin = CompletableFuture::completed(Unique).clone();
/// ```
///
/// A closure may be called on any thread and at any time, so it must be `Send` and cannot borrow:
///
/// ```compile_fail,E0277
/// # use executor_completable::CompletableFuture;
/// let local = std::rc::Rc::new(1);
/// CompletableFuture::completed(1).then_apply(move |n| n + *local);
/// ```
/// ```compile_fail,E0373
/// # use executor_completable::CompletableFuture;
/// let local = 1;
/// CompletableFuture::completed(1).then_apply(|n| n + local);
/// ```
///
/// Values go in as well as out, so it is invariant in `T`:
///
/// ```compile_fail
/// # use executor_completable::CompletableFuture as Future;
/// fn shorten<'a>(future: Future<&'static str>) -> Future<&'a str> { future }
/// ```
/// ```compile_fail
/// # use executor_completable::CompletableFuture as Future;
/// fn lengthen<'a>(future: Future<&'a str>) -> Future<&'static str> { future }
/// ```
#[doc(alias = "CompletionStage")]
pub struct CompletableFuture<T> {
    /// Its chain ends in a `T`.
    pub(super) raw: RawFuture,
    /// Keeps the knowledge that `T` is `Send + 'static`, so that `Clone` need not ask for it.
    cloner_from: fn(fn(&T) -> T) -> Cloner,
    /// Invariant in `T`, and `Send + Sync` for `T: Send`.
    _value: PhantomData<Mutex<T>>,
}

// No `T` is ever pinned.
impl<T> Unpin for CompletableFuture<T> {}

impl<T> CompletableFuture<T> {
    #[inline]
    pub(crate) fn new(raw: RawFuture) -> Self
    where
        T: Send + 'static,
    {
        Self {
            raw,
            cloner_from: engine::cloner_from,
            _value: PhantomData,
        }
    }
}

/// # Starting a chain
impl<T: Send + 'static> CompletableFuture<T> {
    /// A future without a value, and the means to give it one.
    pub fn pending() -> (Completer<T>, Self) {
        let (promise, raw) = Promise::new();
        (Completer::new(promise), Self::new(raw))
    }

    /// A future that already has its value.
    #[doc(alias("completedFuture", "completedStage"))]
    pub fn completed(value: T) -> Self {
        Self::new(RawFuture::ended(Outcome::of(value)))
    }

    /// A future that has already failed.
    #[doc(alias("failedFuture", "failedStage"))]
    pub fn failed(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::new(RawFuture::ended(Outcome::Failed(Exception::thrown(error))))
    }

    /// Runs `f` on an executor. If that refuses, the future fails with
    /// [`StageError::Rejected`](crate::StageError::Rejected).
    #[inline]
    #[doc(alias = "supplyAsync")]
    pub fn supply_async(
        on: &(impl Executor + ?Sized),
        f: impl FnOnce() -> T + Send + 'static,
    ) -> Self {
        Self::new(engine::supply(on, || Returned::value(f())))
    }

    /// Like [`supply_async`](Self::supply_async), but an `Err` fails the future.
    pub fn try_supply_async<E: Into<Box<dyn Error + Send + Sync>>>(
        on: &(impl Executor + ?Sized),
        f: impl FnOnce() -> Result<T, E> + Send + 'static,
    ) -> Self {
        Self::new(engine::supply(on, || Returned::result(f())))
    }
}

impl CompletableFuture<()> {
    /// [`supply_async`](Self::supply_async) for a closure without a result.
    #[doc(alias = "runAsync")]
    pub fn run_async(on: &(impl Executor + ?Sized), f: impl FnOnce() + Send + 'static) -> Self {
        Self::supply_async(on, f)
    }
}

/// The task becomes the future's own work: cancelling the future cancels the task, and a worker
/// that joins the future helps as if it had joined the task.
///
/// ```
/// use executor_completable::{CompletableFuture, FutureTask};
///
/// let (task, handle) = FutureTask::new(|| 6).split();
/// let answer = CompletableFuture::from(handle).then_apply(|n| n * 7);
/// task.run();
/// assert_eq!(answer.join()?, 42);
/// # Ok::<(), executor_completable::StageError>(())
/// ```
impl<T: Send + 'static> From<TaskHandle<T>> for CompletableFuture<T> {
    fn from(task: TaskHandle<T>) -> Self {
        Self::new(RawFuture::adopt(task))
    }
}

/// Another future for the same stage. The value is cloned only when, and if, it is read.
impl<T: Clone> Clone for CompletableFuture<T> {
    fn clone(&self) -> Self {
        Self {
            raw: self.raw.duplicate(|| (self.cloner_from)(T::clone)),
            ..*self
        }
    }
}

impl<T> fmt::Debug for CompletableFuture<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = match () {
            () if self.raw.is_spent() => "Taken",
            () if !self.is_done() => "Pending",
            () if self.is_cancelled() => "Cancelled",
            () if self.is_completed_exceptionally() => "Failed",
            () => "Succeeded",
        };
        write!(f, "CompletableFuture({state})")
    }
}
