//! The lists of threads that wait on a queue.

use executor_core::runtime::{Waiters, WakeOrder};
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::sync::{AtomicUsize, CachePadded, fence};

/// Where a queue's consumers wait for items and its producers for room.
///
/// Your own [`BlockingQueue`](super::BlockingQueue) keeps one of these and tells it of every
/// change, after releasing its own lock. The trait has an example.
#[derive(Debug)]
pub struct Signals {
    pub(crate) items: CachePadded<Waiters>,
    pub(crate) room: CachePadded<Waiters>,
    /// It is kept here because a wrapper around a queue passes the queue's signals on.
    pub(crate) kind: QueueKind,
    /// How many [`DeferredRoom`]s there are.
    deferrals: AtomicUsize,
}

/// How a queue's consumers wait.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum QueueKind {
    /// In [`Signals::items`], until the queue is not empty.
    Plain,
    /// In `poll_timeout`, until a producer comes.
    Synchronous,
    /// In `poll_timeout`, until an item is due.
    Delayed,
}

/// Holds back the wake-ups of producers until it is dropped.
pub(crate) struct DeferredRoom<'a>(&'a Signals);

impl Signals {
    /// Creates the signals for one queue.
    pub fn new() -> Self {
        Self::of(QueueKind::Plain)
    }

    pub(super) fn of(kind: QueueKind) -> Self {
        Self {
            items: Waiters::new(WakeOrder::NewestFirst).into(),
            room: Waiters::new(WakeOrder::OldestFirst).into(),
            kind,
            deferrals: AtomicUsize::new(0),
        }
    }

    /// Call after adding an item.
    pub fn item_added(&self) {
        fence(SeqCst);
        self.items.notify(|| true);
    }

    /// Call after removing any number of items, or raising the capacity.
    pub fn room_made(&self) {
        fence(SeqCst);
        self.notify_room(|| true);
    }

    /// Call after closing.
    pub fn closed(&self) {
        self.items.notify_all();
        self.room.notify_all();
    }

    /// [`Self::room_made`] without the fence: see [`Waiters::notify`].
    #[inline]
    pub(super) fn notify_room(&self, is_plentiful: impl FnOnce() -> bool) {
        if !self.room.is_empty() && !self.is_room_deferred() {
            self.room.notify(is_plentiful);
        }
    }

    #[inline]
    fn is_room_deferred(&self) -> bool {
        self.deferrals.load(Relaxed) > 0 && {
            // It pairs with the fence of the `room_made` that ends the deferral.
            fence(SeqCst);
            self.deferrals.load(Relaxed) > 0
        }
    }

    /// For removing items under a lock: a waiting future's waker is user code.
    pub(crate) fn defer_room(&self) -> DeferredRoom<'_> {
        self.deferrals.fetch_add(1, Relaxed);
        DeferredRoom(self)
    }
}

impl Drop for DeferredRoom<'_> {
    fn drop(&mut self) {
        self.0.deferrals.fetch_sub(1, Relaxed);
        self.0.room_made();
    }
}

impl Default for Signals {
    fn default() -> Self {
        Self::new()
    }
}
