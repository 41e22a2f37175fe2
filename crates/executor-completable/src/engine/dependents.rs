//! Those who wait for a chain to end.

use super::agenda::{Agenda, Job};
use super::group::Group;
use super::inlet::Inlet;
use super::outcome::{Cloner, Outcome};
use executor_core::runtime::contain;
use executor_core::sync::Arc;
use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::task::Waker;

pub(super) enum Dependent {
    Chain(Inlet),
    /// A group, and the chain's place among its inputs.
    Member(Arc<Group>, usize),
    /// Hears of the end, but does not read the outcome.
    Watcher(Waker),
}

impl Dependent {
    fn is_reader(&self) -> bool {
        !matches!(self, Self::Watcher(_))
    }

    pub(super) fn deliver(self, outcome: Outcome, agenda: &mut Agenda) {
        match self {
            Self::Chain(inlet) => _ = inlet.feed(outcome, agenda),
            Self::Member(group, place) => group.arrive(place, outcome, agenda),
            Self::Watcher(_) => unreachable!("a watcher is woken instead"),
        }
    }
}

/// Finds a dependent again. It is good for one removal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(NonZeroU64);

const FIRST: Key = Key(NonZeroU64::MIN);

/// Oldest first. Any can be removed, so those who give up leave nothing in a long-lived chain.
#[derive(Default)]
pub(super) struct Dependents {
    first: Option<Dependent>,
    #[expect(clippy::box_collection, reason = "few chains have a second dependent")]
    others: Option<Box<BTreeMap<Key, Dependent>>>,
}

impl Dependents {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.first.is_none() && self.others.is_none()
    }

    #[inline]
    pub(super) fn has_reader(&self) -> bool {
        let others = self.others.iter().flat_map(|others| others.values());
        self.first.iter().chain(others).any(Dependent::is_reader)
    }

    pub(super) fn add(&mut self, dependent: Dependent) -> Key {
        if self.is_empty() {
            self.first = Some(dependent);
            return FIRST;
        }
        let others = self.others.get_or_insert_default();
        let Key(last) = others.last_key_value().map_or(FIRST, |(&key, _)| key);
        let key = Key(last.saturating_add(1));
        others.insert(key, dependent);
        key
    }

    pub(super) fn remove(&mut self, key: Key) -> Option<Dependent> {
        if key == FIRST {
            return self.first.take();
        }
        let removed = self.others.as_mut()?.remove(&key);
        self.others.take_if(|others| others.is_empty());
        removed
    }

    /// Takes the only dependent, if that is a chain.
    pub(super) fn take_sole_chain(&mut self) -> Option<Inlet> {
        match self.first.take() {
            Some(Dependent::Chain(inlet)) if self.others.is_none() => return Some(inlet),
            first => self.first = first,
        }
        None
    }

    /// Wakes the watchers now, so that no slow stage holds them up, and queues the readers.
    #[inline]
    pub(super) fn notify(
        self,
        mut outcome: Option<Outcome>,
        cloner: Option<&Cloner>,
        agenda: &mut Agenda,
    ) {
        let mut oldest = None;
        // Newest first, because the agenda is a stack.
        let mut tell = |dependent| match dependent {
            Dependent::Watcher(waker) => contain(|| waker.wake()),
            reader => {
                if let Some(newer) = oldest.replace(reader) {
                    let (share, rest) = outcome.take().expect("readers get one").split(cloner);
                    outcome = Some(rest);
                    agenda.push(Job::Deliver(newer, share));
                }
            }
        };
        if let Some(others) = self.others {
            others.into_values().rev().for_each(&mut tell);
        }
        self.first.map(tell);
        if let Some((reader, outcome)) = oldest.zip(outcome) {
            agenda.push(Job::Deliver(reader, outcome));
        }
    }
}
