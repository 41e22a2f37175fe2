//! A worker's deque of tasks.

use super::backend::{Deque, Stealer};
use super::entry::{Entry, Kind, Source};
use super::task_queue::{TaskQueue, address};
use executor_core::Task;
use executor_core::runtime::{RawTask, RunRef};
use executor_core::sync::{MODELLED, Recycled};
use std::cell::Cell;

/// A deque up to this long keeps its buffer when it is drained, and its entries when they are
/// cancelled. That saves the usual fork an atomic operation, and wastes little.
const SHORT: usize = 64;

/// An [`Entry`] that fits in two registers. Copying whole ones would be half the cost of a fork.
pub(crate) enum LocalEntry {
    Fork(RunRef),
    Other(Recycled<Entry>),
}

/// An element of the deque: an entry, and what `LocalQueue::newest` was before it. Only
/// [`LocalQueue::shrink`] pushes `None`.
type Element = Option<(LocalEntry, usize)>;

/// The thieves' end of the deque.
pub(crate) struct LocalStealer(Stealer<Element>);

/// The owner's end of the deque.
pub(crate) struct LocalQueue {
    deque: Deque<Element>,
    /// The address of the newest task's cell, or 0. A deque has no `peek`, and popping a task to
    /// look at it would hide it from its own joiner. It is stale only if the deque is empty.
    newest: Cell<usize>,
    /// The greatest length since the last `shrink`.
    longest: Cell<usize>,
}

impl LocalQueue {
    /// Creates both ends of an empty deque.
    pub(crate) fn new() -> (Self, TaskQueue<LocalStealer>) {
        let (deque, newest, longest) = (Deque::new_lifo(), Cell::new(0), Cell::new(0));
        let shared = TaskQueue::new(LocalStealer(deque.stealer()));
        let local = Self {
            deque,
            newest,
            longest,
        };
        (local, shared)
    }

    #[inline]
    pub(crate) fn push(&self, entry: LocalEntry, shared: &TaskQueue<LocalStealer>) {
        if !MODELLED && self.deque.len() + shared.front_len() >= SHORT {
            self.note_long(&entry);
        }
        let below = self.newest.replace(entry.raw().map_or(0, address));
        self.deque.push(Some((entry, below)));
    }

    #[inline(never)]
    fn note_long(&self, entry: &LocalEntry) {
        self.longest.set(self.longest.get().max(self.deque.len()));
        if let Some(task) = entry.raw() {
            task.report_cancel();
        }
    }

    /// Takes the newest task of `shared`, which is the other end of this deque.
    #[inline]
    pub(crate) fn take_newest(&self, shared: &TaskQueue<LocalStealer>) -> Option<Entry> {
        (self.pop().map(Entry::from))
            .or_else(|| shared.take_from_front(|entries| entries.keys().next_back()))
    }

    #[inline]
    pub(crate) fn take_if_newest(&self, wanted: &RawTask) -> Option<LocalEntry> {
        (self.newest.get() == address(wanted)).then(|| self.pop())?
    }

    #[inline]
    fn pop(&self) -> Option<LocalEntry> {
        let (entry, below) = self.deque.pop()??;
        self.newest.set(below);
        Some(entry)
    }

    /// Gives back the buffer of a deque that has been long and is empty.
    ///
    /// `crossbeam-deque` halves a buffer only at a pop that leaves something behind, so one that
    /// thieves have drained would stay as large as it ever was.
    pub(crate) fn shrink(&self) {
        while self.longest.get() > SHORT && self.deque.len() == 0 {
            self.longest.set(self.longest.get() / 2);
            (0..2).for_each(|_| self.deque.push(None));
            (0..2).for_each(|_| _ = self.deque.pop());
        }
    }
}

impl LocalEntry {
    #[inline]
    pub(crate) fn raw(&self) -> Option<&RawTask> {
        match self {
            Self::Fork(run_ref) => Some(run_ref.raw()),
            Self::Other(entry) => entry.task.raw(),
        }
    }
}

impl From<LocalEntry> for Entry {
    #[inline]
    fn from(local: LocalEntry) -> Self {
        match local {
            LocalEntry::Fork(run_ref) => Self {
                task: Task::from_runnable(run_ref),
                kind: Kind::Awaited,
            },
            LocalEntry::Other(entry) => entry.into_inner(),
        }
    }
}

impl Source<Entry> for LocalStealer {
    #[inline]
    fn take_oldest(&self) -> Option<Entry> {
        Some(self.0.take_oldest()??.0.into())
    }

    #[inline]
    fn is_empty(&self) -> bool {
        Source::is_empty(&self.0)
    }

    fn len(&self) -> usize {
        Source::len(&self.0)
    }
}
