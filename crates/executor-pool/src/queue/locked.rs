//! A queue made of one lock around any collection. Not a stable interface.

use super::error::check_capacity;

use super::deferred_panics;
use super::{BlockingQueue, Counts, Lookup, OfferError, QueueKind, Signals};
use executor_core::ConfigError;
use executor_core::Panic;
use executor_core::sync::BackOffMutex;
use std::task::Waker;

/// The collection inside a [`Locked`] queue, which decides the order.
pub trait Store: Send {
    /// What the queue's users put in and take out.
    type Item: Send;

    /// How many items there are.
    fn count(&self) -> usize;

    /// Adds an item.
    fn push(&mut self, item: Self::Item);

    /// Removes the next item, if one may be taken now.
    fn pop(&mut self) -> Option<Self::Item>;

    /// As [`BlockingQueue::remove_if`].
    fn remove_if(&mut self, matches: &mut dyn FnMut(&Self::Item) -> bool) -> Vec<Self::Item>;

    /// As [`BlockingQueue::remove_by_lookup`].
    fn remove_by_lookup(&mut self, lookup: Lookup<'_, Self::Item>) -> Option<Self::Item>;

    /// As [`BlockingQueue::contains_by_lookup`].
    fn contains_by_lookup(&mut self, lookup: Lookup<'_, Self::Item>) -> bool;

    /// Called last under the lock. Returns what must be done once the lock is released.
    fn after_change(&mut self, _is_closed: bool) -> AfterUnlock {
        AfterUnlock::default()
    }
}

/// What a change to a [`Store`] leaves to be done outside the lock.
#[derive(Debug, Default)]
#[must_use]
pub struct AfterUnlock {
    pub(super) consumer: Option<Waker>,
    pub(super) panics: Vec<Panic>,
}

impl AfterUnlock {
    #[inline]
    fn run(self) {
        if let Some(consumer) = self.consumer {
            consumer.wake();
        }
        if !self.panics.is_empty() {
            deferred_panics::report(self.panics);
        }
    }
}

/// Adds a bound, closing and waiting to a [`Store`].
#[derive(Debug)]
pub struct Locked<S> {
    state: BackOffMutex<State<S>>,
    signals: Signals,
}

/// What the lock guards.
#[derive(Debug)]
pub struct State<S> {
    /// The items.
    pub store: S,
    capacity: usize,
    accepted: u64,
    is_closed: bool,
}

impl<S: Store> State<S> {
    /// The bound.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Whether the queue has been closed.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Adds `item` by means of `push`, if the queue is open and has room.
    #[inline]
    pub fn offer<T>(&mut self, item: T, push: impl FnOnce(&mut S, T)) -> Result<(), OfferError<T>> {
        if self.is_closed {
            return Err(OfferError::Closed(item));
        }
        if self.store.count() >= self.capacity {
            return Err(OfferError::Full(item));
        }
        self.readmit(|store| push(store, item));
        Ok(())
    }

    /// Adds an item by means of `push`, even if the queue is closed or full.
    #[inline]
    pub fn readmit(&mut self, push: impl FnOnce(&mut S)) {
        push(&mut self.store);
        self.accepted += 1;
    }
}

impl<S> Locked<S> {
    /// Creates an open queue.
    pub fn new(store: S, capacity: usize) -> Self {
        Self::of(QueueKind::Plain, store, capacity)
    }

    pub(super) fn of(kind: QueueKind, store: S, capacity: usize) -> Self {
        Self {
            state: BackOffMutex::new(State {
                store,
                capacity,
                accepted: 0,
                is_closed: false,
            }),
            signals: Signals::of(kind),
        }
    }
}

impl<S: Store> Locked<S> {
    /// Runs `edit` under the lock, then wakes whomever its change concerns.
    #[inline]
    pub fn edit<R>(&self, edit: impl FnOnce(&mut State<S>) -> R) -> R {
        let mut state = self.state.lock();
        let before = state.store.count();
        let result = edit(&mut state);
        let (after, capacity, is_closed) = (state.store.count(), state.capacity, state.is_closed);
        let follow_up = state.store.after_change(is_closed);
        drop(state);

        // No fence: a waiter's last look takes the same lock.
        if after > before {
            self.signals.items.notify(|| true);
        } else if after < before {
            self.signals.notify_room(|| after <= capacity / 2);
        }
        follow_up.run();
        result
    }
}

impl<S: Store> BlockingQueue<S::Item> for Locked<S> {
    fn offer(&self, item: S::Item) -> Result<(), OfferError<S::Item>> {
        self.edit(|state| state.offer(item, S::push))
    }

    fn poll(&self) -> Option<S::Item> {
        self.edit(|state| state.store.pop())
    }

    fn remove_if(&self, matches: &mut dyn FnMut(&S::Item) -> bool) -> Vec<S::Item> {
        self.edit(|state| state.store.remove_if(matches))
    }

    fn remove_by_lookup(&self, lookup: Lookup<'_, S::Item>) -> Option<S::Item> {
        self.edit(|state| state.store.remove_by_lookup(lookup))
    }

    fn contains_by_lookup(&self, lookup: Lookup<'_, S::Item>) -> bool {
        self.edit(|state| state.store.contains_by_lookup(lookup))
    }

    fn rough_counts(&self) -> Counts {
        let state = self.state.lock();
        let (len, accepted) = (state.store.count(), state.accepted);
        Counts { len, accepted }
    }

    fn assured_capacity(&self) -> usize {
        self.capacity()
    }

    fn len(&self) -> usize {
        self.state.lock().store.count()
    }

    fn is_full(&self) -> bool {
        let state = self.state.lock();
        state.store.count() >= state.capacity
    }

    fn accepted(&self) -> u64 {
        self.state.lock().accepted
    }

    fn capacity(&self) -> usize {
        self.state.lock().capacity
    }

    fn set_capacity(&self, capacity: usize) -> Result<(), ConfigError> {
        check_capacity(capacity)?;
        self.state.lock().capacity = capacity;
        self.signals.room_made();
        Ok(())
    }

    fn close(&self) {
        self.edit(|state| state.is_closed = true);
        self.signals.closed();
    }

    fn is_closed(&self) -> bool {
        self.state.lock().is_closed
    }

    fn signals(&self) -> &Signals {
        &self.signals
    }
}
