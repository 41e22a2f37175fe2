//! An executor that passes tasks on after a delay.

use executor_core::runtime::{Backlog, Due, HeldTask, waker_calling};
use executor_core::sync::{Arc, Mutex};
use executor_core::{Executor, RejectReason, Rejected, Task};
use executor_core::{ScheduledExecutorService, ScheduledHandle};
use std::fmt;
use std::time::Duration;

/// How many tasks that are due may wait for room before new ones are refused.
const MAX_BACKLOG: usize = 1024;

/// Holds each task for a while on a scheduler, then gives it to another executor.
///
/// The scheduler's thread does the giving, and never waits for room. If the target is full and its
/// policy would wait, for any time, or run the task on the caller, the task is kept until there is
/// room. While 1,024 are kept so, new ones are refused. If the target refuses, the task is dropped:
/// a stage fails with the reason, and a handle is cancelled.
///
/// A worker of the scheduler that joins the task fires its timer, and a worker of the target runs it.
///
/// An executor of your own must let an interrupt end its wait for room. Unless it also implements
/// [`watch_room`](Executor::watch_room), a thread is started to wait while tasks are kept.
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
    target: Arc<Backlog>,
}

impl<S: ScheduledExecutorService> DelayedExecutor<S> {
    /// Each task waits for `delay` on `timer`, and then goes to `target`.
    pub fn new(timer: S, delay: Duration, target: impl Executor + 'static) -> Self {
        Self {
            timer,
            delay,
            target: Backlog::new(target),
        }
    }
}

impl<S: ScheduledExecutorService> Executor for DelayedExecutor<S> {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        if self.target.waiting() >= MAX_BACKLOG {
            return Err(Rejected::new(task, RejectReason::Saturated));
        }
        let task = self.capture_context(task);
        let raw = task.raw().cloned();
        raw.iter().for_each(|raw| raw.announce_queueing());
        let _notice = task.queue_notice();
        // If the scheduler refuses, the caller must get its own task back, and not our timer.
        let slot = Arc::new(Slot::default());
        let (due, target) = (Arc::clone(&slot), Arc::clone(&self.target));
        let pass_on = move || take(&due).into_iter().for_each(|task| target.push(task));
        let (scheduled, timer) = ScheduledHandle::one_off(Due::after(self.delay), pass_on);
        let held = (raw.as_ref()).map(|raw| HeldTask::new(raw, timer.raw().erased()));
        *slot.lock() = Some((task, held));
        if let Err(refused) = self.timer.schedule_task(scheduled) {
            return Err(take(&slot).into_iter().fold(refused, Rejected::with_task));
        }
        // A cancelled task gives back its place in the scheduler.
        raw.inspect(|raw| raw.wake_when_done(waker_calling(move || _ = timer.cancel())));
        Ok(())
    }

    /// The same, since a scheduler refuses rather than waits.
    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.execute_task(task)
    }

    fn capture_context(&self, task: Task) -> Task {
        self.target.executor().capture_context(task)
    }
}

/// Where a task waits for its timer.
type Slot = Mutex<Option<(Task, Option<Arc<HeldTask>>)>>;

fn take(slot: &Slot) -> Option<Task> {
    let (task, held) = slot.lock().take()?;
    held.into_iter().for_each(HeldTask::release);
    Some(task)
}

impl<S> fmt::Debug for DelayedExecutor<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("DelayedExecutor")
            .field("delay", &self.delay))
        .finish_non_exhaustive()
    }
}
