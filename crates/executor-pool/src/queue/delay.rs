//! The queue whose items come out only when they are due.

use super::leader::{Takers, Timetable, take_when_due};
use super::locked::{Locked, Store, split_by};
use super::{BlockingQueue, OfferError, TakeError, UNBOUNDED};
use executor_core::runtime::{Moment, Wait};
use executor_core::{Clock, interrupt};
use std::collections::BTreeMap;
use std::time::Duration;
use std::{fmt, mem};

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
    agenda: Locked<Agenda<T>>,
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
        let agenda = Agenda {
            items: BTreeMap::new(),
            next_age: 0,
            takers: Takers::default(),
            clock: clock.clone(),
        };
        Self {
            agenda: Locked::new(agenda, capacity),
            clock,
        }
    }
}

impl<T: Delayed + Send> BlockingQueue<T> for DelayQueue<T> {
    fn offer(&self, item: T) -> Result<(), OfferError<T>> {
        // `delay` is user code, so it runs before the lock is taken.
        let delay = item.delay();
        (self.agenda).edit(|state| state.offer(item, |agenda, item| agenda.insert(item, delay)))
    }

    fn poll_timeout(&self, timeout: Duration) -> Result<T, TakeError> {
        interrupt::check().map_err(|_| TakeError::Interrupted)?;
        self.take_within(&mut Wait::interruptible_on(&self.clock, timeout))
    }

    fn take_within(&self, wait: &mut Wait<'_>) -> Result<T, TakeError> {
        take_when_due(&self.agenda, wait)
    }

    crate::forward_queue!(@storage T, agenda);
}

impl<T: Delayed + Send> fmt::Debug for DelayQueue<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::forward::describe("DelayQueue", self, f)
    }
}

struct Agenda<T> {
    /// By deadline, then by age.
    items: BTreeMap<(Moment, u64), T>,
    next_age: u64,
    takers: Takers,
    clock: Clock,
}

impl<T> Agenda<T> {
    fn insert(&mut self, item: T, delay: Duration) {
        let due = self.clock.moment().after(delay);
        self.items.insert((due, self.next_age), item);
        self.next_age += 1;
    }
}

impl<T: Send> Store for Agenda<T> {
    type Item = T;

    fn count(&self) -> usize {
        self.items.len()
    }

    fn push(&mut self, item: T) {
        self.insert(item, Duration::ZERO);
    }

    fn pop(&mut self) -> Option<T> {
        let first = self.items.first_entry()?;
        (first.key().0 <= self.clock.moment()).then(|| first.remove())
    }

    fn remove_if(&mut self, matches: &mut dyn FnMut(&T) -> bool) -> Vec<T> {
        let verdicts = self.items.values().map(matches).collect();
        let removed;
        (removed, self.items) = split_by(mem::take(&mut self.items), verdicts);
        removed.into_iter().map(|(_, item)| item).collect()
    }

    fn take_out_of_turn(&mut self, matches: &dyn Fn(&T) -> bool) -> Option<T> {
        let mut due = self.items.range(..=(self.clock.moment(), u64::MAX));
        let (&key, _) = due.find(|(_, item)| matches(item))?;
        self.items.remove(&key)
    }

    fn after_change(&mut self, is_closed: bool) -> impl FnOnce() + use<T> {
        self.takers.summon(self.next_due(), is_closed)
    }
}

impl<T: Send> Timetable for Agenda<T> {
    fn next_due(&self) -> Option<Moment> {
        self.items.first_key_value().map(|(&(due, _), _)| due)
    }

    fn takers(&mut self) -> &mut Takers {
        &mut self.takers
    }
}
