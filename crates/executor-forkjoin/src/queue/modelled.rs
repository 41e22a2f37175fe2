//! The deques under a model checker, which cannot see into `crossbeam-deque`.
//!
//! The models trust the real deques to give each item to one taker, in order, and to order the
//! taker after the pusher. This one promises no more. Loom sees only its length, which is
//! written with `Release` and read with `Acquire`, so a missing fence of ours is not hidden as it
//! would be behind a modelled mutex. It also stands in for the submission queue's `TwoLockQueue`,
//! which has a model of its own for the same promises.

use super::entry::Source;
use executor_core::sync::Ordering::{Acquire, Release};
use executor_core::sync::{Arc, AtomicU64};
use std::collections::VecDeque;

pub(crate) type Deque<T> = Modelled<T>;
pub(crate) type Injector<T> = Modelled<T>;
pub(crate) type Stealer<T> = Modelled<T>;

/// Loom switches threads only before an operation, so the items change in one step with the length.
pub(crate) struct Modelled<T>(Arc<(AtomicU64, std::sync::Mutex<VecDeque<T>>)>);

impl<T> Default for Modelled<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Modelled<T> {
    pub(crate) fn new_lifo() -> Self {
        Self::default()
    }

    pub(crate) fn stealer(&self) -> Self {
        Self(Arc::clone(&self.0))
    }

    pub(crate) fn push(&self, item: T) {
        let (length, items) = &*self.0;
        length.fetch_add(1, Release);
        items.lock().unwrap().push_back(item);
    }

    pub(crate) fn pop(&self) -> Option<T> {
        self.take(VecDeque::pop_back)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.0.load(Acquire) as usize
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn take(&self, from_end: fn(&mut VecDeque<T>) -> Option<T>) -> Option<T> {
        let (length, items) = &*self.0;
        let mut seen = length.load(Acquire);
        while let Err(now) = length.compare_exchange(seen, seen.checked_sub(1)?, Acquire, Acquire) {
            seen = now;
        }
        from_end(&mut items.lock().unwrap())
    }
}

impl<T> Source<T> for Modelled<T> {
    fn take_oldest(&self) -> Option<T> {
        self.take(VecDeque::pop_front)
    }

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn len(&self) -> usize {
        Modelled::len(self)
    }
}
