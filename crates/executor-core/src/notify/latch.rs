//! A flag that is set once, and can be waited for.

use super::subscribers::{Subscribers, Subscription};
use crate::error::ContainedWaker;
use crate::sync::Ordering::{Acquire, Release};
use crate::sync::{Arc, AtomicBool};
use std::future::poll_fn;
use std::task::{Poll, Waker};

/// Java's `CountDownLatch(1)`, for threads and futures.
#[derive(Debug, Default)]
pub struct Latch {
    is_set: AtomicBool,
    subscribers: Subscribers,
}

impl Latch {
    /// A latch that is not set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets it for good, and wakes all who wait.
    pub fn set(&self) {
        // Only the first call wakes, or a waker that leads back here would never return.
        if !self.is_set.swap(true, Release) {
            self.subscribers.wake_all();
        }
    }

    /// Whether it has been set.
    #[inline]
    pub fn is_set(&self) -> bool {
        self.is_set.load(Acquire)
    }

    /// Has `waker` woken when the latch is set. Call [`Self::is_set`] afterwards.
    pub fn subscribe(&self, waker: Waker) -> Subscription {
        self.subscribers.subscribe(waker)
    }

    /// Is ready once it is set.
    pub fn wait_async(self: Arc<Self>) -> impl Future<Output = ()> + Send {
        let mut subscription = None;
        poll_fn(move |context| {
            let waker = ContainedWaker::cloned(context.waker());
            subscription.replace(self.subscribers.subscribe_contained(waker));
            match self.is_set() {
                true => Poll::Ready(()),
                false => Poll::Pending,
            }
        })
    }
}
