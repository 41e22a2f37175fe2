//! An executor that passes tasks on after a delay.

use crate::engine::drop_refused;
use executor_core::sync::{Arc, Mutex};
use executor_core::{Executor, Rejected, ScheduledExecutorExt, ScheduledExecutorService, Task};
use std::fmt;
use std::time::Duration;

/// Holds each task for a while on a scheduler, then gives it to another executor.
///
/// The scheduler's thread does the giving, so it is held up by a target that blocks when full.
/// If the target refuses, the task is dropped: a stage fails with the reason, and a handle is
/// cancelled.
///
/// ```
/// use executor_completable::prelude::*;
/// use executor_completable::{CompletableFuture, DelayedExecutor};
/// use std::time::Duration;
///
/// fn try_again_later(
///     timer: &impl ScheduledExecutorService,
///     pool: impl Executor + 'static,
///     request: fn() -> String,
/// ) -> CompletableFuture<String> {
///     let later = DelayedExecutor::new(timer, Duration::from_secs(1), pool);
///     CompletableFuture::supply_async(&later, request)
/// }
/// ```
#[derive(Clone)]
#[doc(alias = "delayedExecutor")]
pub struct DelayedExecutor<S> {
    timer: S,
    delay: Duration,
    target: Arc<dyn Executor>,
}

impl<S: ScheduledExecutorService> DelayedExecutor<S> {
    /// Each task waits for `delay` on `timer`, and then goes to `target`.
    pub fn new(timer: S, delay: Duration, target: impl Executor + 'static) -> Self {
        Self {
            timer,
            delay,
            target: Arc::new(target),
        }
    }
}

impl<S: ScheduledExecutorService> Executor for DelayedExecutor<S> {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        // If the scheduler refuses, the caller must get its own task back, and not our timer.
        let held = Arc::new(Mutex::new(Some(task)));
        let (due, target) = (Arc::clone(&held), Arc::clone(&self.target));
        let pass_on = move || {
            let task = due.lock().take();
            if let Some(task) = task.filter(|task| !task.is_cancelled()) {
                target.execute_task(task).unwrap_or_else(drop_refused);
            }
        };
        let Err(refused) = self.timer.schedule(self.delay, pass_on) else {
            return Ok(());
        };
        let task = held.lock().take();
        Err(match task {
            Some(task) => Rejected::new(task, refused.reason()),
            None => refused,
        })
    }

    /// The same, since a scheduler refuses rather than waits.
    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.execute_task(task)
    }
}

impl<S> fmt::Debug for DelayedExecutor<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("DelayedExecutor")
            .field("delay", &self.delay))
        .finish_non_exhaustive()
    }
}
