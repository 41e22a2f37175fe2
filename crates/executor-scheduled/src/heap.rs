//! A binary heap in which each item knows its place, so that removing any of them is O(log n).

use executor_core::runtime::Moment;
use executor_core::sync::prefetch;
use executor_pool::queue::locked::spare_memory;
use std::collections::VecDeque;

/// An item that can be told where it is.
pub(crate) trait Placed {
    /// Orders items with equal deadlines: the lower comes first.
    fn age(&self) -> u64;

    /// Keeps what [`Heap::place`] needs to find it.
    fn set_mark(&self, mark: usize);

    /// Says that it will be touched soon.
    fn prefetch(&self) {}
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

/// Invariant: each entry has been told its mark, none precedes the first, and none but the last
/// precedes its parent.
///
/// Two shortcuts suit timeouts, and spare them all sifting:
///
/// - Most are cancelled at once, so a new entry rises only when the next one arrives.
/// - Those of equal length arrive in order, and a sorted list is still a heap without its first.
pub(crate) struct Heap<T> {
    entries: VecDeque<Entry<T>>,
    /// An entry's mark is its place plus this, so that all can move up one place without being told.
    first_mark: usize,
    /// Set only if each entry precedes the next. Once cleared, it stays so until the heap is empty.
    is_sorted: bool,
}

impl<T: Placed> Heap<T> {
    pub(crate) fn new() -> Self {
        Self {
            entries: VecDeque::new(),
            first_mark: 0,
            is_sorted: true,
        }
    }

    /// All entries by place. The earliest is the first.
    #[inline]
    pub(crate) fn entries(&self) -> &VecDeque<Entry<T>> {
        &self.entries
    }

    /// Where the item with this mark is, if it is still here.
    #[inline]
    pub(crate) fn place(&self, mark: usize) -> usize {
        mark.wrapping_sub(self.first_mark)
    }

    #[inline]
    pub(crate) fn push(&mut self, due: Moment, item: T) {
        // Doubling would count up to twice against every pending timer.
        if self.entries.len() == self.entries.capacity() {
            self.entries.reserve_exact((self.entries.len() / 2).max(16));
        }
        let entry = Entry { due, item };
        self.is_sorted =
            (self.entries.back()).is_none_or(|last| self.is_sorted && last.precedes(&entry));
        if self.is_sorted {
            return self.append(entry);
        }
        self.settle_last();
        let is_earliest = entry.precedes(&self.entries[0]);
        self.append(entry);
        if is_earliest {
            self.settle_last();
        }
    }

    /// Asks for what a removal at `place` will touch, which in a large heap is not in the cache.
    #[inline]
    pub(crate) fn prefetch_around(&self, place: usize) {
        let last = self.entries.len().saturating_sub(1);
        if place >= last {
            return;
        }
        let family = [place / 2, 2 * place + 1, 4 * place + 3, 4 * place + 6];
        (family.iter().filter_map(|&at| self.entries.get(at))).for_each(prefetch);
        // The last fills the gap. This one is for the next removal.
        self.entries[last - 1].item.prefetch();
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

    /// The places of the entries that are due by `now`. It visits no later one's children.
    pub(crate) fn due_by(&self, now: Moment) -> impl Iterator<Item = usize> {
        let is_due = move |&place: &usize| self.entries[place].due <= now;
        let last = self.entries.len().checked_sub(1);
        let mut to_visit = vec![0];
        let settled = std::iter::from_fn(move || {
            loop {
                let place = to_visit.pop()?;
                if Some(place) < last && is_due(&place) {
                    to_visit.extend([2 * place + 2, 2 * place + 1]);
                    return Some(place);
                }
            }
        });
        settled.chain(last.filter(is_due))
    }

    #[inline]
    fn append(&mut self, entry: Entry<T>) {
        self.tell(&entry, self.entries.len());
        self.entries.push_back(entry);
    }

    #[inline]
    fn settle_last(&mut self) {
        let place = self.entries.len() - 1;
        if place > 0
            && self.entries[place].precedes(&self.entries[(place - 1) / 2])
            && let Some(last) = self.entries.pop_back()
        {
            let lowered = self.sift_up(place, last);
            self.append(lowered);
        }
    }

    /// Removes an entry, and fills its place with the last one.
    #[inline]
    fn take(&mut self, place: usize) -> Entry<T> {
        const OCCUPIED: &str = "there is an entry at `place`";
        if place == 0 && self.is_sorted {
            self.first_mark = self.first_mark.wrapping_add(1);
            if let Some(soon) = self.entries.get(4) {
                soon.item.prefetch();
            }
            return self.entries.pop_front().expect(OCCUPIED);
        }
        let last = self.entries.pop_back().expect(OCCUPIED);
        if place == self.entries.len() {
            return last;
        }
        self.is_sorted = false;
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
            self.entries[child].item.prefetch();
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
        self.tell(&entry, place);
        std::mem::replace(&mut self.entries[place], entry)
    }

    #[inline]
    fn tell(&self, entry: &Entry<T>, place: usize) {
        entry.item.set_mark(place.wrapping_add(self.first_mark));
    }

    #[inline]
    fn earlier_child(&self, place: usize) -> Option<usize> {
        let left = 2 * place + 1;
        let (first, second) = (self.entries.get(left)?, self.entries.get(left + 1));
        Some(left + usize::from(second.is_some_and(|second| second.precedes(first))))
    }
}

#[cfg(test)]
mod tests;
