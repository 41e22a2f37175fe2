//! The queue whose items come out only when they are due.

use super::idle_worker::with_wait;
use super::indexed::IndexedMap;
use super::leader::{Consumers, DelayStore, take_when_due};
use super::locked::{AfterUnlock, Locked, Store};
use super::{BlockingQueue, Lookup, OfferError, QueueKind, TakeError, UNBOUNDED};
use executor_core::Clock;
use executor_core::runtime::Moment;
use std::fmt;
use std::time::Duration;

/// An item of a [`DelayQueue`], which has an example.
pub trait Delayed {
    /// How long from now until the item may be taken; `Duration::MAX` for never. The queue asks
    /// when the item is offered.
    #[doc(alias = "getDelay")]
    fn delay(&self) -> Duration;
}

/// A queue whose items can be taken once they are due: the earliest first, the oldest among equals.
///
/// `len`, `remove_if` and `drain` cover all items, due or not. After `close`, the items inside
/// still come out at their time.
///
/// ```
/// use executor_pool::ManualClock;
/// use executor_pool::queue::{BlockingQueue, DelayQueue, Delayed};
/// use std::time::Duration;
///
/// struct Retry(u64);
///
/// impl Delayed for Retry {
///     fn delay(&self) -> Duration {
///         Duration::from_secs(1 << self.0)
///     }
/// }
///
/// let clock = ManualClock::new();
/// let queue = DelayQueue::with_clock(100, clock.clone());
/// queue.offer(Retry(3)).unwrap();
/// assert!(queue.poll().is_none());
/// clock.advance(Duration::from_secs(8));
/// assert!(queue.poll().is_some());
/// ```
pub struct DelayQueue<T> {
    store: Locked<ByDeadline<T>>,
    clock: Clock,
}

impl<T> DelayQueue<T> {
    /// A queue that holds at most `capacity` items.
    pub fn bounded(capacity: usize) -> Self {
        Self::with_clock(capacity, Clock::system())
    }

    /// A queue that grows for as long as there is memory.
    pub fn unbounded() -> Self {
        Self::bounded(UNBOUNDED)
    }

    /// Like [`bounded`](Self::bounded). Delays and the timeout of `poll_timeout` follow `clock`.
    pub fn with_clock(capacity: usize, clock: impl Into<Clock>) -> Self {
        let clock = clock.into();
        let store = ByDeadline {
            items: IndexedMap::default(),
            next_age: 0,
            consumers: Consumers::default(),
            clock: clock.clone(),
        };
        Self {
            store: Locked::of(QueueKind::Delayed, store, capacity),
            clock,
        }
    }
}

impl<T: Delayed + Send> BlockingQueue<T> for DelayQueue<T> {
    fn offer(&self, item: T) -> Result<(), OfferError<T>> {
        // `delay` is user code, so it runs before the lock is taken.
        let delay = item.delay();
        (self.store).edit(|state| state.offer(item, |store, item| store.insert(item, delay)))
    }

    fn poll_timeout(&self, timeout: Duration) -> Result<T, TakeError> {
        with_wait(self.signals(), Some(&self.clock), timeout, |wait| {
            take_when_due(&self.store, wait)
        })
    }

    crate::forward_queue!(@storage T, store);
}

impl<T: Delayed + Send> fmt::Debug for DelayQueue<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::forward::describe("DelayQueue", self, f)
    }
}

struct ByDeadline<T> {
    /// By deadline, then by age.
    items: IndexedMap<(Moment, u64), T>,
    next_age: u64,
    consumers: Consumers,
    clock: Clock,
}

impl<T> ByDeadline<T> {
    fn insert(&mut self, item: T, delay: Duration) {
        let due = self.clock.moment().after(delay);
        self.items.insert((due, self.next_age), item);
        self.next_age += 1;
    }
}

impl<T: Send> Store for ByDeadline<T> {
    type Item = T;

    fn count(&self) -> usize {
        self.items.items().len()
    }

    fn push(&mut self, item: T) {
        self.insert(item, Duration::ZERO);
    }

    fn pop(&mut self) -> Option<T> {
        let is_due = self.next_due()? <= self.clock.moment();
        is_due.then(|| self.items.pop_first())?
    }

    fn remove_if(&mut self, matches: &mut dyn FnMut(&T) -> bool) -> Vec<T> {
        let verdicts: Vec<_> = self.items.items().values().map(matches).collect();
        self.items.extract(verdicts)
    }

    fn remove_by_lookup(&mut self, lookup: Lookup<'_, T>) -> Option<T> {
        let place @ (due, _) = self.items.find(&lookup)?;
        (due <= self.clock.moment()).then(|| self.items.remove(place))?
    }

    fn contains_by_lookup(&mut self, lookup: Lookup<'_, T>) -> bool {
        self.items.find(&lookup).is_some()
    }

    fn after_change(&mut self, is_closed: bool) -> AfterUnlock {
        self.consumers.signal(self.next_due(), is_closed)
    }
}

impl<T: Send> DelayStore for ByDeadline<T> {
    fn next_due(&self) -> Option<Moment> {
        self.items.items().keys().next().map(|&(due, _)| due)
    }

    fn consumers(&mut self) -> &mut Consumers {
        &mut self.consumers
    }
}
