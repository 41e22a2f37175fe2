//! A binary heap in which each timer knows its index, so that removing any of them is O(log n).

use executor_core::runtime::{Moment, RawTask, RunRef, Timer};
use executor_core::sync::Ordering::Relaxed;
use executor_pool::queue::indexed::spare_memory;

/// A queued timer. The deadline is here and not in its cell, so that comparing follows no pointer.
pub(crate) struct Entry {
    pub(crate) due: Moment,
    pub(crate) timer: RunRef<Timer>,
}

impl Entry {
    /// Tasks run in order of deadline, and then of sequence number.
    pub(crate) fn key(&self) -> (Moment, u64) {
        (self.due, self.timer.raw().shared().sequence.load(Relaxed))
    }

    #[inline]
    fn precedes(&self, other: &Self) -> bool {
        self.due < other.due || self.due == other.due && self.key() < other.key()
    }
}

/// Invariant: no entry precedes its parent, and each timer's `position` is its index.
#[derive(Default)]
pub(crate) struct Heap(Vec<Entry>);

impl Heap {
    /// All entries. The earliest is the first.
    #[inline]
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// The timer's index, if it is here. One that has left keeps a position that may be another's.
    #[inline]
    pub(crate) fn find(&self, timer: &RawTask) -> Option<usize> {
        let index = timer.position() as usize;
        self.0.get(index)?.timer.raw().is(timer).then_some(index)
    }

    pub(crate) fn push(&mut self, entry: Entry) {
        // Doubling would count up to twice against every pending timer.
        if self.0.len() == self.0.capacity() {
            self.0.reserve_exact((self.0.len() / 2).max(16));
        }
        self.0.push(entry);
        self.sift(self.0.len() - 1);
    }

    /// Removes an entry, and fills the gap with the last one.
    pub(crate) fn remove(&mut self, index: usize) -> Entry {
        let entry = self.0.swap_remove(index);
        if index < self.0.len() {
            self.sift(index);
        }
        if let Some(capacity) = spare_memory(self.0.len(), self.0.capacity()) {
            self.0.shrink_to(capacity);
        }
        entry
    }

    pub(crate) fn set_due(&mut self, index: usize, due: Moment) {
        self.0[index].due = due;
        self.sift(index);
    }

    /// The entries that are due by `now`. It visits no later one's children.
    pub(crate) fn due_by(&self, now: Moment) -> impl Iterator<Item = &Entry> {
        let mut to_visit = vec![0];
        std::iter::from_fn(move || {
            loop {
                let index = to_visit.pop()?;
                if let Some(entry) = self.0.get(index).filter(|entry| entry.due <= now) {
                    to_visit.extend([2 * index + 2, 2 * index + 1]);
                    return Some(entry);
                }
            }
        })
    }

    /// Moves the entry at `index` up or down to where it belongs.
    fn sift(&mut self, mut index: usize) {
        while index > 0 && self.0[index].precedes(&self.0[(index - 1) / 2]) {
            index = self.swap(index, (index - 1) / 2);
        }
        while let Some(child) = self.child_that_precedes(index) {
            index = self.swap(index, child);
        }
        self.0[index].timer.raw().set_position(index as u32);
    }

    /// One step of a sift. Only the displaced entry is told its index: the other may move on.
    #[inline]
    fn swap(&mut self, from: usize, to: usize) -> usize {
        self.0.swap(from, to);
        self.0[from].timer.raw().set_position(from as u32);
        to
    }

    #[inline]
    fn child_that_precedes(&self, index: usize) -> Option<usize> {
        let left = 2 * index + 1;
        let (first, second) = (self.0.get(left)?, self.0.get(left + 1));
        let child = left + usize::from(second.is_some_and(|second| second.precedes(first)));
        self.0[child].precedes(&self.0[index]).then_some(child)
    }
}
