//! The scheduler's owner, and its handles.

use crate::scheduler::Scheduler;
use executor_core::runtime::{Moment, TimerContext};
use executor_core::sync::Arc;
use executor_core::{
    ExecutorService, Rejected, RunState, ScheduledExecutorService, ScheduledTask, Stats, Task,
    TaskInfo, Terminated, WaitError,
};
use executor_pool::queue::locked::Store;
use executor_pool::{PoolInternals, ThreadPoolExecutor};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::time::Duration;

/// Runs tasks after a delay, or periodically: Java's `ScheduledThreadPoolExecutor`.
///
/// It is a fixed-size thread pool whose queue gives each task out when it is due: the earliest
/// first, and in order of submission among equals. `execute` and `submit` mean a delay of zero.
///
/// ```
/// use executor_scheduled::{ScheduledThreadPoolExecutor, prelude::*};
/// use std::time::Duration;
///
/// let scheduler = ScheduledThreadPoolExecutor::builder().threads(1).build()?;
/// let later = scheduler.schedule(Duration::from_millis(5), || "done")?;
/// assert_eq!(later.join()?, "done");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Ending it
///
/// | | One-off tasks that are not yet due | Periodic tasks | Waits |
/// |---|---|---|---|
/// | `shutdown` | still run, by default | are cancelled, by default | no |
/// | `close` | the same | the same | yes |
/// | `shutdown_now` | are handed back | are handed back | no |
/// | dropping this value | are cancelled | are cancelled | for what is due or running |
///
/// As with a pool, a drop does not wait on one of its own workers, nor during a panic.
pub struct ScheduledThreadPoolExecutor {
    pub(crate) handle: SchedulerHandle,
    /// Its destructor does the waiting. `shutdown_background` takes it.
    pub(crate) pool: Option<ThreadPoolExecutor>,
}

/// Schedules on, observes and tunes a [`ScheduledThreadPoolExecutor`] from anywhere.
///
/// It has the owner's methods, clones freely, and does not keep the scheduler open.
///
/// ```
/// use executor_scheduled::{ScheduledThreadPoolExecutor, prelude::*};
/// use std::time::Duration;
///
/// let scheduler = ScheduledThreadPoolExecutor::builder().build()?;
/// let (handle, soon) = (scheduler.handle(), Duration::from_millis(1));
/// let first = scheduler.schedule(soon, move || handle.schedule(soon, || "second"))?;
/// assert_eq!(first.join()??.join()?, "second");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct SchedulerHandle {
    pub(crate) scheduler: Arc<Scheduler>,
    /// For plain timers. It is here because it points to the scheduler, which must not own itself.
    pub(crate) timer_context: Arc<TimerContext>,
}

// No panic leaves a scheduler half changed.
impl UnwindSafe for SchedulerHandle {}
impl RefUnwindSafe for SchedulerHandle {}

impl ScheduledThreadPoolExecutor {
    /// Shuts down without waiting. The options say which timers still run, as for `shutdown`.
    pub fn shutdown_background(mut self) {
        self.shutdown();
        if let Some(pool) = self.pool.take() {
            pool.shutdown_background();
        }
    }
}

impl Drop for ScheduledThreadPoolExecutor {
    fn drop(&mut self) {
        if self.pool.is_some() {
            self.handle.scheduler.change_options(|options| {
                options.delayed_after_shutdown = false;
                options.periodic_after_shutdown = false;
            });
            self.shutdown();
        }
    }
}

executor_core::forward_service!(impl[] for ScheduledThreadPoolExecutor, |this| this.handle);

impl ScheduledExecutorService for ScheduledThreadPoolExecutor {
    #[inline]
    fn schedule_task(&self, task: ScheduledTask) -> Result<(), Rejected> {
        self.handle.schedule_task(task)
    }
}

impl SchedulerHandle {
    /// For a monitor.
    #[doc(hidden)]
    pub fn foundation(&self) -> &PoolInternals {
        &self.scheduler.internals
    }

    /// For a monitor: the task that has been due the longest, and for how long by `now`.
    #[doc(hidden)]
    pub fn oldest_queued(&self, now: Moment) -> Option<(TaskInfo, Option<Duration>)> {
        let (info, due) = self.scheduler.edit(|state| state.store.peek())?;
        Some((info, Some(now.since(due))))
    }

    /// For a monitor: how many tasks are due and waiting, and how many timers are not due yet.
    #[doc(hidden)]
    pub fn due_and_pending(&self) -> (usize, usize) {
        self.scheduler.edit(|state| {
            let due = state.store.count_due(usize::MAX);
            (due, state.store.count() - due)
        })
    }
}

executor_core::limit_methods!(ScheduledThreadPoolExecutor, |this| this.handle);
executor_core::limit_methods!(SchedulerHandle, |this| this.scheduler.pool());

executor_core::forward_service!(@executor [] SchedulerHandle, |this| this.scheduler.pool());

impl ExecutorService for SchedulerHandle {
    fn shutdown(&self) {
        self.scheduler.shutdown();
    }

    executor_core::forward_service! { @methods |this| this.scheduler.pool();
        shutdown_now() -> Vec<Task>;
        run_state() -> RunState;
        await_termination(timeout: Duration) -> Result<(), WaitError>;
        terminated() -> Terminated;
        stats() -> Stats;
        leave_on_drop() -> ();
    }
}

impl ScheduledExecutorService for SchedulerHandle {
    #[inline]
    fn schedule_task(&self, task: ScheduledTask) -> Result<(), Rejected> {
        // The parts travel in registers. Copying the whole, just written, would stall the CPU.
        let (timer, due, periodic) = task.into_parts();
        (self.scheduler).schedule(timer, due, periodic, &self.timer_context, None)
    }
}
