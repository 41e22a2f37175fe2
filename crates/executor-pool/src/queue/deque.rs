//! The double-ended queue.

use super::blocking::{put_with, take_with};
use super::indexed::IndexedDeque;
use super::locked::{AfterUnlock, Locked, Store};
use super::{Lookup, OfferError, TakeError, UNBOUNDED};
use std::time::Duration;

/// A queue with two ends, and an optional bound.
///
/// As a [`BlockingQueue`](super::BlockingQueue) it adds at the back and takes from the front. The
/// methods here do the opposite. Like Java's it has one lock; unlike it, no node per item.
///
/// ```
/// use executor_pool::queue::{BlockingQueue, LinkedBlockingDeque};
///
/// let deque = LinkedBlockingDeque::bounded(8);
/// deque.offer("routine").unwrap();
/// deque.offer_first("urgent").unwrap();
/// assert_eq!(deque.drain(), ["urgent", "routine"]);
/// ```
pub struct LinkedBlockingDeque<T>(Locked<IndexedDeque<T>>);

impl<T> LinkedBlockingDeque<T> {
    /// A deque that holds at most `capacity` items.
    pub fn bounded(capacity: usize) -> Self {
        Self(Locked::new(IndexedDeque::default(), capacity))
    }

    /// A deque that grows for as long as there is memory.
    pub fn unbounded() -> Self {
        Self::bounded(UNBOUNDED)
    }
}

impl<T: Send> LinkedBlockingDeque<T> {
    /// Adds `item` at the front if there is room now.
    #[doc(alias = "offerFirst")]
    pub fn offer_first(&self, item: T) -> Result<(), OfferError<T>> {
        self.0
            .edit(|state| state.offer(item, IndexedDeque::push_front))
    }

    /// Adds `item` at the front, waiting at most `timeout` for room.
    pub fn offer_first_timeout(&self, item: T, timeout: Duration) -> Result<(), OfferError<T>> {
        put_with(self, item, timeout, |item| self.offer_first(item))
    }

    /// Adds `item` at the front, waiting for room.
    #[doc(alias = "putFirst")]
    pub fn put_first(&self, item: T) -> Result<(), OfferError<T>> {
        self.offer_first_timeout(item, Duration::MAX)
    }

    /// Removes the item at the back if there is one now.
    #[doc(alias = "pollLast")]
    pub fn poll_last(&self) -> Option<T> {
        self.0.edit(|state| state.store.pop_back())
    }

    /// Removes the item at the back, waiting at most `timeout` for one.
    pub fn poll_last_timeout(&self, timeout: Duration) -> Result<T, TakeError> {
        take_with(self, timeout, || self.poll_last())
    }

    /// Removes the item at the back, waiting for one.
    #[doc(alias = "takeLast")]
    pub fn take_last(&self) -> Result<T, TakeError> {
        self.poll_last_timeout(Duration::MAX)
    }
}

crate::forward_queue!(impl[T: Send] BlockingQueue<T> for LinkedBlockingDeque<T>);

impl<T: Send> Store for IndexedDeque<T> {
    type Item = T;

    fn count(&self) -> usize {
        self.len()
    }

    fn push(&mut self, item: T) {
        self.push_back(item);
    }

    fn pop(&mut self) -> Option<T> {
        self.pop_front()
    }

    fn remove_if(&mut self, matches: &mut dyn FnMut(&T) -> bool) -> Vec<T> {
        let verdicts = self.iter().map(matches).collect();
        self.extract(verdicts)
    }

    fn remove_by_lookup(&mut self, lookup: Lookup<'_, T>) -> Option<T> {
        IndexedDeque::remove_by_lookup(self, &lookup)
    }

    fn contains_by_lookup(&mut self, lookup: Lookup<'_, T>) -> bool {
        IndexedDeque::contains_by_lookup(self, &lookup)
    }

    fn after_change(&mut self, _: bool) -> AfterUnlock {
        self.shrink_if_sparse();
        AfterUnlock::default()
    }
}
