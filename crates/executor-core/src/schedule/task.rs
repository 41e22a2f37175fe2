//! What a scheduler is given.

use super::due::Due;
use super::periodic::Periodic;
use super::timer::Timer;
use crate::task::{RunRef, Step, Task};
use crate::time::Clock;
use std::time::Duration;

/// A task with a time to run, as [`schedule_task`](super::ScheduledExecutorService::schedule_task)
/// receives it. Dropping it cancels its handle.
///
/// ```
/// use executor_core::{Clock, ScheduledTask};
///
/// /// The whole life of a task on a very simple scheduler.
/// fn serve(mut task: ScheduledTask) {
///     std::thread::sleep(task.delay(&Clock::system()));
///     while let Some(again) = task.run() {
///         std::thread::sleep(again.periodic().unwrap().period());
///         task = again;
///     }
/// }
/// ```
#[derive(Debug)]
#[must_use = "a task does nothing until it is run or given to a scheduler"]
#[doc(alias = "RunnableScheduledFuture")]
pub struct ScheduledTask {
    pub(super) run_ref: RunRef<Timer>,
    pub(super) due: Due,
    pub(super) periodic: Option<Box<Periodic>>,
}

impl ScheduledTask {
    /// How long after being scheduled the task is first due. `clock` is the scheduler's, and
    /// matters only to a task that was scheduled for an `Instant`.
    pub fn delay(&self, clock: &Clock) -> Duration {
        self.due.time_left(clock)
    }

    /// How it repeats, if it does. The period is not zero.
    pub fn periodic(&self) -> Option<&Periodic> {
        self.periodic.as_deref()
    }

    /// Whether its handle has been cancelled. If so, running it does nothing.
    pub fn is_cancelled(&self) -> bool {
        self.run_ref.raw().is_cancelled()
    }

    /// Runs it once, on this thread, and returns it if it wants to run again. It never unwinds.
    #[must_use = "dropping the task cancels its later runs"]
    pub fn run(self) -> Option<Self> {
        match (self.run_ref).run(self.periodic.as_deref().and_then(Periodic::name)) {
            Step::Again(run_ref, _) => Some(Self { run_ref, ..self }),
            Step::Last(_) => None,
        }
    }

    /// A task that runs it once, for a [`Rejected`](crate::Rejected) or for `shutdown_now`. A
    /// periodic one is cancelled after that run.
    pub fn into_task(self) -> Task {
        let task = Task::from_runnable(self.run_ref);
        match self.periodic.and_then(|periodic| periodic.task_name()) {
            Some(name) => task.with_name(name),
            None => task,
        }
    }

    #[doc(hidden)]
    #[inline]
    pub fn into_parts(self) -> (RunRef<Timer>, Due, Option<Box<Periodic>>) {
        (self.run_ref, self.due, self.periodic)
    }
}
