//! The list in which waiters queue.

use std::collections::BTreeMap;

/// Waiters in order of arrival. Any of them can leave in logarithmic time.
///
/// It has no lock of its own, so that it can share one with the state that is waited for.
#[derive(Debug)]
pub struct WaitList<W> {
    next_key: u64,
    waiters: BTreeMap<WaitKey, W>,
}

/// Identifies an entry of a [`WaitList`]. A list never uses a key twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct WaitKey(u64);

impl<W> WaitList<W> {
    /// Adds a waiter, as the newest.
    pub fn push(&mut self, waiter: W) -> WaitKey {
        let key = WaitKey(self.next_key);
        self.next_key += 1;
        self.waiters.insert(key, waiter);
        key
    }

    /// Removes a waiter, unless that has been done.
    pub fn remove(&mut self, key: WaitKey) -> Option<W> {
        self.waiters.remove(&key)
    }

    /// Removes the waiter that came first.
    pub fn pop_oldest(&mut self) -> Option<W> {
        self.waiters.pop_first().map(|(_, waiter)| waiter)
    }

    /// Removes the waiter that came last.
    pub fn pop_newest(&mut self) -> Option<W> {
        self.waiters.pop_last().map(|(_, waiter)| waiter)
    }

    /// Removes all waiters. They come oldest first, and can be woken after a lock is released.
    pub fn take_all(&mut self) -> impl Iterator<Item = W> + use<W> {
        std::mem::take(&mut self.waiters).into_values()
    }

    /// The waiters and their keys, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (WaitKey, &W)> {
        self.waiters.iter().map(|(&key, waiter)| (key, waiter))
    }

    /// The number of waiters.
    pub fn len(&self) -> usize {
        self.waiters.len()
    }

    /// Whether there is no waiter.
    pub fn is_empty(&self) -> bool {
        self.waiters.is_empty()
    }
}

impl<W> Default for WaitList<W> {
    fn default() -> Self {
        Self {
            next_key: 0,
            waiters: BTreeMap::new(),
        }
    }
}
