//! The generic calls, which every executor gets for free.

use crate::batch::{self, Patience};
use crate::{Executor, FutureTask, InvokeError, Rejected, Task, TaskError, TaskHandle};
use std::time::Duration;

/// The calls that take closures. Every [`Executor`] has them, `dyn Executor` too.
///
/// The `invoke_` calls fit any bound: when the executor is full they wait for one of their own
/// tasks to finish, and try again.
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

    /// Runs all the tasks, which may borrow, and returns their results in the order given.
    ///
    /// If one is refused, the others are cancelled and interrupted, and the refusal is returned
    /// once none of them is running. The task in it is cancelled and empty, since it may borrow.
    #[doc(alias = "invokeAll")]
    fn invoke_all<T, F>(
        &self,
        tasks: impl IntoIterator<Item = F>,
    ) -> Result<Vec<Result<T, TaskError>>, Rejected>
    where
        T: Send,
        F: FnOnce() -> T + Send,
    {
        batch::invoke_all(&self, tasks)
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
        batch::invoke_all_timeout(&self, tasks, timeout)
    }

    /// Returns the value of the first task to return `Ok`, and cancels and interrupts the others.
    #[doc(alias = "invokeAny")]
    fn invoke_any<T, E, F>(&self, tasks: impl IntoIterator<Item = F>) -> Result<T, InvokeError<E>>
    where
        T: Send + 'static,
        E: Send + 'static,
        F: FnOnce() -> Result<T, E> + Send + 'static,
    {
        batch::invoke_any(&self, tasks, Patience::Interruptible)
    }

    /// Like [`invoke_any`](Self::invoke_any), for at most `timeout`. The policy is not applied: a
    /// full executor is tried again until the time is up.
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
        batch::invoke_any(&self, tasks, Patience::Timed(timeout))
    }
}

impl<E: Executor + ?Sized> ExecutorExt for E {}
