//! The trait that all queues share.

use super::idle_worker::with_wait;
use super::{Lookup, OfferError, Signals, TakeError};
use executor_core::runtime::{Moment, RawTask, Wait};
use executor_core::{ConfigError, interrupt};
use std::time::Duration;

/// A queue that threads can wait on.
///
/// | | At once | For a time | For ever |
/// |---|---|---|---|
/// | Add | [`offer`](Self::offer) | [`offer_timeout`](Self::offer_timeout) | [`put`](Self::put) |
/// | Remove | [`poll`](Self::poll) | [`poll_timeout`](Self::poll_timeout) | [`take`](Self::take) |
///
/// The four that can wait fail if the calling task is [interrupted](interrupt), or already was.
///
/// # Your own queue
///
/// Write the methods that do not wait, and tell your [`Signals`] of each change; the waiting is
/// done for you. In a pool, every item that you accept must come out again when the pool calls
/// `poll` or `remove_if`, and `poll` must give an item unless the queue is empty.
///
/// A wrapper that forwards all the methods shown here behaves as the queue inside it does, and so
/// do `Arc` and `Box`. A worker that joins a task in your queue or wrapper finds it with
/// `remove_if`, which takes time in proportion to the length.
///
/// ```
/// use executor_pool::queue::{BlockingQueue, OfferError, Signals};
/// use executor_pool::{ConfigError, ThreadPoolExecutor, prelude::*};
/// use std::sync::Mutex;
///
/// /// Last in, first out, with no bound.
/// struct Stack<T>(Mutex<State<T>>, Signals);
/// struct State<T> { items: Vec<T>, accepted: u64, closed: bool }
///
/// impl<T: Send> BlockingQueue<T> for Stack<T> {
///     fn offer(&self, item: T) -> Result<(), OfferError<T>> {
///         let mut state = self.0.lock().unwrap();
///         if state.closed {
///             return Err(OfferError::Closed(item));
///         }
///         state.items.push(item);
///         state.accepted += 1;
///         drop(state);
///         self.1.item_added();
///         Ok(())
///     }
///     fn poll(&self) -> Option<T> { self.0.lock().unwrap().items.pop() }
///     fn remove_if(&self, matches: &mut dyn FnMut(&T) -> bool) -> Vec<T> {
///         let items = &mut self.0.lock().unwrap().items;
///         let picked: Vec<_> = (0..items.len()).rev().filter(|&at| matches(&items[at])).collect();
///         picked.into_iter().map(|at| items.remove(at)).collect()
///     }
///     fn len(&self) -> usize { self.0.lock().unwrap().items.len() }
///     fn accepted(&self) -> u64 { self.0.lock().unwrap().accepted }
///     fn capacity(&self) -> usize { usize::MAX }
///     fn set_capacity(&self, _: usize) -> Result<(), ConfigError> {
///         Err(ConfigError::new("this stack has no bound"))
///     }
///     fn close(&self) {
///         self.0.lock().unwrap().closed = true;
///         self.1.closed();
///     }
///     fn is_closed(&self) -> bool { self.0.lock().unwrap().closed }
///     fn signals(&self) -> &Signals { &self.1 }
/// }
///
/// let state = State { items: Vec::new(), accepted: 0, closed: false };
/// let pool = ThreadPoolExecutor::builder().queue(Stack(state.into(), Signals::new())).build()?;
/// assert_eq!(pool.invoke_all((0..100).map(|n| move || n))?.len(), 100);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait BlockingQueue<T>: Send + Sync {
    /// Adds `item` if there is room now.
    fn offer(&self, item: T) -> Result<(), OfferError<T>>;

    /// Removes the next item if there is one now.
    fn poll(&self) -> Option<T>;

    /// Shows `matches` every item in the order of taking, and removes those that it picks.
    ///
    /// It runs with the queue locked, so it must not use the queue. If it panics, nothing is
    /// removed.
    #[doc(alias("removeIf", "remove", "contains", "peek"))]
    fn remove_if(&self, matches: &mut dyn FnMut(&T) -> bool) -> Vec<T>;

    /// How many items it holds.
    #[doc(alias = "size")]
    fn len(&self) -> usize;

    /// How many items it has ever accepted. An item is counted before it can be removed.
    fn accepted(&self) -> u64;

    /// How many items it may hold; `usize::MAX` if it has no bound.
    fn capacity(&self) -> usize;

    /// Changes the bound. Items above a lowered one stay, and no more come in until they have gone.
    fn set_capacity(&self, capacity: usize) -> Result<(), ConfigError>;

    /// Refuses all further items, and wakes everybody. The items inside can still be taken.
    fn close(&self);

    /// Whether it has been closed.
    fn is_closed(&self) -> bool;

    /// Where its users wait.
    fn signals(&self) -> &Signals;

    /// Whether it holds no items.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether an offer would find no room. Override it if that depends on more than the length.
    fn is_full(&self) -> bool {
        self.remaining_capacity() == 0
    }

    /// How many more items it may hold.
    #[doc(alias = "remainingCapacity")]
    fn remaining_capacity(&self) -> usize {
        self.capacity().saturating_sub(self.len())
    }

    /// Removes all items, in the order of taking.
    #[doc(alias("drainTo", "clear"))]
    fn drain(&self) -> Vec<T> {
        self.remove_if(&mut |_| true)
    }

    /// Adds `item`, waiting for room.
    fn put(&self, item: T) -> Result<(), OfferError<T>> {
        self.offer_timeout(item, Duration::MAX)
    }

    /// Adds `item`, waiting at most `timeout` for room.
    fn offer_timeout(&self, item: T, timeout: Duration) -> Result<(), OfferError<T>> {
        put_with(self, item, timeout, |item| self.offer(item))
    }

    /// Removes the next item, waiting for one.
    fn take(&self) -> Result<T, TakeError> {
        self.poll_timeout(Duration::MAX)
    }

    /// Removes the next item, waiting at most `timeout` for one.
    fn poll_timeout(&self, timeout: Duration) -> Result<T, TakeError> {
        take_with(self, timeout, || self.poll())
    }

    /// `offer` for a pool's fast path. It leaves a refused item where it is, which saves copies.
    #[doc(hidden)]
    #[inline]
    fn offer_from(&self, place: &mut Option<T>) {
        *place = (place.take()).and_then(|item| self.offer(item).err().map(OfferError::into_item));
    }

    /// `poll` for a pool's fast path, into a `place` that is empty. It may show `look_ahead` an item
    /// that will be taken soon, under the queue's lock.
    #[doc(hidden)]
    #[inline]
    fn poll_into(&self, place: &mut Option<T>, _look_ahead: Option<fn(&T)>) {
        *place = self.poll();
    }

    /// How a scheduler's worker waits after a `poll` has failed.
    #[doc(hidden)]
    fn take_within(&self, wait: &mut Wait<'_>) -> Result<T, TakeError> {
        await_item(self, wait, || self.poll(), || !self.is_empty())
    }

    /// How many items a pool must be through with to be quiescent.
    #[doc(hidden)]
    fn owed(&self) -> u64 {
        self.accepted()
    }

    /// Removes the wanted item if it is due, for a worker that joins it.
    #[doc(hidden)]
    fn remove_by_lookup(&self, lookup: Lookup<'_, T>) -> Option<T> {
        self.remove_if(&mut |item| lookup.matches(item)).pop()
    }

    /// Shows `look` the item that was added first, and any others that it cannot tell from that.
    #[doc(hidden)]
    fn inspect_oldest(&self, look: &mut dyn FnMut(&T)) {
        self.remove_if(&mut |item| {
            look(item);
            false
        });
    }

    /// If the task is inside but not yet due: until when a thread may sleep that waits for that.
    #[doc(hidden)]
    fn alarm_for(&self, _task: &RawTask) -> Option<Moment> {
        None
    }

    /// Whether the wanted item is inside.
    #[doc(hidden)]
    fn contains_by_lookup(&self, lookup: Lookup<'_, T>) -> bool {
        let mut is_inside = false;
        self.remove_if(&mut |item| {
            is_inside |= lookup.matches(item);
            false
        });
        is_inside
    }

    /// `len` and `accepted` as cheaply as possible. They may lag behind calls still in progress.
    #[doc(hidden)]
    fn rough_counts(&self) -> Counts {
        let (accepted, len) = (self.accepted(), self.len());
        Counts { len, accepted }
    }

    /// How many items it is sure to hold, until its owner calls `set_capacity`. A user's queue may
    /// be full for other reasons than its length, and a shared one has several owners.
    #[doc(hidden)]
    fn assured_capacity(&self) -> usize {
        0
    }
}

/// The answer of [`BlockingQueue::rough_counts`].
#[doc(hidden)]
#[derive(Debug, Clone, Copy)]
pub struct Counts {
    pub len: usize,
    pub accepted: u64,
}

/// The terms on which a producer waits for room.
pub(crate) fn wait_for_room<T>(
    queue: &(impl BlockingQueue<T> + ?Sized),
    timeout: Duration,
) -> Wait<'static> {
    let mut wait = Wait::interruptible(timeout);
    // A short queue would run dry while its producer waited for a batch of room.
    wait.set_in_stream(queue.capacity() >= 128);
    wait
}

/// Makes a waiting call of `offer`.
pub(super) fn put_with<T>(
    queue: &(impl BlockingQueue<T> + ?Sized),
    item: T,
    timeout: Duration,
    offer: impl Fn(T) -> Result<(), OfferError<T>>,
) -> Result<(), OfferError<T>> {
    if interrupt::is_requested() {
        return Err(OfferError::Interrupted(item));
    }
    let mut unsent = match offer(item) {
        Err(OfferError::Full(item)) => Some(item),
        settled => return settled,
    };
    let attempt = || match offer(unsent.take()?) {
        Err(OfferError::Full(item)) => {
            unsent = Some(item);
            None
        }
        settled => Some(settled),
    };
    let has_room = || !queue.is_full() || queue.is_closed();
    (queue.signals().room)
        .wait_for(&mut wait_for_room(queue, timeout), attempt, has_room)
        .unwrap_or_else(|error| {
            let item = unsent.expect("a failed attempt puts the item back");
            Err(OfferError::after(error, item))
        })
}

/// Makes a waiting call of `poll`.
pub(super) fn take_with<T>(
    queue: &(impl BlockingQueue<T> + ?Sized),
    timeout: Duration,
    poll: impl Fn() -> Option<T>,
) -> Result<T, TakeError> {
    interrupt::check().map_err(|_| TakeError::Interrupted)?;
    let take = |wait: &mut Wait<'_>| await_item(queue, wait, &poll, || !queue.is_empty());
    poll().map_or_else(|| with_wait(queue.signals(), None, timeout, take), Ok)
}

/// Waits on the queue's signals until `poll` gives an item.
pub(crate) fn await_item<T>(
    queue: &(impl BlockingQueue<T> + ?Sized),
    wait: &mut Wait<'_>,
    poll: impl Fn() -> Option<T>,
    has_item: impl Fn() -> bool,
) -> Result<T, TakeError> {
    // Once it is closed nothing comes in, so a failed poll after that is final.
    let last_poll = || queue.is_closed().then(|| poll().ok_or(TakeError::Closed));
    if let Some(last) = last_poll() {
        return last;
    }
    let attempt = || poll().map(Ok).or_else(last_poll);
    (queue.signals().items).wait_for(wait, attempt, || has_item() || queue.is_closed())?
}
