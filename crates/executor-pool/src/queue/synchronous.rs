//! The queue that holds nothing.

use super::idle_worker::with_wait;
use super::{BlockingQueue, OfferError, QueueKind, Signals, TakeError};
use executor_core::runtime::Wait;
use executor_core::sync::Ordering::{Acquire, Release};
use executor_core::sync::{Arc, AtomicBool, Mutex, MutexGuard, SpinWait};
use executor_core::{ConfigError, WaitError, interrupt};
use std::collections::VecDeque;
use std::task::Waker;
use std::time::Duration;
use std::{fmt, mem};

/// A queue that holds nothing: each item passes straight from a producer to a consumer.
///
/// `offer` succeeds only if a consumer is waiting, and `poll` only if a producer is. In a pool,
/// a task therefore goes to an idle worker, or else the pool grows. `drain` and `remove_if` find
/// nothing. Java's `drainTo` takes from the waiting producers: here, call `poll` in a loop.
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
    state: Mutex<State<T>>,
    /// Only a pool's blocked submitters wait here. For them, a waiting consumer is room.
    signals: Signals,
}

/// The waiting threads. At least one of the two lists is empty.
///
/// They are not in core's waiter list, because a partner must be chosen and given its item in one
/// step: `offer` may succeed only if that very consumer can no longer time out.
struct State<T> {
    /// The newest is served first, so that a pool's surplus workers can expire.
    consumers: VecDeque<Arc<Node<T>>>,
    /// The oldest is served first.
    producers: VecDeque<Arc<Node<T>>>,
    accepted: u64,
    is_closed: bool,
}

/// A waiting thread. Whoever takes it out of its list may fill or empty it, then must release it.
struct Node<T> {
    item: Mutex<Option<T>>,
    is_released: AtomicBool,
    owner: Waker,
}

type List<T> = fn(&mut State<T>) -> &mut VecDeque<Arc<Node<T>>>;

impl<T> Node<T> {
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
        let mut spinner = SpinWait::new();
        while !is_released() && spinner.spin() {}
        wait.until(is_released)
    }
}

impl<T> SynchronousQueue<T> {
    /// Creates an open queue.
    pub fn new() -> Self {
        Self {
            state: Mutex::new(State {
                consumers: VecDeque::new(),
                producers: VecDeque::new(),
                accepted: 0,
                is_closed: false,
            }),
            signals: Signals::of(QueueKind::Synchronous),
        }
    }

    /// Swaps `item` for what `partner`, which has just left its list, is holding.
    fn transfer(
        mut state: MutexGuard<'_, State<T>>,
        partner: &Node<T>,
        item: Option<T>,
    ) -> Option<T> {
        state.accepted += 1;
        let received = partner.exchange(item);
        drop(state);
        partner.release();
        received
    }

    /// Waits in `list` holding `item`. Returns what it holds afterwards, and whether it gave up.
    fn await_partner(
        &self,
        mut state: MutexGuard<'_, State<T>>,
        list: List<T>,
        item: Option<T>,
        wait: &mut Wait<'_>,
    ) -> (Option<T>, Result<(), WaitError>) {
        let is_consumer = item.is_none();
        let node = Arc::new(Node {
            item: Mutex::new(item),
            is_released: AtomicBool::new(false),
            owner: wait.waker(),
        });
        list(&mut state).push_back(Arc::clone(&node));
        drop(state);
        if is_consumer {
            self.signals.room.notify(|| true);
        }
        let waited = node.await_release(wait);
        if waited.is_err() {
            // A partner may still have come first. What the node holds after this is the truth.
            list(&mut self.state.lock()).retain(|other| !Arc::ptr_eq(other, &node));
        }
        (node.exchange(None), waited)
    }

    fn give(&self, item: T, wait: Option<&mut Wait<'_>>) -> Result<(), OfferError<T>> {
        let mut state = self.state.lock();
        if state.is_closed {
            return Err(OfferError::Closed(item));
        }
        if let Some(consumer) = state.consumers.pop_back() {
            Self::transfer(state, &consumer, Some(item));
            return Ok(());
        }
        let Some(wait) = wait else {
            return Err(OfferError::Full(item));
        };
        match self.await_partner(state, |state| &mut state.producers, Some(item), wait) {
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
        let mut state = self.state.lock();
        let producer = state.producers.pop_front()?;
        Self::transfer(state, &producer, None)
    }

    fn poll_timeout(&self, timeout: Duration) -> Result<T, TakeError> {
        with_wait(&self.signals, None, timeout, |wait| {
            let mut state = self.state.lock();
            let (item, waited) = match state.producers.pop_front() {
                Some(producer) => (Self::transfer(state, &producer, None), Ok(())),
                None if state.is_closed => return Err(TakeError::Closed),
                None => self.await_partner(state, |state| &mut state.consumers, None, wait),
            };
            item.ok_or_else(|| waited.map_or_else(TakeError::from, |()| TakeError::Closed))
        })
    }

    fn remove_if(&self, _: &mut dyn FnMut(&T) -> bool) -> Vec<T> {
        Vec::new()
    }

    fn len(&self) -> usize {
        0
    }

    fn is_full(&self) -> bool {
        self.state.lock().consumers.is_empty()
    }

    fn accepted(&self) -> u64 {
        self.state.lock().accepted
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
        let mut state = self.state.lock();
        state.is_closed = true;
        let lists = [
            mem::take(&mut state.consumers),
            mem::take(&mut state.producers),
        ];
        drop(state);
        lists.iter().flatten().for_each(|node| node.release());
        self.signals.closed();
    }

    fn is_closed(&self) -> bool {
        self.state.lock().is_closed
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
