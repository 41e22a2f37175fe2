//! What few tasks have, and the others should not pay for.

use super::body::Once;
use super::cell::allocate;
use super::info::RunOutcome;
use super::inline::Inline;
use super::raw::RawTask;
use super::refs::RunRef;
use super::runnable::Runnable;
use super::state::TaskState;
use super::watch::{Alarms, Id, QueueWatch};
use crate::error::ContainedSpan;
use crate::propagate::{Captured, Deadline, inherited};
use crate::sync::Arc;
use crate::time::Moment;
use std::borrow::Cow;

#[derive(Default)]
pub(super) struct Labels {
    pub(super) name: Option<Cow<'static, str>>,
    pub(super) span: Option<ContainedSpan>,
    /// Holds the interrupt flag of a task that has no handle.
    pub(super) interrupt_flag: Option<RawTask>,
    pub(super) context: Option<Captured>,
    /// Whether `context` is final. Such a task takes nothing from a submitter, and is never late.
    pub(super) is_sealed: bool,
    /// A task that has this also has a cell.
    pub(super) timing: Option<Timing>,
}

/// What can make a task too late.
#[derive(Default)]
pub(super) struct Timing {
    pub(super) deadline: Option<Deadline>,
    /// The watch of the executor to which it was last submitted.
    pub(super) watch: Option<Arc<QueueWatch>>,
    entry: Option<Id>,
    /// A second watch, for a running task that may outlast the executor's.
    own_watch: Option<Arc<QueueWatch>>,
}

impl Labels {
    /// Takes out what submitters and executors look at, for a task that is put around this one.
    pub(super) fn take_context(&mut self) -> Self {
        Self {
            context: self.context.take(),
            is_sealed: self.is_sealed,
            timing: self.timing.take(),
            ..Self::default()
        }
    }

    pub(super) fn run(mut self, work: &mut Inline) -> RunOutcome {
        let timed = self.timing.as_mut().and_then(|timing| {
            let raw = work.raw()?.clone();
            timing.start(&raw);
            Some(raw)
        });
        let mut run = || work.run(self.name.as_deref(), self.interrupt_flag.as_ref());
        let mut in_span = || match &self.span {
            Some(span) => span.in_scope(&mut run),
            None => run(),
        };
        let deadline = self.timing.as_ref().and_then(|it| it.deadline.clone());
        let outcome = Captured::enter(self.context.as_ref(), || match deadline {
            None => in_span(),
            deadline => inherited::with_task_deadline(deadline, in_span),
        });
        match (outcome, timed.map(|raw| raw.state())) {
            (RunOutcome::Skipped, Some(TaskState::Expired)) => RunOutcome::Expired,
            (RunOutcome::Skipped, Some(TaskState::Shed)) => RunOutcome::Shed,
            _ => outcome,
        }
    }
}

impl Timing {
    pub(super) fn set_watch(&mut self, watch: &Arc<QueueWatch>) {
        self.leave();
        self.deadline = self.deadline.take().map(|it| it.on(watch.clock()));
        self.watch = Some(Arc::clone(watch));
    }

    pub(super) fn enter(&mut self, raw: &RawTask) {
        if let (Some(watch), None) = (&self.watch, self.entry) {
            let deadline = self.deadline.as_ref().map_or(Moment::NEVER, |it| it.at);
            self.entry = Some(watch.enter(raw.clone(), deadline));
        }
    }

    pub(super) fn leave(&mut self) {
        if let Some((watch, id)) = self.watch.as_ref().zip(self.entry.take()) {
            watch.leave(id);
        }
    }

    /// Ends the task if it is too late, so that running it does nothing.
    fn start(&mut self, raw: &RawTask) {
        // It has come to an executor that has no watch, or has outlived its executor.
        if self.watch.as_ref().is_none_or(|watch| watch.is_stopped()) {
            self.use_own_watch();
        }
        if let Some(watch) = &self.watch {
            self.entry = watch.start(raw, self.entry, self.deadline.as_ref());
        }
        // It is to be interrupted, but runs in a caller, so its executor may terminate before then.
        let watch = self.watch.as_ref().filter(|_| self.entry.is_some());
        if let Some(watch) = watch.filter(|watch| watch.may_stop_before_this_thread()) {
            let own = self.own_watch.insert(watch.new_child_with_thread());
            own.start(raw, None, self.deadline.as_ref());
        }
    }

    /// Changes to a watch that lasts as long as the task, and starts a thread only for an interrupt.
    fn use_own_watch(&mut self) {
        self.leave();
        let alarms = |deadline: &Deadline| Alarms::new(deadline.clock.clone(), None);
        self.watch = self.deadline.as_ref().map(alarms).map(QueueWatch::new);
    }
}

impl Drop for Timing {
    fn drop(&mut self) {
        self.leave();
    }
}

/// A cell that holds no work, and serves only for its state.
pub(super) fn new_empty_cell() -> RunRef {
    allocate(Once::new(|| ()), ()).0
}

/// Work without a handle, and a cell by which it can be found in a queue, ended and interrupted.
pub(super) struct WithCell(pub(super) Inline, pub(super) RunRef);

impl Runnable for WithCell {
    fn run(mut self, name: Option<&str>) -> RunOutcome {
        match self.1.raw().header().state.claim() {
            true => self.0.run(name, Some(self.1.raw())),
            false => RunOutcome::Skipped,
        }
    }

    fn raw(&self) -> Option<&RawTask> {
        Some(self.1.raw())
    }
}
