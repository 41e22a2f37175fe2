//! What a chain waits for. It is remembered in order to cancel it, interrupt it or help it along.

use super::agenda::Agenda;
use super::chain::{Chain, Reach};
use super::dependents::Key;
use super::outcome::Outcome;
use crate::StageError;
use executor_core::runtime::{JoinRef, RawTask, contain};
use executor_core::sync::RecycledArc;

#[derive(Default)]
pub(crate) enum Source {
    /// A completer, or nothing.
    #[default]
    Unknown,
    /// The task of an async stage.
    Task(JoinRef<()>),
    /// A task that somebody else submitted.
    Adopted(RawTask),
    Input(Subscription),
    Inputs(Box<Inputs>),
}

/// The inputs of a group that were pending when it was made.
pub(crate) struct Inputs {
    pub(super) subscriptions: Vec<Subscription>,
    /// One of them is enough.
    pub(super) is_race: bool,
}

/// A place among the dependents of a chain.
pub(crate) struct Subscription {
    pub(super) chain: RecycledArc<Chain>,
    pub(super) key: Key,
}

impl Source {
    #[inline]
    pub(super) fn is_other_chains(&self) -> bool {
        matches!(self, Self::Input(_) | Self::Inputs(_))
    }

    /// Takes the link to other chains once it is of no more use. Left in place, a long row of such
    /// links would be freed by recursion.
    #[inline]
    pub(super) fn unlink(&mut self) -> Option<Self> {
        self.is_other_chains().then(|| std::mem::take(self))
    }

    /// Says that its outcome is no longer wanted.
    pub(super) fn release(self, reach: Reach, agenda: &mut Agenda) {
        match (self, reach) {
            (Self::Unknown, _) => {}
            (Self::Task(task), Reach::LastStage) => _ = task.raw().cancel(),
            (Self::Task(task), Reach::Upstream) => _ = task.raw().cancel_and_interrupt(),
            (Self::Adopted(task), Reach::LastStage) => _ = task.cancel(),
            (Self::Adopted(task), Reach::Upstream) => _ = task.cancel_and_interrupt(),
            (Self::Input(input), _) => input.release(reach, agenda),
            (Self::Inputs(inputs), _) => {
                (inputs.subscriptions.into_iter()).for_each(|input| input.release(reach, agenda));
            }
        }
    }
}

impl Subscription {
    pub(super) fn release(self, reach: Reach, agenda: &mut Agenda) {
        if self.chain.is_done() {
            return;
        }
        let mut state = self.chain.lock();
        let removed = state.dependents.remove(self.key);
        // This cannot change again: a new reader takes a handle.
        let is_unwanted = state.handles == 0 && !state.dependents.has_reader();
        drop(state);
        contain(|| drop(removed));
        if is_unwanted && reach == Reach::Upstream {
            (self.chain).end(Outcome::error(StageError::Cancelled), reach, agenda);
        }
    }
}
