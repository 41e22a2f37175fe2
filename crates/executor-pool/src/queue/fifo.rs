//! The two first-in, first-out queues. Both are a [`Ring`].

use super::UNBOUNDED;
use super::ring::Ring;

/// A bounded first-in, first-out queue: a pool's default, and the fastest.
///
/// Producers and consumers have a lock each, and meet only in the slot that they pass an item in.
///
/// ```
/// use executor_pool::queue::{ArrayBlockingQueue, BlockingQueue};
///
/// let queue = ArrayBlockingQueue::new(1);
/// assert!(queue.offer("first").is_ok());
/// assert!(queue.offer("second").is_err());
/// assert_eq!(queue.poll(), Some("first"));
/// ```
pub struct ArrayBlockingQueue<T>(Ring<T>);

impl<T> ArrayBlockingQueue<T> {
    /// A queue that holds at most `capacity` items. With 0 it is always full, and no pool takes it.
    pub fn new(capacity: usize) -> Self {
        Self(Ring::new(capacity))
    }
}

crate::forward_queue!(impl[T: Send] BlockingQueue<T> for ArrayBlockingQueue<T>);

/// A first-in, first-out queue whose bound is optional.
///
/// Java links a node per item to get memory that follows the length, and a lock for each end.
/// The ring inside [`ArrayBlockingQueue`] has both without an allocation per item, so this is the
/// same ring.
///
/// ```
/// use executor_pool::queue::{BlockingQueue, LinkedBlockingQueue};
///
/// let queue = LinkedBlockingQueue::unbounded();
/// (0..10_000).for_each(|n| queue.offer(n).unwrap());
/// assert_eq!(queue.poll(), Some(0));
/// ```
pub struct LinkedBlockingQueue<T>(Ring<T>);

impl<T> LinkedBlockingQueue<T> {
    /// A queue that holds at most `capacity` items.
    pub fn bounded(capacity: usize) -> Self {
        Self(Ring::new(capacity))
    }

    /// A queue that grows for as long as there is memory.
    pub fn unbounded() -> Self {
        Self::bounded(UNBOUNDED)
    }
}

crate::forward_queue!(impl[T: Send] BlockingQueue<T> for LinkedBlockingQueue<T>);
