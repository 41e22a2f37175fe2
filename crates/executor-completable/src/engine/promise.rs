//! Feeding a chain, step by step.

use super::attach::Attached;
use super::chain::wake_joiners;
use super::graph::{Chain, Dependent, Job, Next, Promise, RawFuture, Returned};
use super::graph::{Source, Step, Target, Trampoline};
use super::outcome::Outcome;
use executor_core::runtime::without_inherited;
use executor_core::sync::RecycledArc;
use std::mem;

pub(super) const CARRIED: &str = "there is an outcome between two steps";

/// What came of [`Promise::advance`].
pub(super) enum Advance {
    /// The generation was already over.
    TooLate,
    To(Box<dyn Step>),
    Ended,
}

impl Promise {
    /// A pending chain without steps.
    #[inline]
    pub(crate) fn new() -> (Self, RawFuture) {
        let [chain, read] = RecycledArc::share(Chain::new(Source::Unknown, None));
        (Self::first(chain), RawFuture::new(Target::Chain(read)))
    }

    /// The promise of a chain's first generation.
    #[inline]
    pub(super) fn first(chain: RecycledArc<Chain>) -> Self {
        let generation = 0;
        Self { chain, generation }
    }

    pub(crate) fn is_current(&self) -> bool {
        self.chain.lock().generation == self.generation
    }

    /// Gives `outcome` to the next step, or ends the chain with it. Returns `false` if too late.
    pub(crate) fn feed(mut self, outcome: Outcome, jobs: &mut Trampoline) -> bool {
        let mut input = Some(outcome);
        match self.advance(&mut input, jobs) {
            Advance::TooLate => return false,
            Advance::Ended => {}
            Advance::To(step) => jobs.push(Job::Run(step, self, input.expect(CARRIED))),
        }
        true
    }

    /// Runs `step` and those after it, until one must wait.
    pub(super) fn run(
        mut self,
        mut step: Box<dyn Step>,
        carried: &mut Option<Outcome>,
        jobs: &mut Trampoline,
    ) {
        loop {
            match without_inherited(|| step.run(carried, &self, jobs)) {
                Next::Continue => {}
                Next::Follow(inner) => return self.resume(Returned::Future(inner), jobs),
                Next::Leave => return,
            }
            if jobs.is_too_deep {
                // What the closure set off has been deferred, and comes before the next step.
                return self.resume(Returned::Outcome(carried.take().expect(CARRIED)), jobs);
            }
            match self.advance(carried, jobs) {
                Advance::To(next) => step = next,
                Advance::TooLate | Advance::Ended => return,
            }
        }
    }

    /// Moves on to the next step. If there is none, takes `outcome` to end the chain with.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        outcome: &mut Option<Outcome>,
        jobs: &mut Trampoline,
    ) -> Advance {
        let mut state = self.chain.lock();
        if state.generation != self.generation {
            return Advance::TooLate;
        }
        state.generation += 1;
        self.generation = state.generation;
        if let Some(step) = state.steps.pop_front() {
            return Advance::To(step);
        }
        if let Some(outcome) = outcome.take_if(|_| !self.chain.is_done()) {
            self.chain.publish(state, outcome, jobs);
        } else {
            // It was ended by hand, and the steps before its last have kept a source since.
            let _dropped_after_the_lock = mem::take(&mut state.source);
            drop(state);
        }
        Advance::Ended
    }

    /// Carries on after a closure has returned.
    #[inline]
    pub(super) fn resume(self, returned: Returned, jobs: &mut Trampoline) {
        match returned {
            Returned::Outcome(outcome) => _ = self.feed(outcome, jobs),
            Returned::Future(inner) => self.skip_relays().follow(inner, jobs),
        }
    }

    /// Has the chain fed with the outcome of `input`.
    pub(super) fn follow(self, input: RawFuture, jobs: &mut Trampoline) {
        match input.attach(Dependent::Chain(self.clone()), jobs) {
            Attached::Late(outcome) => _ = self.feed(outcome, jobs),
            Attached::Waiting(input) => _ = self.wait_for(Source::Input(input), jobs),
        }
    }

    /// Notes what will feed the chain. If that is too late, releases it and returns `false`.
    pub(super) fn wait_for(&self, source: Source, jobs: &mut Trampoline) -> bool {
        let mut state = self.chain.lock();
        if state.generation != self.generation {
            let how = match &source {
                Source::Inputs(inputs) => inputs.until.for_the_rest(),
                _ => state.given_up,
            };
            jobs.push(Job::Release(source, how));
            return false;
        }
        let _dropped_after_the_lock = mem::replace(&mut state.source, source);
        state.is_task_watched = false;
        if matches!(state.source, Source::Task(_)) {
            // The joiners hear of it once it has been submitted.
            drop(state);
            return true;
        }
        let has_joiners = state.joiners.is_some();
        self.chain.prune(state, jobs);
        if has_joiners {
            wake_joiners(&self.chain, self.chain.lock());
        }
        true
    }

    /// Takes the source away, also one that is yet to be noted. Only this promise stays current.
    pub(super) fn take_source(&mut self) -> Source {
        let mut state = self.chain.lock();
        if state.generation != self.generation {
            return Source::Unknown;
        }
        state.generation += 1;
        self.generation = state.generation;
        mem::take(&mut state.source)
    }

    /// Says that the chain will never be fed.
    pub(crate) fn never(mut self, jobs: &mut Trampoline) {
        drop(self.take_source());
        self.wait_for(Source::Never, jobs);
    }

    /// Leaves out the chains that would only pass an outcome on to one other.
    ///
    /// Each round of a loop through `then_compose` makes such a chain. This is the tail call that
    /// keeps them from piling up.
    fn skip_relays(mut self) -> Self {
        loop {
            let mut state = self.chain.lock();
            let is_current = state.generation == self.generation;
            let is_relay = is_current && state.steps.is_empty() && state.futures == 0;
            let next =
                (state.dependents).take_sole(|it| is_relay && matches!(it, Dependent::Chain(_)));
            let Some(Dependent::Chain(next)) = next else {
                drop(state);
                return self;
            };
            let _dropped_after_the_lock = mem::take(&mut state.source);
            drop(state);
            self = next;
            // Whoever attached this chain may not have noted its source yet, and now must not.
            drop(self.take_source());
        }
    }
}
