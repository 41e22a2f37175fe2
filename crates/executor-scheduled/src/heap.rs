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
        let place = self.entries.len();
        let entry = self.sift_up(place, Entry { due, item });
        entry.item.set_place(place);
        self.entries.push(entry);
    }

    #[inline]
    pub(crate) fn remove(&mut self, place: usize) -> Entry<T> {
        let entry = self.take(place);
        if let Some(capacity) = spare_memory(self.entries.len(), self.entries.capacity()) {
            self.entries.shrink_to(capacity);
        }
        entry
    }

    /// Never allocates.
    pub(crate) fn set_due(&mut self, place: usize, due: Moment) {
        let entry = self.take(place);
        self.push(due, entry.item);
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

    /// Removes an entry, and fills its place with the last one.
    #[inline]
    fn take(&mut self, place: usize) -> Entry<T> {
        let last = self.entries.pop().expect("there is an entry at `place`");
        if place == self.entries.len() {
            return last;
        }
        let filler = match place > 0 && last.precedes(&self.entries[(place - 1) / 2]) {
            true => self.sift_up(place, last),
            false => self.sift_down(place, last),
        };
        self.put(place, filler)
    }

    /// Lets `entry` rise from `place`, and returns the entry that now belongs there.
    ///
    /// Both sifts first find where the entry stops, then shift those in between by one step each.
    /// That is half the writes of swapping.
    #[inline]
    fn sift_up(&mut self, place: usize, entry: Entry<T>) -> Entry<T> {
        let ancestor = |generations: u32| ((place + 1) >> generations) - 1;
        let mut rise = 0;
        while ancestor(rise) > 0 && entry.precedes(&self.entries[ancestor(rise + 1)]) {
            rise += 1;
        }
        (0..rise).fold(entry, |carried, step| {
            self.put(ancestor(rise - step), carried)
        })
    }

    /// Lets `entry` sink from `place`, and returns the entry that now belongs there.
    #[inline]
    fn sift_down(&mut self, place: usize, mut entry: Entry<T>) -> Entry<T> {
        let mut stop = place;
        while let Some(child) = self.earlier_child(stop)
            && self.entries[child].precedes(&entry)
        {
            stop = child;
        }
        while stop > place {
            entry = self.put(stop, entry);
            stop = (stop - 1) / 2;
        }
        entry
    }

    /// Returns the entry that was there.
    #[inline]
    fn put(&mut self, place: usize, entry: Entry<T>) -> Entry<T> {
        entry.item.set_place(place);
        std::mem::replace(&mut self.entries[place], entry)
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
