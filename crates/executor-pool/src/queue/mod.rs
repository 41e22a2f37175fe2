//! Queues whose producers wait for room and whose consumers wait for items.
//!
//! Give one to [`Builder::queue`](crate::Builder::queue), or use it alone through
//! [`BlockingQueue`].
//!
//! | Queue | Order | Bound |
//! |---|---|---|
//! | [`ArrayBlockingQueue`] | first in, first out | always |
//! | [`LinkedBlockingQueue`] | first in, first out | optional |
//! | [`LinkedBlockingDeque`] | either end | optional |
//! | [`SynchronousQueue`] | producer to consumer | holds nothing |
//! | [`PriorityBlockingQueue`] | by a comparator, then by age | optional |
//! | [`DelayQueue`] | by due time, then by age | optional |
//!
//! A bound allocates nothing in advance, and memory is given back after a burst.
//!
//! ```
//! use executor_pool::queue::{ArrayBlockingQueue, BlockingQueue};
//!
//! let queue = ArrayBlockingQueue::new(2);
//! let sum = std::thread::scope(|scope| {
//!     scope.spawn(|| {
//!         (1..=100).for_each(|n| queue.put(n).unwrap());
//!         queue.close();
//!     });
//!     std::iter::from_fn(|| queue.take().ok()).sum::<u32>()
//! });
//! assert_eq!(sum, 5050);
//! ```

mod blocking;
pub(crate) mod deferred_panics;
mod delay;
mod deque;
mod error;
mod fifo;
mod forward;
pub(crate) mod idle_worker;
#[doc(hidden)]
pub mod indexed;
#[doc(hidden)]
pub mod leader;
#[doc(hidden)]
pub mod locked;
#[cfg(doctest)]
mod misuse;
mod priority;
mod ring;
mod signals;
mod synchronous;

pub use blocking::BlockingQueue;
#[doc(hidden)]
pub use blocking::Counts;
pub(crate) use blocking::{await_item, wait_for_room};
pub use delay::{DelayQueue, Delayed};
pub use deque::LinkedBlockingDeque;
pub use error::{OfferError, TakeError};
pub use fifo::{ArrayBlockingQueue, LinkedBlockingQueue};
#[doc(hidden)]
pub use indexed::Lookup;
pub use priority::{PriorityBlockingQueue, by_priority};
pub(crate) use signals::QueueKind;
pub use signals::Signals;
pub use synchronous::SynchronousQueue;

/// The capacity of a queue without a bound.
pub(crate) const UNBOUNDED: usize = usize::MAX;
