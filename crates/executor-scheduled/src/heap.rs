//! A binary heap in which each item knows its place, so that removing any of them is O(log n).

use executor_core::runtime::Moment;
use executor_pool::queue::locked::spare_memory;

/// An item that can be told where it is.
pub(crate) trait Placed {
    /// Orders items with equal deadlines: the lower comes first.
    fn age(&self) -> u64;

    fn set_place(&self, place: usize);
}

/// The deadline is here and not in the item, so that comparing follows no pointer.
pub(crate) struct Entry<T> {
    pub(crate) due: Moment,
    pub(crate) item: T,
}

impl<T: Placed> Entry<T> {
    #[inline]
    fn precedes(&self, other: &Self) -> bool {
        self.due < other.due || self.due == other.due && self.item.age() < other.item.age()
    }
}

/// Invariant: no entry precedes its parent, and each has been told its index.
pub(crate) struct Heap<T> {
    entries: Vec<Entry<T>>,
}

impl<T: Placed> Heap<T> {
    pub(crate) fn new() -> Self {
        Self {
            entries: Vec::new(),
        }
    }

    /// All entries by place. The earliest is the first.
    #[inline]
    pub(crate) fn entries(&self) -> &[Entry<T>] {
        &self.entries
    }

    #[inline]
    pub(crate) fn push(&mut self, due: Moment, item: T) {
        // Doubling would count up to twice against every pending timer.
        if self.entries.len() == self.entries.capacity() {
            self.entries.reserve_exact((self.entries.len() / 2).max(16));
        }
        self.entries.push(Entry { due, item });
        self.settle(self.entries.len() - 1);
    }

    #[inline]
    pub(crate) fn remove(&mut self, place: usize) -> Entry<T> {
        let entry = self.entries.swap_remove(place);
        if place < self.entries.len() {
            self.settle(place);
        }
        if let Some(capacity) = spare_memory(self.entries.len(), self.entries.capacity()) {
            self.entries.shrink_to(capacity);
        }
        entry
    }

    pub(crate) fn set_due(&mut self, place: usize, due: Moment) {
        self.entries[place].due = due;
        self.settle(place);
    }

    /// Removes the entries that `goes` picks, in no particular order.
    pub(crate) fn extract(&mut self, mut goes: impl FnMut(&Entry<T>) -> bool) -> Vec<Entry<T>> {
        let mut extracted = Vec::new();
        // In order of place, each entry finds its parent before it and seldom moves far.
        for entry in std::mem::take(&mut self.entries) {
            match goes(&entry) {
                true => extracted.push(entry),
                false => self.push(entry.due, entry.item),
            }
        }
        extracted
    }

    /// The place of an entry that is due by `now` and `matches`. It visits no later one's children.
    pub(crate) fn find_due(&self, now: Moment, matches: impl Fn(&T) -> bool) -> Option<usize> {
        let mut to_visit = vec![0];
        while let Some(place) = to_visit.pop() {
            match self.entries.get(place).filter(|entry| entry.due <= now) {
                Some(entry) if matches(&entry.item) => return Some(place),
                Some(_) => to_visit.extend([2 * place + 2, 2 * place + 1]),
                None => {}
            }
        }
        None
    }

    /// Moves the one entry that may be out of order up or down to where it belongs.
    #[inline]
    fn settle(&mut self, mut place: usize) {
        let start = place;
        while place > 0 && self.entries[place].precedes(&self.entries[(place - 1) / 2]) {
            place = self.trade(place, (place - 1) / 2);
        }
        while place >= start
            && let Some(child) = self.earlier_child(place)
            && self.entries[child].precedes(&self.entries[place])
        {
            place = self.trade(place, child);
        }
        self.entries[place].item.set_place(place);
    }

    /// Swaps the moving entry with `other`, which is told its new place. Returns the mover's.
    #[inline]
    fn trade(&mut self, moving: usize, other: usize) -> usize {
        self.entries.swap(moving, other);
        self.entries[moving].item.set_place(moving);
        other
    }

    #[inline]
    fn earlier_child(&self, place: usize) -> Option<usize> {
        let left = 2 * place + 1;
        match self.entries.get(left..)? {
            [first, second, ..] => Some(left + usize::from(second.precedes(first))),
            [_] => Some(left),
            [] => None,
        }
    }
}

#[cfg(test)]
mod tests;
