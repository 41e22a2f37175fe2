//! The executor that is only a call.

use super::executor::Executor;
use super::rejected::Rejected;
use crate::task::Task;

/// Runs each task at once, on the thread that submits it.
///
/// As on any executor, a task has its own interrupt flag, and its panic goes to its handle and not
/// to the submitter.
///
/// ```
/// use executor_core::{DirectExecutor, prelude::*};
///
/// let answer = DirectExecutor.submit(|| 6 * 7)?;
/// assert!(answer.is_done());
/// # Ok::<(), executor_core::Rejected>(())
/// ```
#[derive(Debug, Clone, Copy, Default)]
#[doc(alias = "directExecutor")]
pub struct DirectExecutor;

impl Executor for DirectExecutor {
    #[inline]
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.capture_context(task).run();
        Ok(())
    }

    #[inline]
    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.execute_task(task)
    }
}
