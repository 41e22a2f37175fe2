//! An executor that a test drives by hand.

use super::executor::Executor;
use super::rejected::{RejectReason, Rejected};
use crate::sync::{Arc, Mutex};
use crate::task::{RunOutcome, Task};
use std::collections::VecDeque;
use std::{fmt, iter, mem};

/// Keeps its tasks until a test tells it to run them, on the test's own thread.
///
/// ```
/// use executor_core::{ManualExecutor, prelude::*};
///
/// let executor = ManualExecutor::new();
/// let answer = executor.submit(|| 6 * 7)?;
/// assert!(!answer.is_done());
/// assert_eq!(executor.run_until_idle(), 1);
/// assert_eq!(answer.join()?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Clones share one queue, and dropping the last cancels what is in it. Nothing else runs a task,
/// so run it before joining it or leaving its scope. Code that waits for its own tasks, as
/// `invoke_all` does, would wait for ever: test that with a [`DirectExecutor`](crate::DirectExecutor),
/// or with the crate `executor-deterministic`.
#[derive(Clone)]
pub struct ManualExecutor {
    queue: Arc<Mutex<VecDeque<Task>>>,
    capacity: usize,
}

impl ManualExecutor {
    /// An executor that accepts every task.
    pub fn new() -> Self {
        Self::bounded(usize::MAX)
    }

    /// An executor that refuses a task as `Saturated` while `capacity` are queued.
    pub fn bounded(capacity: usize) -> Self {
        Self {
            queue: Arc::default(),
            capacity,
        }
    }

    /// Runs the oldest task, if there is one.
    pub fn run_next(&self) -> Option<RunOutcome> {
        let task = self.queue.lock().pop_front();
        task.map(Task::run)
    }

    /// Runs tasks, those that they submit included, until none is left. Returns how many it took.
    pub fn run_until_idle(&self) -> usize {
        iter::from_fn(|| self.run_next()).count()
    }

    /// Takes the queued tasks out, oldest first: to run in another order, or to drop.
    pub fn drain(&self) -> Vec<Task> {
        mem::take(&mut *self.queue.lock()).into()
    }

    /// How many tasks are queued, cancelled ones included.
    pub fn queued(&self) -> usize {
        self.queue.lock().len()
    }
}

impl Default for ManualExecutor {
    fn default() -> Self {
        Self::new()
    }
}

impl Executor for ManualExecutor {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        let task = self.capture_context(task);
        let mut queue = self.queue.lock();
        if queue.len() >= self.capacity {
            return Err(Rejected::new(task, RejectReason::Saturated));
        }
        queue.push_back(task);
        Ok(())
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.execute_task(task)
    }
}

impl fmt::Debug for ManualExecutor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("ManualExecutor")
            .field("queued", &self.queued()))
        .finish_non_exhaustive()
    }
}
