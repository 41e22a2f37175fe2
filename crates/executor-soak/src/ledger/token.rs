//! What a task captures and what it returns. Both report to the ledger.

use std::cell::Cell;
use std::thread;
use std::time::Instant;

use executor_core::{TaskError, interrupt};

use super::{Event, history, note, open_entry};
use crate::conditions::Condition;
use crate::dice::Dice;
use crate::sabotage;

thread_local! {
    static EXCUSE: Cell<Option<Event>> = const { Cell::new(None) };
}

/// Runs `call`, in which unfinished tasks may be dropped on this thread for the reason given.
///
/// A task that is dropped with no such excuse, and while its lease lasts, has been lost.
pub(crate) fn dropping_as<R>(excuse: impl Into<Option<Event>>, call: impl FnOnce() -> R) -> R {
    struct Restore(Option<Event>);
    impl Drop for Restore {
        fn drop(&mut self) {
            EXCUSE.set(self.0);
        }
    }
    let _outer = Restore(EXCUSE.replace(excuse.into()));
    call()
}

/// For how long the executor is bound to finish a task.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lease {
    Firm,
    /// A shutdown cancels it, as it does a periodic task.
    UntilShutdown,
    /// `shutdown_now` cancels it instead of handing it back, as it does a fork.
    UntilStop,
    /// It may be skipped, as a stage is when its input fails. Its maker checks that it was right to.
    Loose,
}

impl Lease {
    fn has_lapsed(self) -> bool {
        Condition::LosesThreads.holds()
            || match self {
                Self::Firm => false,
                Self::UntilShutdown => Condition::ShutDown.holds(),
                Self::UntilStop => Condition::Stopped.holds(),
                Self::Loose => true,
            }
    }
}

/// The caller's side of a task's entry.
#[derive(Clone, Copy)]
pub(crate) struct Id {
    pub(crate) number: u32,
    lease: Lease,
}

impl Id {
    pub(crate) fn has(self, event: Event) -> bool {
        history(self.number).has(event)
    }

    #[track_caller]
    pub(crate) fn assert(self, holds: bool, otherwise: &str) {
        let task = self.number;
        assert!(
            holds,
            "task {task}: {otherwise}. Its history is {:?}",
            history(task)
        );
    }

    pub(crate) fn cancel_with(self, cancel: impl FnOnce() -> bool) {
        if dropping_as(Event::DroppedByCancel, cancel) {
            note(self.number, Event::CancelSucceeded);
        }
    }

    pub(crate) fn interrupt_with(self, cancel_and_interrupt: impl FnOnce() -> bool) {
        note(self.number, Event::InterruptSent);
        self.cancel_with(cancel_and_interrupt);
    }

    /// Like [`saw`](Self::saw), for a task that may not expire before `earliest`.
    pub(crate) fn saw_limited(self, result: Result<Output, TaskError>, earliest: Option<Instant>) {
        match result {
            Err(TaskError::Expired) => {
                let is_late = earliest.is_some_and(|time| Instant::now() >= time);
                self.assert(is_late, "it expired early");
                note(self.number, Event::SawExpired);
            }
            Err(TaskError::Shed) => {
                self.assert(Condition::Overloaded.holds(), "it was shed for no cause");
                note(self.number, Event::SawShed);
            }
            other => self.saw(other),
        }
    }

    /// Writes down what the task's handle gave.
    pub(crate) fn saw(self, result: Result<Output, TaskError>) {
        match result {
            Ok(output) => {
                self.assert(output.task() == self.number, "it got another's result");
                note(self.number, Event::SawValue);
            }
            Err(TaskError::Panicked(panic)) => saw_panic(panic.message()),
            Err(TaskError::Cancelled) if !self.lease.has_lapsed() => {
                note(self.number, Event::SawCancelled);
            }
            Err(error @ (TaskError::Expired | TaskError::Shed)) => {
                self.assert(false, &format!("it has no limit, but got: {error}"));
            }
            // A refused join leaves the task queued, so it ends like a detached one.
            Err(_) => {}
        }
    }
}

/// Writes down that a caller was given the panic with this message.
pub(crate) fn saw_panic(message: Option<&str>) {
    if let Some(task) = sabotage::culprit(message) {
        note(task, Event::SawPanic);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    BodyPanics,
    DestructorPanics,
}

/// A task's capture.
pub(crate) struct Token {
    id: Id,
    flaw: Option<Flaw>,
}

impl Token {
    /// For a task that never panics.
    pub(crate) fn sound(lease: Lease) -> Self {
        let number = open_entry();
        Self {
            id: Id { number, lease },
            flaw: None,
        }
    }

    /// For a task that now and then panics, in its body or when it is dropped unrun.
    pub(crate) fn new(lease: Lease, dice: &mut Dice) -> Self {
        let mut token = Self::sound(lease);
        if dice.one_in(200) {
            token.flaw = Some(dice.pick(&[Flaw::BodyPanics, Flaw::DestructorPanics]));
        }
        token
    }

    pub(crate) fn id(&self) -> Id {
        self.id
    }

    pub(crate) fn run(self) -> Output {
        self.begin();
        self.finish()
    }

    /// Runs a task of its own, which no interrupt must reach that was meant for another.
    pub(crate) fn run_task(self, body: impl FnOnce()) -> Output {
        self.begin();
        // The thread may be in the middle of a submit, whose excuse does not cover the body.
        dropping_as(None, body);
        self.id.assert(
            !interrupt::is_requested()
                || self.id.has(Event::InterruptSent)
                || Condition::Stopped.holds(),
            "it got another task's interrupt",
        );
        self.finish()
    }

    pub(crate) fn begin(&self) {
        note(self.id.number, Event::Began);
    }

    pub(crate) fn finish(self) -> Output {
        let task = self.id.number;
        if self.flaw == Some(Flaw::BodyPanics) {
            note(task, Event::Panicked);
            if Condition::HasHooks.holds() && self.id.lease != Lease::Loose {
                note(task, Event::MustBeSeen);
            }
            sabotage::panic_as(task);
        }
        note(task, Event::Returned);
        Output(task)
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        let (task, history) = (self.id.number, history(self.id.number));
        if !history.has(Event::Returned) && !history.has(Event::Panicked) {
            let lapse = || self.id.lease.has_lapsed().then_some(Event::GivenUp);
            if let Some(excuse) = EXCUSE.get().or_else(lapse) {
                note(task, excuse);
            }
        }
        note(task, Event::CaptureDropped);
        // A loose token may be dropped by the soak's own code, where nothing would contain this.
        let is_in_a_task = self.id.lease != Lease::Loose && !thread::panicking();
        if self.flaw == Some(Flaw::DestructorPanics) && !history.has(Event::Began) && is_in_a_task {
            sabotage::panic();
        }
    }
}

/// A task's result.
pub(crate) struct Output(u32);

impl Output {
    pub(crate) fn task(&self) -> u32 {
        self.0
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        note(self.0, Event::ResultDropped);
    }
}
