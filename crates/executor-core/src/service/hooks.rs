//! Callbacks into the life of an executor.

use crate::error::Panic;
use crate::sync::Arc;
use crate::task::{RunOutcome, TaskInfo};

/// What Java does by subclassing `ThreadPoolExecutor`. Give an implementation to a builder.
///
/// No hook runs under a lock of the executor, so a hook may call it. A panic in a hook is
/// contained and reported; the task still runs and the worker lives on.
///
/// ```
/// use executor_core::{Hooks, RunOutcome, TaskInfo};
///
/// struct Log;
///
/// impl Hooks for Log {
///     fn after_task(&self, task: &TaskInfo, outcome: RunOutcome) {
///         println!("{}: {outcome:?}", task.name().unwrap_or("a task"));
///     }
/// }
/// ```
#[allow(unused_variables, reason = "the names are documentation")]
pub trait Hooks: Send + Sync + 'static {
    /// On a worker, before each task, even one that turns out to be cancelled.
    #[doc(alias = "beforeExecute")]
    fn before_task(&self, task: &TaskInfo) {}

    /// On the same worker, after the task. Its handle may have the result already.
    #[doc(alias = "afterExecute")]
    fn after_task(&self, task: &TaskInfo, outcome: RunOutcome) {}

    /// For a panic that no handle takes: of a task, a destructor or another hook.
    ///
    /// If a handle is dropped with a panic in it, this runs on the thread that drops it, even
    /// after termination.
    #[doc(alias = "UncaughtExceptionHandler")]
    fn on_panic(&self, panic: &Panic) {}

    /// On a new worker, before its first task.
    fn on_thread_start(&self) {}

    /// On a worker, after its last task.
    fn on_thread_stop(&self) {}

    /// Once, when the last worker has stopped after a shutdown, before the state is `Terminated`.
    #[doc(alias = "terminated")]
    fn on_terminated(&self) {}
}

impl<H: Hooks + ?Sized> Hooks for Arc<H> {
    fn before_task(&self, task: &TaskInfo) {
        H::before_task(self, task);
    }

    fn after_task(&self, task: &TaskInfo, outcome: RunOutcome) {
        H::after_task(self, task, outcome);
    }

    fn on_panic(&self, panic: &Panic) {
        H::on_panic(self, panic);
    }

    fn on_thread_start(&self) {
        H::on_thread_start(self);
    }

    fn on_thread_stop(&self) {
        H::on_thread_stop(self);
    }

    fn on_terminated(&self) {
        H::on_terminated(self);
    }
}
