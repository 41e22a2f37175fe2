//! A timer in the form of a [`Task`], which is all that the pool knows.

use crate::heap::{Entry, Placed};
use executor_core::runtime::{Link, Runnable, Step, Ticket, Timer, contain};
use executor_core::sync::Ordering::Relaxed;
use executor_core::sync::prefetch;
use executor_core::{RunOutcome, Task};
use std::borrow::Cow;

pub(crate) type TimerEntry = Entry<Ticket<Timer>>;

// The queue's lock orders all uses of both fields.
impl Placed for Ticket<Timer> {
    #[inline]
    fn age(&self) -> u64 {
        self.link().shared().age.load(Relaxed)
    }

    #[inline]
    fn set_mark(&self, mark: usize) {
        self.link().shared().place.store(mark as u64, Relaxed);
    }

    #[inline]
    fn prefetch(&self) {
        prefetch(self.link().shared());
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
pub(crate) fn single_run(ticket: Ticket<Timer>) -> Task {
    named(name_of(&ticket), ticket)
}

fn name_of(ticket: &Ticket<Timer>) -> Option<Cow<'static, str>> {
    ticket
        .link()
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
pub(crate) fn likeness(ticket: &Ticket<Timer>) -> Task {
    Task::from_runnable(Likeness(ticket.link().erased().clone()))
}

/// One run of a timer: the JDK's `ScheduledFutureTask.run`.
struct Firing(TimerEntry);

impl Runnable for Firing {
    /// A periodic timer is out of the queue until its run is over, so its runs cannot overlap.
    fn run(self, name: Option<&str>) -> RunOutcome {
        let Entry { due, item: ticket } = self.0;
        let mut entered = None;
        if let Some(span) = ticket.link().shared().take_span() {
            contain(|| entered = Some(span.entered()));
        }
        let step = ticket.run(name);
        contain(|| {
            if let (Some(entered), Step::Again(ticket, _)) = (entered, &step) {
                ticket.link().shared().restore_span(entered.exit());
            }
        });
        match step {
            Step::Last(outcome) => outcome,
            Step::Again(ticket, outcome) => {
                let link = ticket.link().clone();
                if let Some(posting) = link.shared().posting() {
                    posting.queue.repeat(ticket, due);
                }
                outcome
            }
        }
    }

    fn link(&self) -> Option<&Link> {
        Some(self.0.item.link().erased())
    }
}

struct Likeness(Link);

impl Runnable for Likeness {
    fn run(self, _: Option<&str>) -> RunOutcome {
        RunOutcome::Skipped
    }

    fn link(&self) -> Option<&Link> {
        Some(&self.0)
    }
}
