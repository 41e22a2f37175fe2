//! A chain with many inputs.

use super::agenda::{Agenda, settle};
use super::dependents::Dependent;
use super::fault::{Fault, catch};
use super::handle::{Attached, Handle};
use super::inlet::Inlet;
use super::outcome::Outcome;
use super::source::{Inputs, Source};
use executor_core::sync::{Arc, Mutex, prefetch};
use std::collections::VecDeque;
use std::mem;

/// How many inputs are taken between looks at the oldest, whose cache line a worker may have.
const BATCH: usize = 64;
/// How many inputs ahead of the one being read are fetched into the cache.
const LOOKAHEAD: usize = 6;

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
    tally: Mutex<WorkerMetrics>,
}

struct WorkerMetrics {
    /// Taken by whoever decides the group.
    inlet: Option<Inlet>,
    outcomes: Vec<Option<Outcome>>,
    missing: usize,
}

/// A chain that is fed by `inputs`, or `None` if there are none.
pub(crate) fn gather(
    inputs: impl Iterator<Item = Handle>,
    rule: Rule,
    merge: Merge,
) -> Option<Handle> {
    // The iterator may be starting the work. What ends meanwhile is read at once, while it is in
    // the cache, and its memory serves the next input.
    let (mut ended, mut rest) = (Vec::with_capacity(inputs.size_hint().0), VecDeque::new());
    for input in inputs {
        rest.push_back(input);
        if rest.len() % BATCH == 0 {
            while let Some(mut input) = rest.pop_front_if(|input| input.chain().is_done()) {
                if let Some(soon) = rest.get(LOOKAHEAD) {
                    prefetch(&**soon.chain());
                }
                ended.push(Some(input.take_outcome()));
            }
        }
    }
    (ended.len() + rest.len() > 0).then(|| subscribe(ended, rest, rule, merge))
}

/// Makes the group whose first inputs have ended with `outcomes`.
fn subscribe(
    mut outcomes: Vec<Option<Outcome>>,
    rest: VecDeque<Handle>,
    rule: Rule,
    merge: Merge,
) -> Handle {
    let is_decisive = |outcome: &mut Outcome| rule.is_decided_by(outcome);
    if let Some(decisive) = outcomes.iter_mut().find_map(|it| it.take_if(is_decisive)) {
        return Handle::ended(decisive);
    }
    if rest.is_empty() {
        return Handle::ended(merged(merge, outcomes));
    }
    let (inlet, handle) = Inlet::open();
    let places = outcomes.len()..outcomes.len() + rest.len();
    outcomes.resize_with(places.end, || None);
    let tally = Mutex::new(WorkerMetrics {
        inlet: Some(inlet.clone()),
        outcomes,
        missing: rest.len(),
    });
    let group = Arc::new(Group { rule, merge, tally });
    settle(|agenda| {
        let mut subscriptions = Vec::new();
        for (place, input) in places.zip(rest) {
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
        let outcome = decisive.unwrap_or_else(|| merged(self.merge, outcomes));
        inlet.expect("checked above").feed(outcome, agenda);
    }
}

fn merged(merge: Merge, outcomes: Vec<Option<Outcome>>) -> Outcome {
    let count = outcomes.len();
    let merged = catch(|| merge(&mut outcomes.into_iter().flatten(), count));
    merged.flatten().unwrap_or_else(Outcome::Failed)
}
