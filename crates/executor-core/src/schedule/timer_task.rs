//! A timer in the form of a [`Task`], which is all that a pool knows.

use super::periodic::Periodic;
use super::timer::Timer;
use crate::propagate::Captured;
use crate::task::{RawTask, RunOutcome, RunRef, Runnable, Step, Task};
use crate::time::Moment;

/// The task that runs a timer once. If the timer was `due` in the queue and is periodic, the task
/// then queues it again.
#[inline]
pub fn into_task(timer: RunRef<Timer>, due: Option<Moment>) -> Task {
    let shared = timer.raw().shared();
    let (name, captured) = (name_of(shared), shared.replace_captured(None));
    let mut task = named(
        name,
        TimerRun {
            timer,
            captured,
            due,
        },
    );
    if let Some(due) = due {
        task.stamp(due);
    }
    task
}

/// A task with the timer's name and handle but no work, for a predicate to examine.
pub fn preview(timer: &RawTask<Timer>) -> Task {
    named(name_of(timer.shared()), Preview(timer.erased().clone()))
}

/// Cancels a timer that has left its queue, and drops its context.
pub fn discard(timer: RunRef<Timer>) {
    timer.raw().shared().replace_captured(None);
}

type Name = Option<std::borrow::Cow<'static, str>>;

fn name_of(timer: &Timer) -> Name {
    timer.periodic().and_then(Periodic::task_name)
}

fn named(name: Name, work: impl Runnable) -> Task {
    (name.into_iter()).fold(Task::from_runnable(work), Task::with_name)
}

/// One run of a timer: the JDK's `ScheduledFutureTask.run`.
struct TimerRun {
    timer: RunRef<Timer>,
    captured: Option<Captured>,
    due: Option<Moment>,
}

impl Runnable for TimerRun {
    /// A periodic timer is out of the queue until its run is over, so its runs cannot overlap.
    fn run(self, name: Option<&str>) -> RunOutcome {
        let step = match &self.captured {
            Some(captured) => Captured::enter(Some(captured), || self.timer.run(name)),
            None => self.timer.run(name),
        };
        match step {
            Step::Last(outcome) => outcome,
            Step::Again(timer, outcome) => {
                let raw = timer.raw().clone();
                if let Some((queue, due)) = raw.shared().queue().zip(self.due) {
                    raw.shared().replace_captured(self.captured);
                    queue.repeat(timer, due);
                }
                outcome
            }
        }
    }

    fn raw(&self) -> Option<&RawTask> {
        Some(self.timer.raw().erased())
    }
}

struct Preview(RawTask);

impl Runnable for Preview {
    fn run(self, _: Option<&str>) -> RunOutcome {
        RunOutcome::Skipped
    }

    fn raw(&self) -> Option<&RawTask> {
        Some(&self.0)
    }
}
