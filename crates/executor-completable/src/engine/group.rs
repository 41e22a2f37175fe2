//! A chain with many inputs.

use super::agenda::{Agenda, settle};
use super::dependents::Dependent;
use super::fault::{Fault, catch};
use super::handle::{Attached, Handle};
use super::inlet::Inlet;
use super::outcome::Outcome;
use super::source::{Inputs, Source};
use executor_core::sync::{Arc, Mutex};
use std::mem;

/// Which outcome of one input, if any, decides a group before the others have ended.
#[derive(Clone, Copy)]
pub(crate) enum Rule {
    All,
    FirstFailure,
    FirstSuccess,
    First,
}

impl Rule {
    #[inline]
    fn is_decided_by(self, outcome: &Outcome) -> bool {
        match self {
            Self::All => false,
            Self::FirstFailure => outcome.is_failure(),
            Self::FirstSuccess => !outcome.is_failure(),
            Self::First => true,
        }
    }
}

/// Makes one outcome of those of all the inputs, in their order, when none was decisive.
pub(crate) type Merge = fn(&mut dyn Iterator<Item = Outcome>, usize) -> Result<Outcome, Fault>;

pub(super) struct Group {
    rule: Rule,
    merge: Merge,
    tally: Mutex<Tally>,
}

struct Tally {
    /// Taken by whoever decides the group.
    inlet: Option<Inlet>,
    outcomes: Vec<Option<Outcome>>,
    missing: usize,
}

/// A chain that is fed by `inputs`, of which there is at least one.
pub(crate) fn gather(inputs: Vec<Handle>, rule: Rule, merge: Merge) -> Handle {
    let (inlet, handle) = Inlet::open();
    let tally = Mutex::new(Tally {
        inlet: Some(inlet.clone()),
        outcomes: inputs.iter().map(|_| None).collect(),
        missing: inputs.len(),
    });
    let group = Arc::new(Group { rule, merge, tally });
    settle(|agenda| {
        let mut subscriptions = Vec::new();
        for (place, input) in inputs.into_iter().enumerate() {
            match input.attach(|| Dependent::Member(Arc::clone(&group), place)) {
                Attached::Late(outcome) => group.arrive(place, outcome, agenda),
                Attached::Waiting(subscription) => subscriptions.push(subscription),
            }
        }
        let inputs = Inputs {
            subscriptions,
            is_race: matches!(rule, Rule::First | Rule::FirstSuccess),
        };
        inlet.wait_for(Source::Inputs(Box::new(inputs)), agenda);
    });
    handle
}

impl Group {
    pub(super) fn arrive(&self, place: usize, outcome: Outcome, agenda: &mut Agenda) {
        let mut tally = self.tally.lock();
        if tally.inlet.is_none() {
            drop(tally);
            return;
        }
        let mut decisive = None;
        if self.rule.is_decided_by(&outcome) {
            decisive = Some(outcome);
        } else {
            tally.outcomes[place] = Some(outcome);
            tally.missing -= 1;
            if tally.missing > 0 {
                return;
            }
        }
        let (inlet, outcomes) = (tally.inlet.take(), mem::take(&mut tally.outcomes));
        drop(tally);
        let outcome = decisive.unwrap_or_else(|| self.merged(outcomes));
        inlet.expect("checked above").feed(outcome, agenda);
    }

    fn merged(&self, outcomes: Vec<Option<Outcome>>) -> Outcome {
        let count = outcomes.len();
        let merged = catch(|| (self.merge)(&mut outcomes.into_iter().flatten(), count));
        merged.flatten().unwrap_or_else(Outcome::Failed)
    }
}
