//! A chain with many inputs.

use super::attach::Attached;
use super::exception::catch;
use super::graph::{Arrivals, Dependent, FanIn, Inputs, Job, Merge, Promise, Propagation};
use super::graph::{RawFuture, Trampoline, Until};
use super::outcome::Outcome;
use executor_core::sync::{Arc, Mutex, MutexGuard};
use std::mem;

impl Until {
    fn is_decided_by(self, outcome: Option<&Outcome>) -> bool {
        match (self, outcome) {
            (Self::All, outcome) => outcome.is_none(),
            (_, None) => false,
            (Self::FirstFailure | Self::FirstFailureThenCancel, Some(it)) => it.is_failure(),
            (Self::FirstSuccess, Some(outcome)) => !outcome.is_failure(),
            (Self::First, Some(_)) => true,
        }
    }

    /// What becomes of the inputs that are pending when one has decided the outcome.
    pub(super) fn for_the_rest(self) -> Propagation {
        match self {
            Self::All => Propagation::None,
            Self::FirstFailureThenCancel => Propagation::All,
            _ => Propagation::Mapping,
        }
    }
}

impl FanIn {
    /// A fan-in without inputs, which waits for [`Self::close`].
    pub(super) fn new(promise: Promise, until: Until, merge: Merge) -> Self {
        let arrivals = Mutex::new(Arrivals {
            promise: Some(promise),
            outcomes: Vec::new(),
            missing: 1,
        });
        Self {
            until,
            merge,
            arrivals,
        }
    }

    pub(super) fn add(self: &Arc<Self>, input: RawFuture, to: &mut Inputs, jobs: &mut Trampoline) {
        let mut arrivals = self.arrivals.lock();
        let index = arrivals.outcomes.len();
        arrivals.outcomes.push(None);
        arrivals.missing += 1;
        drop(arrivals);
        match input.attach(Dependent::FanIn(Arc::clone(self), index), jobs) {
            Attached::Late(outcome) => self.arrive(index, Some(outcome), jobs),
            Attached::Waiting(subscription) => {
                to.is_shared |= subscription.is_shared;
                to.subscriptions.push(subscription);
            }
        }
    }

    pub(super) fn is_decided(&self) -> bool {
        self.arrivals.lock().promise.is_none()
    }

    /// Says that all inputs have been added.
    pub(super) fn close(&self, jobs: &mut Trampoline) {
        self.count_down(self.arrivals.lock(), jobs);
    }

    /// Takes the outcome of one input. `None` says that it will never have one.
    pub(super) fn arrive(&self, index: usize, outcome: Option<Outcome>, jobs: &mut Trampoline) {
        let mut arrivals = self.arrivals.lock();
        if arrivals.promise.is_none() {
            drop(arrivals);
        } else if self.until.is_decided_by(outcome.as_ref()) {
            self.decide(arrivals, |_| outcome, jobs);
        } else {
            arrivals.outcomes[index] = outcome;
            self.count_down(arrivals, jobs);
        }
    }

    fn count_down(&self, mut arrivals: MutexGuard<'_, Arrivals>, jobs: &mut Trampoline) {
        arrivals.missing -= 1;
        let merge = |outcomes: Vec<Option<Outcome>>| {
            let has_all = !outcomes.is_empty() && outcomes.iter().all(Option::is_some);
            let merged =
                has_all.then(|| catch(|| (self.merge)(&mut outcomes.into_iter().flatten())))?;
            Some(merged.and_then(|it| it).unwrap_or_else(Outcome::Failed))
        };
        if arrivals.missing == 0 && arrivals.promise.is_some() {
            self.decide(arrivals, merge, jobs);
        }
    }

    fn decide(
        &self,
        mut arrivals: MutexGuard<'_, Arrivals>,
        outcome: impl FnOnce(Vec<Option<Outcome>>) -> Option<Outcome>,
        jobs: &mut Trampoline,
    ) {
        let mut promise = arrivals.promise.take().expect("it is decided once");
        let outcomes = mem::take(&mut arrivals.outcomes);
        drop(arrivals);
        let source = promise.take_source();
        // The trampoline is a stack, so the other inputs are released before anybody is told.
        jobs.push(Job::Deliver(Dependent::Chain(promise), outcome(outcomes)));
        jobs.push(Job::Release(source, self.until.for_the_rest()));
    }
}
