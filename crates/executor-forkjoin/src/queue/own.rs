//! The owner's end of a worker's deque of tasks.

use super::{Deque, Entry, Kind, Line, Source, Stealer};
use executor_core::Task;
use executor_core::runtime::{RawTask, RunRef};
use executor_core::sync::Recycled;
use std::cell::RefCell;
use std::collections::VecDeque;

/// How many stale addresses `OwnTasks::newest` may hold.
const SLACK: usize = 64;

/// An [`Entry`] that fits in two registers. Copying whole ones would be half the cost of a fork.
pub(crate) enum Slim {
    Fork(RunRef),
    Other(Recycled<Entry>),
}

/// The other end of the deque.
pub(crate) struct ThievesEnd(Stealer<Slim>);

pub(crate) struct OwnTasks {
    deque: Deque<Slim>,
    /// The address of each task's cell, or 0, newest last. A deque has no `peek`, and popping a
    /// task to look at it would hide it from its own joiner. Thieves leave stale ones at the front.
    newest: RefCell<VecDeque<usize>>,
}

impl OwnTasks {
    /// Returns the thieves' end too.
    pub(crate) fn new() -> (Self, Line<ThievesEnd>) {
        let deque = Deque::new_lifo();
        let line = Line::new(ThievesEnd(deque.stealer()));
        let newest = RefCell::default();
        (Self { deque, newest }, line)
    }

    #[inline]
    pub(crate) fn push(&self, entry: Slim) {
        let mut newest = self.newest.borrow_mut();
        if newest.len() == newest.capacity() {
            let stale = newest.len().saturating_sub(self.deque.len());
            newest.drain(..stale);
            newest.reserve(SLACK);
        }
        newest.push_back(entry.raw().map_or(0, |raw| raw.as_ptr().addr()));
        self.deque.push(entry);
    }

    /// The newest task of `line`, which is the other end of this deque.
    #[inline]
    pub(crate) fn take_newest(&self, line: &Line<ThievesEnd>) -> Option<Entry> {
        self.pop()
            .map(Entry::from)
            .or_else(|| line.unshelve(VecDeque::pop_back))
    }

    #[inline]
    pub(crate) fn take_if_newest(&self, wanted: &RawTask) -> Option<Slim> {
        let is_newest = self.newest.borrow().back() == Some(&wanted.as_ptr().addr());
        is_newest.then(|| self.pop())?
    }

    #[inline]
    fn pop(&self) -> Option<Slim> {
        let mut newest = self.newest.borrow_mut();
        newest.pop_back()?;
        let entry = self.deque.pop();
        if entry.is_none() {
            newest.clear();
            newest.shrink_to(SLACK);
        }
        entry
    }
}

impl Slim {
    #[inline]
    fn raw(&self) -> Option<&RawTask> {
        match self {
            Self::Fork(run_ref) => Some(run_ref.raw()),
            Self::Other(entry) => entry.task.raw(),
        }
    }
}

impl From<Slim> for Entry {
    #[inline]
    fn from(slim: Slim) -> Self {
        match slim {
            Slim::Fork(run_ref) => Self {
                task: Task::from_runnable(run_ref),
                kind: Kind::Awaited,
            },
            Slim::Other(entry) => entry.into_inner(),
        }
    }
}

impl Source<Entry> for ThievesEnd {
    #[inline]
    fn take_oldest(&self) -> Option<Entry> {
        self.0.take_oldest().map(Entry::from)
    }

    #[inline]
    fn is_empty(&self) -> bool {
        Source::is_empty(&self.0)
    }

    fn len(&self) -> usize {
        Source::len(&self.0)
    }
}
