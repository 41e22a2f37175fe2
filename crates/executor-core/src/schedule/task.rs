//! What a scheduler is given.

use super::{Periodic, Timer};
use crate::future::{RunRef, Step};
use crate::runtime::Moment;
use crate::{Clock, Task};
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
    pub(super) start: Start,
    pub(super) periodic: Option<Box<Periodic>>,
}

/// When a task is first due.
#[derive(Debug, Clone, Copy)]
pub enum Start {
    /// This many nanoseconds after it is scheduled; `u64::MAX` is never.
    After(u64),
    /// At this time on the scheduler's clock.
    At(Moment),
}

impl Start {
    #[inline]
    pub(super) fn after(delay: Duration) -> Self {
        Self::After(Moment::ORIGIN.after(delay).to_bits())
    }

    /// The same on `clock`.
    #[inline]
    pub fn moment(self, clock: &Clock) -> Moment {
        match self {
            Self::After(nanos) => Moment::from_bits(clock.moment().to_bits().saturating_add(nanos)),
            Self::At(moment) => moment,
        }
    }
}

impl ScheduledTask {
    /// How long after being scheduled the task is first due. `clock` is the scheduler's, and
    /// matters only to a task that was scheduled for an `Instant`.
    pub fn delay(&self, clock: &Clock) -> Duration {
        match self.start {
            Start::After(nanos) => Moment::from_bits(nanos).since(Moment::ORIGIN),
            Start::At(moment) => moment.since(clock.moment()),
        }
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
    pub fn into_parts(self) -> (RunRef<Timer>, Start, Option<Box<Periodic>>) {
        (self.run_ref, self.start, self.periodic)
    }
}
