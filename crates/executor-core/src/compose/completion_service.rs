//! Results in the order in which they become ready.

use crate::compose::completions::Completions;
use crate::error::{Interrupted, TaskError, WaitError};
use crate::future::{Canceller, FutureTask, TaskHandle};
use crate::service::executor::Executor;
use crate::service::rejected::Rejected;
use crate::task::Task;
use crate::wait::blocking_call::Wait;
use std::time::Duration;
use std::{fmt, iter};

/// Submits tasks to an executor, and gives their handles back as they end.
///
/// ```
/// use executor_core::{CompletionService, ManualExecutor};
///
/// let executor = ManualExecutor::new();
/// let service = CompletionService::new(&executor);
/// service.submit(|| "slow")?;
/// service.submit(|| "quick")?;
/// for task in executor.drain().into_iter().rev() {
///     task.run();
/// }
/// assert_eq!(service.results().collect::<Result<Vec<_>, _>>()?, ["quick", "slow"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Any number of threads may submit and take. A task that is cancelled, or that the executor drops,
/// is given back like any other. Results are kept until they are taken; to bound them, use
/// [`map_unordered`](crate::ExecutorExt::map_unordered). Dropping the service detaches its tasks.
#[doc(alias = "ExecutorCompletionService")]
pub struct CompletionService<E, T> {
    executor: E,
    handles: Completions<TaskHandle<T>>,
}

impl<E: Executor, T: Send + 'static> CompletionService<E, T> {
    /// A service on `executor`, which may be a reference or a handle.
    pub fn new(executor: E) -> Self {
        Self {
            executor,
            handles: Completions::new(),
        }
    }

    /// Runs `f` on the executor. The service keeps the handle, so this returns a way to cancel.
    pub fn submit(&self, f: impl FnOnce() -> T + Send + 'static) -> Result<Canceller, Rejected> {
        self.submit_through(E::execute_task, FutureTask::new(f))
    }

    /// Like [`submit`](Self::submit), but never waits for room and never applies the policy.
    pub fn try_submit(
        &self,
        f: impl FnOnce() -> T + Send + 'static,
    ) -> Result<Canceller, Rejected> {
        self.submit_through(E::try_execute_task, FutureTask::new(f))
    }

    fn submit_through(
        &self,
        execute: fn(&E, Task) -> Result<(), Rejected>,
        task: FutureTask<T>,
    ) -> Result<Canceller, Rejected> {
        let (task, handle) = task.split();
        execute(&self.executor, task)?;
        let canceller = handle.canceller();
        self.handles.add(handle.raw().clone(), handle);
        Ok(canceller)
    }

    /// Waits for a task to end, even if none has been submitted yet, and returns its handle.
    ///
    /// A worker of the executor runs the tasks that are still queued, as in a join.
    pub fn take(&self) -> Result<TaskHandle<T>, Interrupted> {
        let mut wait = Wait::interruptible(Duration::MAX);
        let taken = self.handles.take(&mut wait, true, || false).ok().flatten();
        taken.map(|(_, handle)| handle).ok_or(Interrupted)
    }

    /// The handle of a task that has ended, if there is one.
    #[must_use = "dropping the handle loses the task's result"]
    pub fn poll(&self) -> Option<TaskHandle<T>> {
        self.handles.poll().map(|(_, handle)| handle)
    }

    /// Like [`take`](Self::take), for at most `timeout`. It runs no task itself.
    pub fn poll_timeout(&self, timeout: Duration) -> Result<TaskHandle<T>, WaitError> {
        let taken = (self.handles).take(&mut Wait::interruptible(timeout), false, || false)?;
        taken.map(|(_, handle)| handle).ok_or(WaitError::TimedOut)
    }

    /// Waits for each result in turn, and ends when no task is [outstanding](Self::outstanding).
    /// An interrupt does not end it.
    pub fn results(&self) -> impl Iterator<Item = Result<T, TaskError>> {
        iter::from_fn(|| self.handles.next(&mut Wait::uninterruptible(), true).ok()?)
            .map(|(_, handle)| handle.join())
    }

    /// How many tasks have been submitted and not yet taken.
    pub fn outstanding(&self) -> usize {
        self.handles.len()
    }

    /// Cancels and interrupts the tasks that have not ended. They can still be taken.
    pub fn cancel_all(&self) {
        self.handles.cancel_all();
    }
}

impl<E, T> fmt::Debug for CompletionService<E, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("CompletionService")
            .field("outstanding", &self.handles.len()))
        .finish_non_exhaustive()
    }
}
