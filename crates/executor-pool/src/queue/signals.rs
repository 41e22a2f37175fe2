//! The waiting rooms of a queue.

use executor_core::runtime::{Waiters, WakeOrder};
use executor_core::sync::Ordering::SeqCst;
use executor_core::sync::{CachePadded, fence};

/// Where a queue's consumers wait for items and its producers for room.
///
/// Your own [`BlockingQueue`](super::BlockingQueue) keeps one of these and tells it of every
/// change, after releasing its own lock. The trait has an example.
#[derive(Debug)]
pub struct Signals {
    pub(crate) items: CachePadded<Waiters>,
    pub(crate) room: CachePadded<Waiters>,
}

impl Signals {
    /// Nobody is waiting yet.
    pub fn new() -> Self {
        Self {
            items: Waiters::new(WakeOrder::NewestFirst).into(),
            room: Waiters::new(WakeOrder::OldestFirst).into(),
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
        self.room.notify(|| true);
    }

    /// Call after closing.
    pub fn closed(&self) {
        self.items.notify_all();
        self.room.notify_all();
    }
}

impl Default for Signals {
    fn default() -> Self {
        Self::new()
    }
}
