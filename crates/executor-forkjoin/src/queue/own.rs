//! The owner's end of a worker's deque of tasks.

use super::{Deque, Entry, Line, Stealer};
use executor_core::runtime::Link;
use std::cell::RefCell;
use std::collections::VecDeque;

/// How many stale addresses `OwnTasks::newest` may hold.
const SLACK: usize = 64;

pub(crate) struct OwnTasks {
    deque: Deque<Entry>,
    /// The address of each task's cell, or 0, newest last. A deque has no `peek`, and popping a
    /// task to look at it would hide it from its own joiner. Thieves leave stale ones at the front.
    newest: RefCell<VecDeque<usize>>,
}

impl OwnTasks {
    /// Returns the thieves' end too.
    pub(crate) fn new() -> (Self, Line<Stealer<Entry>>) {
        let deque = Deque::new_lifo();
        let line = Line::new(deque.stealer());
        let newest = RefCell::default();
        (Self { deque, newest }, line)
    }

    #[inline]
    pub(crate) fn push(&self, entry: Entry) {
        let mut newest = self.newest.borrow_mut();
        if newest.len() == newest.capacity() {
            let stale = newest.len().saturating_sub(self.deque.len());
            newest.drain(..stale);
            newest.reserve(SLACK);
        }
        newest.push_back(entry.task.link().map_or(0, |link| link.as_ptr().addr()));
        self.deque.push(entry);
    }

    /// The newest task of `line`, which is the other end of this deque.
    #[inline]
    pub(crate) fn take_newest(&self, line: &Line<Stealer<Entry>>) -> Option<Entry> {
        self.pop().or_else(|| line.unshelve(VecDeque::pop_back))
    }

    #[inline]
    pub(crate) fn take_if_newest(&self, wanted: &Link) -> Option<Entry> {
        let is_newest = self.newest.borrow().back() == Some(&wanted.as_ptr().addr());
        is_newest.then(|| self.pop())?
    }

    #[inline]
    fn pop(&self) -> Option<Entry> {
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
