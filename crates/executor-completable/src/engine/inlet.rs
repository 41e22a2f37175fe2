//! The way into a chain.

use super::agenda::{Agenda, Job, is_too_deep, settle};
use super::chain::{Chain, Reach};
use super::dependents::Dependent;
use super::fault::catch;
use super::handle::{Attached, Handle};
use super::outcome::Outcome;
use super::source::Source;
use super::step::{CARRIED, Flow, Step, Then};
use executor_core::sync::RecycledArc;
use std::mem;

/// The right to feed a chain in one turn. When that turn is over, it does nothing.
#[derive(Clone)]
pub(crate) struct Inlet {
    chain: RecycledArc<Chain>,
    turn: u64,
}

/// What comes after a turn.
enum Turn {
    /// It was already over.
    Missed,
    Next(Step),
    Last,
}

impl Inlet {
    /// A pending chain without steps.
    #[inline]
    pub(crate) fn open() -> (Self, Handle) {
        let [chain, observed] = RecycledArc::share(Chain::new(None));
        (Self { chain, turn: 0 }, Handle::first(observed))
    }

    pub(crate) fn is_current(&self) -> bool {
        self.chain.lock().turn == self.turn
    }

    /// Gives `outcome` to the next step, or ends the chain with it. Returns `false` if too late.
    pub(crate) fn feed(mut self, outcome: Outcome, agenda: &mut Agenda) -> bool {
        let mut input = Some(outcome);
        match self.end_turn(&mut input, agenda) {
            Turn::Missed => return false,
            Turn::Last => {}
            Turn::Next(step) => agenda.push(Job::Run(step, self, input.expect(CARRIED))),
        }
        true
    }

    /// Settles what a task's closure made. A value skips the agenda, to save copying it.
    #[inline]
    pub(super) fn carry_on(mut self, flow: Flow) {
        match flow {
            Flow::Next(outcome) if !is_too_deep() => {
                let carried = &mut Some(outcome);
                Agenda::default().run_after(|agenda| {
                    if let Turn::Next(step) = self.end_turn(carried, agenda) {
                        self.run(step, carried, agenda);
                    }
                });
            }
            flow => settle(|agenda| self.resume(flow, agenda)),
        }
    }

    /// Runs `step` and those after it, until one must wait.
    pub(super) fn run(
        mut self,
        mut step: Step,
        carried: &mut Option<Outcome>,
        agenda: &mut Agenda,
    ) {
        loop {
            match catch(|| step(carried, &self, agenda)) {
                Ok(Then::Continue) => {}
                Ok(Then::Follow(inner)) => return self.resume(Flow::Follow(inner), agenda),
                Ok(Then::Leave) => return,
                Err(panic) => *carried = Some(Outcome::Failed(panic)),
            }
            if is_too_deep() {
                // What the closure set off has been deferred, and comes before the next step.
                let outcome = carried.take().expect(CARRIED);
                return self.resume(Flow::Next(outcome), agenda);
            }
            match self.end_turn(carried, agenda) {
                Turn::Next(next) => step = next,
                Turn::Missed | Turn::Last => return,
            }
        }
    }

    /// Moves on to the next step's turn. If there is none, takes `outcome` to end the chain with.
    #[inline(always)]
    fn end_turn(&mut self, outcome: &mut Option<Outcome>, agenda: &mut Agenda) -> Turn {
        let mut state = self.chain.lock();
        if state.turn != self.turn {
            return Turn::Missed;
        }
        state.turn += 1;
        self.turn = state.turn;
        // A group's losers are let go. A task stays, since the next steps run in it.
        if let Source::Inputs(_) = state.source {
            agenda.push(Job::Release(mem::take(&mut state.source), Reach::LastStage));
        }
        if let Some(step) = state.steps.pop_front() {
            return Turn::Next(step);
        }
        if let Some(outcome) = outcome.take_if(|_| !self.chain.is_done()) {
            self.chain.publish(state, outcome, agenda);
        } else {
            // It was ended by hand, and the steps before its last may have noted a source since.
            let _dropped_after_the_lock = state.source.unlink();
            drop(state);
        }
        Turn::Last
    }

    /// Carries on after a closure has returned.
    #[inline]
    fn resume(self, flow: Flow, agenda: &mut Agenda) {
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
            let next = is_relay
                .then(|| state.dependents.take_sole_chain())
                .flatten();
            let skipped = next.is_some().then(|| state.source.unlink());
            if has_skipped {
                // Whoever attached this chain may not have noted its source yet, and now must not.
                state.turn += 1;
                self.turn = state.turn;
            }
            drop(state);
            drop(skipped);
            match next {
                Some(next) => (self, has_skipped) = (next, true),
                None => return self,
            }
        }
    }
}
