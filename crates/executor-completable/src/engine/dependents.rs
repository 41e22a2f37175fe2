//! A list from which any entry can be removed, so that those who give up leave nothing behind.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

/// Finds an entry again. It is good for one removal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(NonZeroU64);

const FIRST: Key = Key(NonZeroU64::MIN);

/// Those who wait for a chain, oldest first. The first needs no allocation.
pub(super) struct Dependents<D> {
    first: Option<D>,
    #[expect(clippy::box_collection, reason = "few chains have a second dependent")]
    others: Option<Box<BTreeMap<Key, D>>>,
}

impl<D> Default for Dependents<D> {
    fn default() -> Self {
        let (first, others) = (None, None);
        Self { first, others }
    }
}

impl<D> Dependents<D> {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.first.is_none() && self.others.is_none()
    }

    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = &D> {
        (self.first.iter()).chain(self.others.iter().flat_map(|others| others.values()))
    }

    pub(super) fn add(&mut self, dependent: D) -> Key {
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

    pub(super) fn remove(&mut self, key: Key) -> Option<D> {
        if key == FIRST {
            return self.first.take();
        }
        let removed = self.others.as_mut()?.remove(&key);
        self.others.take_if(|others| others.is_empty());
        removed
    }

    /// Takes the first entry, if there is no other and it `matches`.
    pub(super) fn take_sole(&mut self, matches: impl FnOnce(&D) -> bool) -> Option<D> {
        (self.first).take_if(|first| self.others.is_none() && matches(first))
    }

    #[inline]
    pub(super) fn for_each_newest_first(self, mut visit: impl FnMut(D)) {
        if let Some(others) = self.others {
            others.into_values().rev().for_each(&mut visit);
        }
        self.first.map(visit);
    }
}
