//! A worker's deque of tasks.

use super::backend::{Deque, Stealer};
use super::entry::{Entry, Kind, Source};
use super::task_queue::TaskQueue;
use executor_core::Task;
use executor_core::runtime::{RawTask, RunRef};
use executor_core::sync::Recycled;
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

/// A deque up to this long keeps its buffer when it is drained, and its entries when they are
/// cancelled. That saves the usual fork an atomic operation, and wastes little.
const SHORT: usize = 64;

/// An [`Entry`] that fits in two registers. Copying whole ones would be half the cost of a fork.
pub(crate) enum LocalEntry {
    Fork(RunRef),
    Other(Recycled<Entry>),
}

/// An element of the deque. Only [`LocalQueue::shrink`] pushes `None`.
///
/// With a destructor to run if a push unwinds, it would go through memory and not registers. So the
/// queue's own destructor drops what is left.
type Element = ManuallyDrop<Option<LocalEntry>>;

/// The thieves' end of the deque.
pub(crate) struct LocalStealer(Stealer<Element>);

/// The owner's end of the deque.
pub(crate) struct LocalQueue {
    deque: Deque<Element>,
    /// The address of each task's cell, or 0, newest last. A deque has no `peek`, and popping a
    /// task to look at it would hide it from its own joiner. Thieves leave stale ones at the start.
    addresses: RefCell<Vec<usize>>,
    /// The greatest length since the last `shrink`.
    longest: Cell<usize>,
}

impl LocalQueue {
    /// Creates both ends of an empty deque.
    pub(crate) fn new() -> (Self, TaskQueue<LocalStealer>) {
        let local = Self {
            deque: Deque::new_lifo(),
            addresses: RefCell::default(),
            longest: Cell::new(0),
        };
        let shared = TaskQueue::new(LocalStealer(local.deque.stealer()));
        (local, shared)
    }

    #[inline(always)]
    pub(crate) fn push(&self, entry: LocalEntry, shared: &TaskQueue<LocalStealer>) {
        let (address, mut element) = (
            entry.raw().map_or(0, RawTask::address),
            Element::new(Some(entry)),
        );
        let mut addresses = self.addresses.borrow_mut();
        if addresses.len() + shared.front_len() >= SHORT {
            element = self.before_long_push(&mut addresses, element, shared.front_len());
        }
        addresses.push(address);
        self.deque.push(element);
    }

    #[inline(never)]
    fn before_long_push(&self, addresses: &mut Vec<usize>, new: Element, front: usize) -> Element {
        let (length, task) = (self.deque.len(), new.as_ref().and_then(LocalEntry::raw));
        if length < addresses.len() / 2 {
            addresses.drain(..addresses.len() - length);
        }
        self.longest.set(self.longest.get().max(length));
        if let Some(task) = task.filter(|_| length + front >= SHORT) {
            task.report_cancel();
        }
        new
    }

    /// Takes the newest task of `shared`, which is the other end of this deque.
    #[inline]
    pub(crate) fn take_newest(&self, shared: &TaskQueue<LocalStealer>) -> Option<Entry> {
        (self.pop().map(Entry::from))
            .or_else(|| shared.take_from_front(|entries| entries.keys().next_back()))
    }

    #[inline]
    pub(crate) fn take_if_newest(&self, wanted: &RawTask) -> Option<LocalEntry> {
        let is_newest = self.addresses.borrow().last() == Some(&wanted.address());
        is_newest.then(|| self.pop())?
    }

    #[inline]
    fn pop(&self) -> Option<LocalEntry> {
        self.addresses.borrow_mut().pop()?;
        Element::into_inner(self.deque.pop()?)
    }

    /// Gives back the buffer of a deque that has been long and is empty.
    ///
    /// `crossbeam-deque` halves a buffer only at a pop that leaves something behind, so one that
    /// thieves have drained would stay as large as it ever was.
    pub(crate) fn shrink(&self) {
        while self.longest.get() > SHORT && self.deque.is_empty() {
            self.addresses.take();
            self.longest.set(self.longest.get() / 2);
            (0..2).for_each(|_| self.deque.push(Element::new(None)));
            (0..2).for_each(|_| _ = self.deque.pop());
        }
    }
}

impl Drop for LocalQueue {
    fn drop(&mut self) {
        while let Some(element) = self.deque.pop() {
            drop(Element::into_inner(element));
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
        Element::into_inner(self.0.take_oldest()?).map(Entry::from)
    }

    #[inline]
    fn is_empty(&self) -> bool {
        Source::is_empty(&self.0)
    }

    fn len(&self) -> usize {
        Source::len(&self.0)
    }
}
