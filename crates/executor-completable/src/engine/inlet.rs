//! The way into a chain.

use super::agenda::{Agenda, Job};
use super::chain::{Chain, Reach};
use super::dependents::Dependent;
use super::handle::{Attached, Handle};
use super::outcome::Outcome;
use super::source::Source;
use super::step::Flow;
use executor_core::sync::Arc;
use std::mem;

/// The right to feed a chain in one turn. When that turn is over, it does nothing.
#[derive(Clone)]
pub(crate) struct Inlet {
    chain: Arc<Chain>,
    turn: u64,
}

impl Inlet {
    /// A pending chain without steps.
    #[inline]
    pub(crate) fn open() -> (Self, Handle) {
        let chain = Arc::new(Chain::new(None));
        let handle = Handle::first(Arc::clone(&chain));
        (Self { chain, turn: 0 }, handle)
    }

    pub(crate) fn is_current(&self) -> bool {
        self.chain.lock().turn == self.turn
    }

    /// Gives `outcome` to the next step, or ends the chain with it. Returns `false` if too late.
    pub(crate) fn feed(mut self, outcome: Outcome, agenda: &mut Agenda) -> bool {
        let mut state = self.chain.lock();
        if state.turn != self.turn {
            drop(state);
            return false;
        }
        state.turn += 1;
        let step = state.steps.pop_front();
        // A task is kept while steps follow, since they run in it and can be interrupted.
        let is_spent = step.is_none() || state.source.is_other_chains();
        let spent = is_spent.then(|| mem::take(&mut state.source));
        match step {
            Some(step) => {
                self.turn = state.turn;
                drop(state);
                agenda.push(Job::Run(step, self, outcome));
            }
            None if self.chain.is_done() => drop(state),
            None => self.chain.publish(state, outcome, agenda),
        }
        if let Some(losers @ Source::Inputs(..)) = spent {
            agenda.push(Job::Release(losers, Reach::LastStage));
        }
        true
    }

    /// Carries on after a closure has returned.
    #[inline]
    pub(super) fn resume(self, flow: Flow, agenda: &mut Agenda) {
        match flow {
            Flow::Next(outcome) => _ = self.feed(outcome, agenda),
            Flow::Follow(inner) => self.skip_relays().follow(inner, agenda),
        }
    }

    /// Has the chain fed with the outcome of `input`.
    pub(super) fn follow(self, input: Handle, agenda: &mut Agenda) {
        match input.attach(|| Dependent::Chain(self.clone())) {
            Attached::Late(outcome) => _ = self.feed(outcome, agenda),
            Attached::Waiting(input) => _ = self.wait_for(Source::Input(input), agenda),
        }
    }

    /// Notes what will feed the chain. If the turn is over, lets go of it and returns `false`.
    pub(crate) fn wait_for(&self, source: Source, agenda: &mut Agenda) -> bool {
        let mut state = self.chain.lock();
        if state.turn != self.turn {
            agenda.push(Job::Release(source, state.reach));
            return false;
        }
        let _dropped_after_the_lock = mem::replace(&mut state.source, source);
        drop(state);
        true
    }

    /// Leaves out the chains that would only pass an outcome on to one other.
    ///
    /// Each round of a loop through `then_compose` makes such a chain. This is the tail call that
    /// keeps them from piling up.
    fn skip_relays(mut self) -> Self {
        let mut has_skipped = false;
        loop {
            let mut state = self.chain.lock();
            if state.turn != self.turn {
                drop(state);
                return self;
            }
            let is_relay = state.steps.is_empty() && state.handles == 0;
            let next = is_relay.then(|| state.dependents.take_sole_chain());
            if has_skipped {
                // Whoever attached this chain may not have noted its source yet, and now must not.
                state.turn += 1;
                self.turn = state.turn;
            }
            drop(state);
            match next.flatten() {
                Some(next) => (self, has_skipped) = (next, true),
                None => return self,
            }
        }
    }
}
