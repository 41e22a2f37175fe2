//! A queue from whose middle a task can be taken.

use super::{Entry, Source};
use executor_core::TaskState;
use executor_core::runtime::RawTask;
use executor_core::sync::Ordering::Relaxed;
use executor_core::sync::{AtomicUsize, Mutex};
use std::collections::VecDeque;

/// A lock-free queue gives up only its ends, but a joiner wants one task, wherever it is.
///
/// So the joiner *digs*: it moves the older tasks to a shelf, which is then the front of the line.
/// Their order is kept, and anybody can still take them. A task that is being moved is in neither
/// place, so whoever digs must signal the pool afterwards.
pub(crate) struct Line<S> {
    pub(super) source: S,
    shelf: Mutex<VecDeque<Entry>>,
    /// Mirrors the shelf's length, so that an empty one is never locked.
    shelved: AtomicUsize,
}

impl<S: Source<Entry>> Line<S> {
    pub(crate) fn new(source: S) -> Self {
        Self {
            source,
            shelf: Mutex::default(),
            shelved: AtomicUsize::new(0),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.source.is_empty() && self.shelved.load(Relaxed) == 0
    }

    pub(crate) fn len(&self) -> usize {
        self.source.len() + self.shelved.load(Relaxed)
    }

    #[inline]
    pub(crate) fn take_oldest(&self) -> Option<Entry> {
        (self.unshelve(VecDeque::pop_front)).or_else(|| self.source.take_oldest())
    }

    #[inline]
    pub(super) fn unshelve(&self, end: fn(&mut VecDeque<Entry>) -> Option<Entry>) -> Option<Entry> {
        match self.shelved.load(Relaxed) {
            0 => None,
            _ => self.edit_shelf(end),
        }
    }

    /// Takes the task out, if it is here. Gives up when another thread has started it.
    pub(crate) fn dig_for(&self, wanted: &RawTask) -> Option<Entry> {
        let is_pending = || wanted.state() == TaskState::Pending;
        if !is_pending() {
            return None;
        }
        self.edit_shelf(|shelf| {
            // Tasks are mostly joined in the order of forking, or in the reverse.
            let count = shelf.len();
            let inwards = (0..count).flat_map(|step| [step, count - 1 - step]);
            if let Some(index) = inwards.take(count).find(|&at| shelf[at].is_for(wanted)) {
                return shelf.remove(index);
            }
            for _ in (0..self.source.len()).take_while(|_| is_pending()) {
                match self.source.take_oldest()? {
                    entry if entry.is_for(wanted) => return Some(entry),
                    entry => shelf.push_back(entry),
                }
            }
            None
        })
    }

    /// Digs out all the tasks that match, oldest first.
    pub(crate) fn extract(&self, matches: impl Fn(&Entry) -> bool) -> VecDeque<Entry> {
        self.edit_shelf(|shelf| {
            shelf.extend((0..self.source.len()).map_while(|_| self.source.take_oldest()));
            let extracted;
            (extracted, *shelf) = shelf.drain(..).partition(matches);
            extracted
        })
    }

    fn edit_shelf<R>(&self, edit: impl FnOnce(&mut VecDeque<Entry>) -> R) -> R {
        let mut shelf = self.shelf.lock();
        let result = edit(&mut shelf);
        if shelf.is_empty() {
            shelf.shrink_to_fit();
        }
        self.shelved.store(shelf.len(), Relaxed);
        result
    }
}
