//! A timer in the form of a [`Task`], which is all that the pool knows.

use crate::heap::{Entry, Placed};
use executor_core::runtime::{RawTask, RunRef, Runnable, Step, Timer, contain};
use executor_core::sync::Ordering::Relaxed;
use executor_core::sync::prefetch;
use executor_core::{RunOutcome, Task};
use std::borrow::Cow;

pub(crate) type TimerEntry = Entry<RunRef<Timer>>;

// The queue's lock orders all uses of both fields.
impl Placed for RunRef<Timer> {
    #[inline]
    fn age(&self) -> u64 {
        self.raw().shared().age.load(Relaxed)
    }

    #[inline]
    fn set_mark(&self, mark: usize) {
        self.raw().shared().place.store(mark as u64, Relaxed);
    }

    #[inline]
    fn prefetch(&self) {
        prefetch(self.raw().shared());
    }
}

/// The task that runs a timer once, and queues it again if it is periodic.
pub(crate) fn firing(timer: TimerEntry) -> Task {
    let due = timer.due;
    let mut task = named(name_of(&timer.item), Firing(timer));
    task.stamp(due);
    task
}

/// The task that runs a refused timer once.
pub(crate) fn single_run(run_ref: RunRef<Timer>) -> Task {
    named(name_of(&run_ref), run_ref)
}

fn name_of(run_ref: &RunRef<Timer>) -> Option<Cow<'static, str>> {
    run_ref
        .raw()
        .shared()
        .posting()?
        .periodic
        .as_ref()?
        .task_name()
}

fn named(name: Option<Cow<'static, str>>, work: impl Runnable) -> Task {
    let task = Task::from_runnable(work);
    match name {
        Some(name) => task.with_name(name),
        None => task,
    }
}

/// A task with the timer's handle and no work, for a predicate to examine.
pub(crate) fn likeness(run_ref: &RunRef<Timer>) -> Task {
    Task::from_runnable(Likeness(run_ref.raw().erased().clone()))
}

/// One run of a timer: the JDK's `ScheduledFutureTask.run`.
struct Firing(TimerEntry);

impl Runnable for Firing {
    /// A periodic timer is out of the queue until its run is over, so its runs cannot overlap.
    fn run(self, name: Option<&str>) -> RunOutcome {
        let Entry { due, item: run_ref } = self.0;
        let mut entered = None;
        if let Some(span) = run_ref.raw().shared().take_span() {
            contain(|| entered = Some(span.entered()));
        }
        let step = run_ref.run(name);
        contain(|| {
            if let (Some(entered), Step::Again(run_ref, _)) = (entered, &step) {
                run_ref.raw().shared().restore_span(entered.exit());
            }
        });
        match step {
            Step::Last(outcome) => outcome,
            Step::Again(run_ref, outcome) => {
                let raw = run_ref.raw().clone();
                if let Some(posting) = raw.shared().posting() {
                    posting.queue.repeat(run_ref, due);
                }
                outcome
            }
        }
    }

    fn raw(&self) -> Option<&RawTask> {
        Some(self.0.item.raw().erased())
    }
}

struct Likeness(RawTask);

impl Runnable for Likeness {
    fn run(self, _: Option<&str>) -> RunOutcome {
        RunOutcome::Skipped
    }

    fn raw(&self) -> Option<&RawTask> {
        Some(&self.0)
    }
}
