//! A task and its handle, before they go their ways.

use super::handle::TaskHandle;
use crate::task::{JoinRef, Once, RunRef, Task, allocate};
use std::fmt;

/// A closure and the place for its result, in one allocation.
///
/// `submit` makes one for you. Make it yourself to name the task or give it a priority:
///
/// ```
/// use executor_core::FutureTask;
///
/// let (task, handle) = FutureTask::new(|| 6 * 7).split();
/// let task = task.with_name("answer").with_priority(5);
/// task.run(); // or `executor.execute_task(task)`
/// assert_eq!(handle.join().unwrap(), 42);
/// ```
#[must_use = "a task does nothing until it is run or given to an executor"]
#[doc(alias = "Callable")]
pub struct FutureTask<T>(RunRef, JoinRef<T>);

impl<T: Send + 'static> FutureTask<T> {
    /// A pending task that will call `f`.
    #[inline]
    pub fn new(f: impl FnOnce() -> T + Send + 'static) -> Self {
        let (run_ref, join_ref) = allocate(Once::new(f), ());
        Self(run_ref, join_ref)
    }

    /// The side that runs and the side that waits.
    #[inline]
    pub fn split(self) -> (Task, TaskHandle<T>) {
        let (run_ref, handle) = self.into_run_ref();
        (Task::from_runnable(run_ref), handle)
    }

    #[doc(hidden)]
    #[inline]
    pub fn into_run_ref(self) -> (RunRef, TaskHandle<T>) {
        (self.0, TaskHandle::from_join_ref(self.1))
    }
}

impl<T> fmt::Debug for FutureTask<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FutureTask").field(&self.1).finish()
    }
}
