//! The traits that executors implement.

use super::rejected::Rejected;
use super::room::RoomWatch;
use super::run_state::{RunState, Terminated};
use super::stats::Stats;
use crate::error::WaitError;
use crate::task::{Task, frame};
use std::task::Waker;
use std::time::Duration;

/// Something that runs tasks. [`ExecutorExt`](crate::ExecutorExt) has the calls that take closures.
///
/// ```
/// use executor_core::prelude::*;
/// use executor_core::{Rejected, Task};
///
/// struct OnTheSpot;
///
/// impl Executor for OnTheSpot {
///     fn execute_task(&self, task: Task) -> Result<(), Rejected> {
///         task.run();
///         Ok(())
///     }
///
///     fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
///         self.execute_task(task)
///     }
/// }
///
/// assert_eq!(OnTheSpot.submit(|| 6 * 7)?.join()?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Executor: Send + Sync {
    /// Accepts `task`, or hands it back. When the executor is full, its policy decides.
    fn execute_task(&self, task: Task) -> Result<(), Rejected>;

    /// The same, but never waits for room and never applies the policy.
    fn try_execute_task(&self, task: Task) -> Result<(), Rejected>;

    /// Has `waker` woken once, when there may be new room or the executor shuts down. It returns
    /// `None`, as the default does, if the executor cannot tell.
    ///
    /// After a `Saturated` refusal: watch, try once more, and only then sleep. After a wake-up: try
    /// again, and drop the watch, since others may be in line behind it.
    fn watch_room(&self, waker: &Waker) -> Option<RoomWatch> {
        _ = waker;
        None
    }

    /// Attaches to `task` what this executor takes from a submitter. By default that is its scoped
    /// values and its deadline; an executor of your own calls this on each task, to carry them.
    ///
    /// A wrapper that queues tasks itself, and submits them later, calls that of the executor within.
    #[inline]
    fn capture_context(&self, task: Task) -> Task {
        task.inherit()
    }
}

/// An executor that can be shut down.
///
/// ```
/// use executor_core::ExecutorService;
/// use std::time::Duration;
///
/// /// Gives the accepted tasks ten seconds, then interrupts them.
/// fn stop(executor: &dyn ExecutorService) {
///     executor.shutdown();
///     if executor.await_termination(Duration::from_secs(10)).is_err() {
///         let unstarted = executor.shutdown_now();
///         eprintln!("{} tasks never started", unstarted.len());
///     }
/// }
/// ```
pub trait ExecutorService: Executor {
    /// Refuses new tasks from now on. The accepted ones still run; this does not wait for them.
    fn shutdown(&self);

    /// Also [interrupts](crate::interrupt) the running tasks, and returns the queued ones.
    /// Dropping those cancels their handles. A scope's tasks come back
    /// [cancelled already](Task::cancel_if_scoped).
    #[doc(alias = "shutdownNow")]
    fn shutdown_now(&self) -> Vec<Task>;

    /// Where the executor is in its life.
    fn run_state(&self) -> RunState;

    /// Waits until the executor has terminated, then joins its threads.
    ///
    /// The timeout does not cover the threads' last step, their thread-local destructors. On one
    /// of the executor's own threads the wait could never succeed, so it times out at once.
    #[doc(alias = "awaitTermination")]
    fn await_termination(&self, timeout: Duration) -> Result<(), WaitError>;

    /// A future that is ready once the executor has terminated.
    fn terminated(&self) -> Terminated;

    /// The executor's counts.
    fn stats(&self) -> Stats {
        Stats::default()
    }

    /// Whether it refuses new tasks.
    #[doc(alias = "isShutdown")]
    fn is_shutdown(&self) -> bool {
        self.run_state() >= RunState::Shutdown
    }

    /// Whether it is shut down, and no task or hook remains.
    #[doc(alias = "isTerminated")]
    fn is_terminated(&self) -> bool {
        self.run_state() == RunState::Terminated
    }

    /// From now on, a drop of the executor's owner shuts down and does not wait for the tasks. Any
    /// handle can ask for it, and a wrapper should pass it on. The default does nothing.
    fn leave_on_drop(&self) {}

    /// Shuts down and waits for termination. An interrupt does not end the wait. On one of the
    /// executor's own threads it only shuts down.
    fn close(&self) {
        self.shutdown();
        _ = frame::outside(|| self.await_termination(Duration::MAX));
    }
}
