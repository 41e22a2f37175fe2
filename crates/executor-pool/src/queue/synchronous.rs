//! The queue that holds nothing.

use super::{BlockingQueue, OfferError, Signals, TakeError};
use executor_core::runtime::Wait;
use executor_core::sync::Ordering::{Acquire, Release};
use executor_core::sync::{Arc, AtomicBool, Backoff, Mutex, MutexGuard};
use executor_core::{ConfigError, WaitError, interrupt};
use std::collections::VecDeque;
use std::task::Waker;
use std::time::Duration;
use std::{fmt, mem};

/// A meeting place: an item passes only from a producer's hand into a consumer's.
///
/// `offer` succeeds only if a consumer is waiting, and `poll` only if a producer is. In a pool,
/// a task therefore goes to an idle worker, or else the pool grows.
///
/// ```
/// use executor_pool::queue::{BlockingQueue, SynchronousQueue};
///
/// let queue = SynchronousQueue::new();
/// assert!(queue.offer("nobody is there").is_err());
/// std::thread::scope(|scope| {
///     scope.spawn(|| queue.put("hello").unwrap());
///     assert_eq!(queue.take(), Ok("hello"));
/// });
/// ```
pub struct SynchronousQueue<T> {
    lobby: Mutex<Lobby<T>>,
    /// Only a pool's blocked submitters wait here. For them, a waiting consumer is room.
    signals: Signals,
}

/// At least one of the two lines is empty.
struct Lobby<T> {
    /// The newest is served first, so that a pool's surplus workers can expire.
    consumers: VecDeque<Arc<Hand<T>>>,
    /// The oldest is served first.
    producers: VecDeque<Arc<Hand<T>>>,
    accepted: u64,
    is_closed: bool,
}

/// A waiting thread. Whoever takes it out of its line may fill or empty it, then must release it.
struct Hand<T> {
    item: Mutex<Option<T>>,
    is_released: AtomicBool,
    owner: Waker,
}

type Line<T> = fn(&mut Lobby<T>) -> &mut VecDeque<Arc<Hand<T>>>;

impl<T> Hand<T> {
    fn exchange(&self, item: Option<T>) -> Option<T> {
        mem::replace(&mut self.item.lock(), item)
    }

    fn release(&self) {
        self.is_released.store(true, Release);
        self.owner.wake_by_ref();
    }

    fn await_release(&self, wait: &mut Wait<'_>) -> Result<(), WaitError> {
        let is_released = || self.is_released.load(Acquire);
        wait.check()?;
        let mut backoff = Backoff::new();
        while !is_released() && backoff.snooze() {}
        wait.until(is_released)
    }
}

impl<T> SynchronousQueue<T> {
    /// Nobody is waiting yet.
    pub fn new() -> Self {
        Self {
            lobby: Mutex::new(Lobby {
                consumers: VecDeque::new(),
                producers: VecDeque::new(),
                accepted: 0,
                is_closed: false,
            }),
            signals: Signals::new(),
        }
    }

    /// Swaps `item` for what `partner`, which has just left its line, is holding.
    fn meet(mut lobby: MutexGuard<'_, Lobby<T>>, partner: &Hand<T>, item: Option<T>) -> Option<T> {
        lobby.accepted += 1;
        let received = partner.exchange(item);
        drop(lobby);
        partner.release();
        received
    }

    /// Waits in `line` holding `item`. Returns what it holds afterwards, and whether it gave up.
    fn queue_up(
        &self,
        mut lobby: MutexGuard<'_, Lobby<T>>,
        line: Line<T>,
        item: Option<T>,
        wait: &mut Wait<'_>,
    ) -> (Option<T>, Result<(), WaitError>) {
        let is_consumer = item.is_none();
        let hand = Arc::new(Hand {
            item: Mutex::new(item),
            is_released: AtomicBool::new(false),
            owner: wait.waker(),
        });
        line(&mut lobby).push_back(Arc::clone(&hand));
        drop(lobby);
        if is_consumer {
            self.signals.room.notify(|| true);
        }
        let waited = hand.await_release(wait);
        if waited.is_err() {
            // A partner may still have come first. What the hand holds after this is the truth.
            line(&mut self.lobby.lock()).retain(|other| !Arc::ptr_eq(other, &hand));
        }
        (hand.exchange(None), waited)
    }

    fn give(&self, item: T, wait: Option<&mut Wait<'_>>) -> Result<(), OfferError<T>> {
        let mut lobby = self.lobby.lock();
        if lobby.is_closed {
            return Err(OfferError::Closed(item));
        }
        if let Some(consumer) = lobby.consumers.pop_back() {
            Self::meet(lobby, &consumer, Some(item));
            return Ok(());
        }
        let Some(wait) = wait else {
            return Err(OfferError::Full(item));
        };
        match self.queue_up(lobby, |lobby| &mut lobby.producers, Some(item), wait) {
            (None, _) => Ok(()),
            (Some(item), Ok(())) => Err(OfferError::Closed(item)),
            (Some(item), Err(error)) => Err(OfferError::after(error, item)),
        }
    }
}

impl<T: Send> BlockingQueue<T> for SynchronousQueue<T> {
    fn offer(&self, item: T) -> Result<(), OfferError<T>> {
        self.give(item, None)
    }

    fn offer_timeout(&self, item: T, timeout: Duration) -> Result<(), OfferError<T>> {
        if interrupt::is_requested() {
            return Err(OfferError::Interrupted(item));
        }
        self.give(item, Some(&mut Wait::interruptible(timeout)))
    }

    fn poll(&self) -> Option<T> {
        let mut lobby = self.lobby.lock();
        let producer = lobby.producers.pop_front()?;
        Self::meet(lobby, &producer, None)
    }

    fn poll_timeout(&self, timeout: Duration) -> Result<T, TakeError> {
        interrupt::check().map_err(|_| TakeError::Interrupted)?;
        self.take_within(&mut Wait::interruptible(timeout))
    }

    fn take_within(&self, wait: &mut Wait<'_>) -> Result<T, TakeError> {
        let mut lobby = self.lobby.lock();
        let (item, waited) = match lobby.producers.pop_front() {
            Some(producer) => (Self::meet(lobby, &producer, None), Ok(())),
            None if lobby.is_closed => return Err(TakeError::Closed),
            None => self.queue_up(lobby, |lobby| &mut lobby.consumers, None, wait),
        };
        item.ok_or_else(|| waited.map_or_else(TakeError::from, |()| TakeError::Closed))
    }

    fn remove_if(&self, _: &mut dyn FnMut(&T) -> bool) -> Vec<T> {
        Vec::new()
    }

    fn len(&self) -> usize {
        0
    }

    fn is_full(&self) -> bool {
        self.lobby.lock().consumers.is_empty()
    }

    fn accepted(&self) -> u64 {
        self.lobby.lock().accepted
    }

    fn capacity(&self) -> usize {
        0
    }

    fn set_capacity(&self, capacity: usize) -> Result<(), ConfigError> {
        match capacity {
            0 => Ok(()),
            _ => Err(ConfigError::new(format!(
                "a SynchronousQueue holds nothing, so its capacity cannot be {capacity}"
            ))),
        }
    }

    fn close(&self) {
        let mut lobby = self.lobby.lock();
        lobby.is_closed = true;
        let lines = [
            mem::take(&mut lobby.consumers),
            mem::take(&mut lobby.producers),
        ];
        drop(lobby);
        lines.iter().flatten().for_each(|hand| hand.release());
        self.signals.closed();
    }

    fn is_closed(&self) -> bool {
        self.lobby.lock().is_closed
    }

    fn signals(&self) -> &Signals {
        &self.signals
    }
}

impl<T> Default for SynchronousQueue<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Send> fmt::Debug for SynchronousQueue<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::forward::describe("SynchronousQueue", self, f)
    }
}
