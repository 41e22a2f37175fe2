//! Collections that can find an item by its key. Not a stable interface.
//!
//! A worker that joins a queued task takes it out of the queue, wherever it is. Most queues never
//! see that, so the index is built on demand: each item enters it at most once, and a queue in
//! which nobody looks pays nothing.

use executor_core::runtime::RawTask;
use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::ops::Range;

/// How many items are compared directly before an index is worth building.
pub(super) const SCAN_LIMIT: usize = if executor_core::sync::MODELLED { 1 } else { 16 };

/// Gives an item's key, if it has one. No two items of a queue have the same.
pub type KeyOf<T> = fn(&T) -> Option<usize>;

/// Names the one item that is wanted.
#[derive(Debug)]
pub struct Lookup<'a, T> {
    /// The wanted item's key.
    pub key: usize,
    /// The same function in every lookup in one queue.
    pub key_of: KeyOf<T>,
    /// The wanted task, if the items are tasks.
    pub task: Option<&'a RawTask>,
}

impl<T> Lookup<'_, T> {
    /// Whether `item` is the wanted one.
    pub fn matches(&self, item: &T) -> bool {
        (self.key_of)(item) == Some(self.key)
    }
}

/// The newest and the oldest few of `places`, where a joined task usually is.
pub(super) fn near_the_ends(places: Range<u64>) -> impl Iterator<Item = u64> {
    let steps = 0..(places.end - places.start).div_ceil(2);
    (steps.flat_map(move |step| [places.end - 1 - step, places.start + step])).take(SCAN_LIMIT)
}

/// The capacity to which a collection should shrink, if a burst has left it mostly empty.
#[inline]
pub fn spare_memory(len: usize, capacity: usize) -> Option<usize> {
    const KEPT: usize = 1024;
    (capacity > KEPT && len <= capacity / 8).then(|| (2 * len).max(KEPT))
}

/// Splits `items` into those that `verdicts` picks and the rest.
pub fn split_by<T, Rest: Default + Extend<T>>(
    items: impl IntoIterator<Item = T>,
    verdicts: impl IntoIterator<Item = bool>,
) -> (Vec<T>, Rest) {
    let (mut picked, mut rest) = (Vec::new(), Rest::default());
    for (item, is_picked) in items.into_iter().zip(verdicts) {
        match is_picked {
            true => picked.push(item),
            false => rest.extend([item]),
        }
    }
    (picked, rest)
}

/// Items in the order of their places `P`. From the first lookup until it is empty, it also keeps
/// each key's place.
#[derive(Debug)]
pub(super) struct IndexedMap<P, T> {
    items: BTreeMap<P, T>,
    places: BTreeMap<usize, P>,
    key_of: Option<KeyOf<T>>,
}

impl<P, T> Default for IndexedMap<P, T> {
    fn default() -> Self {
        Self {
            items: BTreeMap::new(),
            places: BTreeMap::new(),
            key_of: None,
        }
    }
}

impl<P: Ord + Copy, T> IndexedMap<P, T> {
    #[inline]
    pub(super) fn items(&self) -> &BTreeMap<P, T> {
        &self.items
    }

    /// Adds an item at a place that is vacant.
    pub(super) fn insert(&mut self, place: P, item: T) {
        let item = self.items.entry(place).or_insert(item);
        if let Some(key) = self.key_of.and_then(|key_of| key_of(item)) {
            self.places.insert(key, place);
        }
    }

    pub(super) fn remove(&mut self, place: P) -> Option<T> {
        if let Some(key) = self.key_of.and_then(|of| of(self.items.get(&place)?)) {
            self.places.remove(&key);
        }
        if self.items.len() == 1 && self.places.is_empty() {
            self.key_of = None;
        }
        self.items.remove(&place)
    }

    #[inline]
    pub(super) fn pop_first(&mut self) -> Option<T> {
        self.remove(*self.items.first_key_value()?.0)
    }

    pub(super) fn find(&mut self, lookup: &Lookup<'_, T>) -> Option<P> {
        if self.key_of.replace(lookup.key_of).is_none() {
            let entry = |(&place, item)| Some(((lookup.key_of)(item)?, place));
            self.places = self.items.iter().filter_map(entry).collect();
        }
        self.places.get(&lookup.key).copied()
    }

    /// Removes the items that `verdicts`, one for each in order, picks.
    pub(super) fn extract(&mut self, verdicts: impl IntoIterator<Item = bool>) -> Vec<T> {
        let (picked, _): (_, Vec<_>) = split_by(self.items.keys().copied(), verdicts);
        (picked.into_iter().filter_map(|place| self.remove(place))).collect()
    }
}

/// A deque that can find an item by its key. It is the sequence `front`, `indexed`, `back`.
#[derive(Debug)]
pub struct IndexedDeque<T> {
    front: VecDeque<T>,
    /// The items that were inside when a lookup last missed near the ends.
    indexed: IndexedMap<i64, T>,
    back: VecDeque<T>,
}

enum Place {
    Indexed(i64),
    Back(usize),
}

impl<T> Default for IndexedDeque<T> {
    fn default() -> Self {
        Self {
            front: VecDeque::new(),
            indexed: IndexedMap::default(),
            back: VecDeque::new(),
        }
    }
}

#[allow(missing_docs, reason = "they do what `VecDeque`'s methods do")]
impl<T> IndexedDeque<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.front.len() + self.indexed.items.len() + self.back.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        (self.front.iter().chain(self.indexed.items.values())).chain(&self.back)
    }

    pub fn push_front(&mut self, item: T) {
        self.front.push_front(item);
    }

    #[inline]
    pub fn push_back(&mut self, item: T) {
        self.back.push_back(item);
    }

    #[inline]
    pub fn pop_front(&mut self) -> Option<T> {
        (self.front.pop_front())
            .or_else(|| self.indexed.pop_first())
            .or_else(|| self.back.pop_front())
    }

    pub fn pop_back(&mut self) -> Option<T> {
        (self.back.pop_back())
            .or_else(|| self.indexed.remove(*self.indexed.items.last_key_value()?.0))
            .or_else(|| self.front.pop_back())
    }
}

impl<T> IndexedDeque<T> {
    /// Removes the items that `verdicts`, one for each in order, picks.
    pub fn extract(&mut self, verdicts: Vec<bool>) -> Vec<T> {
        let mut verdicts = verdicts.into_iter();
        let (mut picked, front) = split_by(mem::take(&mut self.front), &mut verdicts);
        picked.extend(self.indexed.extract(&mut verdicts));
        let (more, back) = split_by(mem::take(&mut self.back), verdicts);
        picked.extend(more);
        (self.front, self.back) = (front, back);
        picked
    }

    /// Whether the wanted item is inside.
    pub fn contains_by_lookup(&mut self, lookup: &Lookup<'_, T>) -> bool {
        self.find(lookup).is_some()
    }

    /// Removes the wanted item.
    pub fn remove_by_lookup(&mut self, lookup: &Lookup<'_, T>) -> Option<T> {
        match self.find(lookup)? {
            Place::Indexed(place) => self.indexed.remove(place),
            Place::Back(index) => self.back.remove(index),
        }
    }

    /// Gives memory back after a burst.
    #[inline]
    pub fn shrink_if_sparse(&mut self) {
        for part in [&mut self.front, &mut self.back] {
            if let Some(capacity) = spare_memory(part.len(), part.capacity()) {
                part.shrink_to(capacity);
            }
        }
    }

    fn find(&mut self, lookup: &Lookup<'_, T>) -> Option<Place> {
        let mut near = near_the_ends(0..self.back.len() as u64).map(|index| index as usize);
        if let Some(index) = near.find(|&index| lookup.matches(&self.back[index])) {
            return Some(Place::Back(index));
        }
        let first = self.indexed.items.keys().next().copied().unwrap_or(0);
        let last = self.indexed.items.keys().next_back().copied().unwrap_or(-1);
        let before = (first - self.front.len() as i64..).zip(self.front.drain(..));
        for (place, item) in before.chain((last + 1..).zip(self.back.drain(..))) {
            self.indexed.insert(place, item);
        }
        self.indexed.find(lookup).map(Place::Indexed)
    }
}
