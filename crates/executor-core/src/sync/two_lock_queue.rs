//! An unbounded first-in, first-out queue with a lock for each end.
//!
//! Producers fill one buffer while consumers empty another, and a consumer that has run out swaps
//! the two. So the ends meet once for each batch, and not for each item.

use super::Ordering::{Acquire, Relaxed, Release};
use super::{AtomicUsize, BackOffMutex, CachePadded};
use std::collections::VecDeque;
use std::mem::{self, MaybeUninit};

/// An empty buffer with room for more items than this is freed.
const KEPT: usize = 2048;
/// How many slots a producer in a stream makes ready at once.
const BATCH: usize = 32;

/// A queue for any number of producers and consumers. Its length can be read without a lock.
#[derive(Debug)]
pub struct TwoLockQueue<T> {
    tail: CachePadded<End<Vec<T>>>,
    /// A consumer locks this before the tail.
    head: CachePadded<End<VecDeque<T>>>,
    /// How many items have reached the head's buffer. It is written under both locks.
    moved: CachePadded<AtomicUsize>,
}

#[derive(Debug, Default)]
struct End<Buffer> {
    items: BackOffMutex<Buffer>,
    /// How many items have entered or left the queue here. It is written under the lock, and wraps.
    passed: AtomicUsize,
}

impl<Buffer> End<Buffer> {
    #[inline]
    fn count_one(&self) {
        (self.passed).store(self.passed.load(Relaxed).wrapping_add(1), Release);
    }
}

impl<T> Default for TwoLockQueue<T> {
    fn default() -> Self {
        Self {
            tail: CachePadded::default(),
            head: CachePadded::default(),
            moved: CachePadded::default(),
        }
    }
}

impl<T> TwoLockQueue<T> {
    /// Adds an item behind all others.
    #[inline]
    pub fn push(&self, item: T) {
        let mut items = self.tail.items.lock();
        items.push(item);
        self.tail.count_one();
        if items.len() % BATCH == 2 {
            // A consumer read these slots last. Written together, their cache misses overlap.
            let spare = items.spare_capacity_mut().iter_mut().take(BATCH);
            spare.for_each(|slot| *slot = MaybeUninit::zeroed());
        }
    }

    /// Takes the oldest item. `None` means that the queue was empty at some moment.
    #[inline]
    pub fn pop(&self) -> Option<T> {
        if self.is_empty() {
            return None;
        }
        let mut items = self.head.items.lock();
        if items.len() <= 1 {
            return self.pop_last_or_refill(&mut items);
        }
        self.head.count_one();
        items.pop_front()
    }

    #[inline(never)]
    fn pop_last_or_refill(&self, items: &mut VecDeque<T>) -> Option<T> {
        if items.is_empty() {
            let mut newer = self.tail.items.lock();
            *items = mem::replace(&mut *newer, mem::take(items).into()).into();
            self.moved.store(self.tail.passed.load(Relaxed), Release);
        }
        let item = items.pop_front()?;
        self.head.count_one();
        if items.is_empty() && items.capacity() > KEPT {
            *items = VecDeque::new();
        }
        Some(item)
    }

    /// Whether it was empty at some moment. While the head has items, this keeps off the tail.
    #[inline]
    pub fn is_empty(&self) -> bool {
        let taken = self.head.passed.load(Acquire);
        taken == self.moved.load(Acquire) && taken == self.tail.passed.load(Acquire)
    }

    /// How many items there are. It may also count those that are taken meanwhile.
    pub fn len(&self) -> usize {
        let taken = self.head.passed.load(Acquire);
        self.tail.passed.load(Acquire).wrapping_sub(taken)
    }
}

#[cfg(all(test, not(any(executor_loom, executor_shuttle, executor_levels))))]
mod tests {
    use super::*;

    #[test]
    fn items_keep_their_order_across_batches_and_a_burst_is_given_back() {
        let (queue, mut next) = (TwoLockQueue::default(), 0..);
        let mut taken = Vec::new();
        for (pushes, pops) in [(3, 2), (1, 1), (3 * KEPT, KEPT), (2, 2 * KEPT + 3)] {
            next.by_ref().take(pushes).for_each(|it| queue.push(it));
            assert_eq!(queue.len(), next.start - taken.len());
            taken.extend((0..pops).map(|_| queue.pop().unwrap()));
        }
        assert_eq!(taken, Vec::from_iter(0..next.start));
        assert!(queue.is_empty() && queue.pop().is_none());
        assert!(queue.head.items.lock().capacity() <= KEPT);
        assert!(queue.tail.items.lock().capacity() <= KEPT);
    }
}
