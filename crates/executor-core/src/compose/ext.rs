//! The generic calls, which every executor gets for free.

use crate::compose::batch::Batch;
use crate::compose::invoke::InvokeError;
use crate::compose::map::{Map, Order};
use crate::compose::scope::{Scope, ScopeError, TryScope};
use crate::compose::{invoke, scope};
use crate::error::{TaskError, WaitError};
use crate::future::{FutureTask, TaskHandle};
use crate::service::executor::Executor;
use crate::service::rejected::Rejected;
use crate::service::when_ready::WhenReady;
use crate::task::Task;
use std::time::Duration;

/// The calls that take closures. Every [`Executor`] has them, `dyn Executor` too.
///
/// The `invoke_` calls, scopes and maps fit any bound: when the executor is full they wait for room
/// for as long as one of their own tasks is outstanding. An [interrupt](crate::interrupt) of the
/// calling task cancels and interrupts their tasks.
///
/// ```
/// use executor_core::prelude::*;
///
/// fn total_length(executor: &dyn Executor, words: &[String]) -> usize {
///     let tasks = words.iter().map(|word| || word.len());
///     executor.invoke_all(tasks).unwrap().into_iter().flatten().sum()
/// }
/// ```
pub trait ExecutorExt: Executor {
    /// Runs `f` some time, with no way to wait for it. A closure of up to 32 bytes allocates nothing.
    #[inline]
    fn execute(&self, f: impl FnOnce() + Send + 'static) -> Result<(), Rejected> {
        self.execute_task(Task::new(f))
    }

    /// Like [`execute`](Self::execute), but never waits for room and never applies the policy.
    #[inline]
    fn try_execute(&self, f: impl FnOnce() + Send + 'static) -> Result<(), Rejected> {
        self.try_execute_task(Task::new(f))
    }

    /// Runs `f` some time, and returns the handle to its result.
    #[inline]
    fn submit<T: Send + 'static>(
        &self,
        f: impl FnOnce() -> T + Send + 'static,
    ) -> Result<TaskHandle<T>, Rejected> {
        let (task, handle) = FutureTask::new(f).split();
        self.execute_task(task).map(|()| handle)
    }

    /// Like [`submit`](Self::submit), but never waits for room and never applies the policy.
    #[inline]
    fn try_submit<T: Send + 'static>(
        &self,
        f: impl FnOnce() -> T + Send + 'static,
    ) -> Result<TaskHandle<T>, Rejected> {
        let (task, handle) = FutureTask::new(f).split();
        self.try_execute_task(task).map(|()| handle)
    }

    /// Like [`submit`](Self::submit), but awaits room without holding a thread, on any runtime.
    ///
    /// The policy is not applied, and a try that finds the executor full is no refusal in its
    /// statistics. One without [`watch_room`](Executor::watch_room) is tried again after pauses.
    /// A [`Deadline`](crate::Deadline) does not end the wait: the task expires once it is accepted.
    ///
    /// ```
    /// use executor_core::prelude::*;
    /// use std::sync::Arc;
    ///
    /// async fn length(executor: Arc<dyn Executor>) -> Result<usize, Box<dyn std::error::Error>> {
    ///     let handle = executor.submit_when_ready(|| "blocking work".len()).await?;
    ///     Ok(handle.await?)
    /// }
    /// ```
    #[doc(alias = "submit_async")]
    fn submit_when_ready<T: Send + 'static>(
        &self,
        f: impl FnOnce() -> T + Send + 'static,
    ) -> WhenReady<&Self, TaskHandle<T>> {
        let (task, handle) = FutureTask::new(f).split();
        WhenReady::new(self, task, handle)
    }

    /// Like [`submit_when_ready`](Self::submit_when_ready), for a task that you have made yourself.
    fn execute_task_when_ready(&self, task: Task) -> WhenReady<&Self, ()> {
        WhenReady::new(self, task, ())
    }

    /// Runs all the tasks, which may borrow, and returns their results in the order given.
    ///
    /// If one is refused, the others are cancelled and interrupted, and the refusal is returned
    /// once none of them is running. The task in it is cancelled and empty, since it may borrow.
    ///
    /// If the caller is interrupted, the unfinished tasks are cancelled and interrupted. It waits
    /// for them to stop, and their results are [`TaskError::Cancelled`].
    #[doc(alias = "invokeAll")]
    fn invoke_all<T, F>(
        &self,
        tasks: impl IntoIterator<Item = F>,
    ) -> Result<Vec<Result<T, TaskError>>, Rejected>
    where
        T: Send,
        F: FnOnce() -> T + Send,
    {
        invoke::invoke_all(&self, Batch::new(self, None), tasks)
    }

    /// Like [`invoke_all`](Self::invoke_all), but returns after `timeout`, or at an interrupt.
    ///
    /// The tasks that are unfinished by then are cancelled and interrupted, and their results are
    /// [`TaskError::Cancelled`]. They cannot borrow, because nothing waits for them to stop. The
    /// policy is not applied: a full executor is tried again until the time is up.
    fn invoke_all_timeout<T, F>(
        &self,
        tasks: impl IntoIterator<Item = F>,
        timeout: Duration,
    ) -> Result<Vec<Result<T, TaskError>>, Rejected>
    where
        T: Send + 'static,
        F: FnOnce() -> T + Send + 'static,
    {
        invoke::invoke_all_timeout(&self, Batch::new(self, Some(timeout)), tasks)
    }

    /// Returns the value of the first task to return `Ok`, and cancels and interrupts the others.
    #[doc(alias = "invokeAny")]
    fn invoke_any<T, E, F>(&self, tasks: impl IntoIterator<Item = F>) -> Result<T, InvokeError<E>>
    where
        T: Send + 'static,
        E: Send + 'static,
        F: FnOnce() -> Result<T, E> + Send + 'static,
    {
        invoke::invoke_any(&self, Batch::new(self, None), tasks)
    }

    /// Like [`invoke_any`](Self::invoke_any), for at most `timeout`. The policy is not applied: it
    /// waits for room until the time is up.
    fn invoke_any_timeout<T, E, F>(
        &self,
        tasks: impl IntoIterator<Item = F>,
        timeout: Duration,
    ) -> Result<T, InvokeError<E>>
    where
        T: Send + 'static,
        E: Send + 'static,
        F: FnOnce() -> Result<T, E> + Send + 'static,
    {
        invoke::invoke_any(&self, Batch::new(self, Some(timeout)), tasks)
    }

    /// Calls `body` with a [`Scope`], whose tasks may borrow, as in [`std::thread::scope`].
    ///
    /// It returns only when every task has exited, and its captures and any result that nobody took
    /// have been dropped. A worker of this executor runs the tasks that are still queued. An
    /// interrupt of the caller [cancels the scope](Scope::cancel_all), and does not end the wait.
    ///
    /// A task's panic goes to its handle, or else to the executor's hooks; it does not resume here.
    /// To stop at the first one, use [`try_scope`](Self::try_scope).
    ///
    /// # Panics
    ///
    /// If `body` does; the tasks are first cancelled, interrupted and awaited. Also if a task that
    /// was never joined is queued behind the caller in strict order, and so could never run.
    fn scope<'env, R>(
        &'env self,
        body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> R,
    ) -> R {
        scope::scope(&self, Batch::new(self, None), body)
    }

    /// Like [`scope`](Self::scope), but the tasks that are unfinished after `timeout` are cancelled
    /// and interrupted. Since they may borrow, it still waits for them to stop.
    ///
    /// There is no timer thread: the deadline takes effect in the calls of the scope and of its
    /// handles, and at its exit. The caller runs no task itself and the policy is not applied; it
    /// waits for room until the time is up.
    fn scope_timeout<'env, R>(
        &'env self,
        timeout: Duration,
        body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> R,
    ) -> R {
        scope::scope(&self, Batch::for_scope(self, timeout), body)
    }

    /// Like [`scope`](Self::scope), but the first failure of a task or of `body` cancels and
    /// interrupts the rest, and is returned once they have stopped. See [`TryScope`].
    ///
    /// # `?` on your own error
    ///
    /// `body` returns a [`ScopeError`], so `?` there takes only the errors that that lists. For your
    /// own type, or `anyhow::Error`, call [`try_scope_flat`](Self::try_scope_flat), in which `body`
    /// returns the tasks' type of error. Or wrap the error where it arises:
    ///
    /// ```
    /// use executor_core::{DirectExecutor, ScopeError, prelude::*};
    ///
    /// let sum = DirectExecutor.try_scope(|scope| {
    ///     let left = scope.submit(|| "40".parse::<u32>())?;
    ///     let right = "2".parse::<u32>().map_err(ScopeError::Failed)?;
    ///     Ok(left.join()? + right)
    /// });
    /// assert_eq!(sum.unwrap(), 42);
    /// ```
    #[doc(alias = "StructuredTaskScope")]
    fn try_scope<'env, R, E: 'env>(
        &'env self,
        body: impl for<'scope> FnOnce(&'scope TryScope<'scope, 'env, E>) -> Result<R, ScopeError<E>>,
    ) -> Result<R, ScopeError<E>> {
        scope::try_scope(&self, Batch::new(self, None), body)
    }

    /// Like [`try_scope`](Self::try_scope), with the deadline of
    /// [`scope_timeout`](Self::scope_timeout). If that takes effect, the scope fails with
    /// [`ScopeError::TimedOut`].
    #[doc(alias("withTimeout", "joinUntil"))]
    fn try_scope_timeout<'env, R, E: 'env>(
        &'env self,
        timeout: Duration,
        body: impl for<'scope> FnOnce(&'scope TryScope<'scope, 'env, E>) -> Result<R, ScopeError<E>>,
    ) -> Result<R, ScopeError<E>> {
        scope::try_scope(&self, Batch::for_scope(self, timeout), body)
    }

    /// Like [`try_scope`](Self::try_scope), but `body` and the scope return the tasks' own type of
    /// error, so `?` works on whatever converts to that. See [`ScopeError::flatten`].
    ///
    /// ```
    /// use executor_core::{DirectExecutor, prelude::*};
    ///
    /// fn add(left: &str, right: &str) -> Result<u32, Box<dyn std::error::Error + Send + Sync>> {
    ///     DirectExecutor.try_scope_flat(|scope| {
    ///         let left = scope.submit(|| Ok(left.parse::<u32>()?))?;
    ///         Ok(right.parse::<u32>()? + left.join()?)
    ///     })
    /// }
    /// assert_eq!(add("40", "2").unwrap(), 42);
    /// assert!(add("40", "two").unwrap_err().is::<std::num::ParseIntError>());
    /// ```
    fn try_scope_flat<'env, R, E>(
        &'env self,
        body: impl for<'scope> FnOnce(&'scope TryScope<'scope, 'env, E>) -> Result<R, E>,
    ) -> Result<R, E>
    where
        E: From<TaskError> + From<Rejected> + From<WaitError> + 'env,
    {
        self.try_scope_flat_timeout(Duration::MAX, body)
    }

    /// Like [`try_scope_flat`](Self::try_scope_flat), with the deadline of
    /// [`scope_timeout`](Self::scope_timeout), which fails it with [`WaitError::TimedOut`].
    fn try_scope_flat_timeout<'env, R, E>(
        &'env self,
        timeout: Duration,
        body: impl for<'scope> FnOnce(&'scope TryScope<'scope, 'env, E>) -> Result<R, E>,
    ) -> Result<R, E>
    where
        E: From<TaskError> + From<Rejected> + From<WaitError> + 'env,
    {
        self.try_scope_timeout(timeout, |scope| body(scope).map_err(ScopeError::Failed))
            .map_err(ScopeError::flatten)
    }

    /// Applies `f` to each item on this executor, and yields the results in the items' order.
    ///
    /// It is lazy: at most `window` items, and at least one, have been taken and not yet yielded,
    /// so the input may be endless. See [`Map`]; [`Scope::map_ordered`] may borrow.
    #[doc(alias = "mapConcurrent")]
    fn map_ordered<I, T, F>(
        &self,
        items: I,
        window: usize,
        f: F,
    ) -> Map<'_, Self, I::IntoIter, F, T>
    where
        I: IntoIterator<Item: Send + 'static>,
        T: Send + 'static,
        F: Fn(I::Item) -> T + Send + Sync + 'static,
    {
        Map::new(self, items.into_iter(), window, Order::OfItems, f)
    }

    /// Like [`map_ordered`](Self::map_ordered), but yields each result as soon as it is ready, so
    /// a slow item does not hold up the others.
    fn map_unordered<I, T, F>(
        &self,
        items: I,
        window: usize,
        f: F,
    ) -> Map<'_, Self, I::IntoIter, F, T>
    where
        I: IntoIterator<Item: Send + 'static>,
        T: Send + 'static,
        F: Fn(I::Item) -> T + Send + Sync + 'static,
    {
        Map::new(self, items.into_iter(), window, Order::OfCompletion, f)
    }
}

impl<E: Executor + ?Sized> ExecutorExt for E {}
