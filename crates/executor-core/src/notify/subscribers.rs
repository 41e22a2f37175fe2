//! Sets of wakers that are all woken together.

use super::wait_list::{WaitKey, WaitList};
use crate::error::{ContainedWaker, contain};
use crate::sync::Ordering::{Relaxed, SeqCst};
use crate::sync::{Arc, AtomicBool, Mutex, fence};
use std::task::{Wake, Waker};

/// Wakers that are all woken at each change of some condition.
///
/// Subscribe, then look at the condition; change the condition, then wake. Both calls have a
/// fence, so either the subscriber sees the change or the changer sees the subscriber.
#[derive(Debug, Default)]
pub struct Subscribers(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    /// Mirrors the list, so that waking nobody takes no lock.
    any: AtomicBool,
    /// In `Arc`s, because cloning a waker is user code and the list is copied under its lock.
    list: Mutex<WaitList<Arc<ContainedWaker>>>,
}

/// Dropping this unsubscribes.
#[derive(Debug)]
#[must_use]
pub struct Subscription {
    shared: Arc<Shared>,
    key: WaitKey,
}

impl Subscribers {
    /// Has `waker` woken at every change, until the subscription is dropped.
    pub fn subscribe(&self, waker: Waker) -> Subscription {
        self.subscribe_contained(waker.into())
    }

    pub(super) fn subscribe_contained(&self, waker: ContainedWaker) -> Subscription {
        let waker = Arc::new(waker);
        let mut list = self.0.list.lock();
        let key = list.push(waker);
        self.0.any.store(true, Relaxed);
        drop(list);
        fence(SeqCst);
        Subscription {
            shared: Arc::clone(&self.0),
            key,
        }
    }

    /// Wakes everybody.
    #[inline]
    pub fn wake_all(&self) {
        fence(SeqCst);
        if self.0.any.load(Relaxed) {
            self.wake_listed();
        }
    }

    #[cold]
    fn wake_listed(&self) {
        let wakers: Vec<_> = (self.0.list.lock().iter())
            .map(|(_, waker)| Arc::clone(waker))
            .collect();
        for waker in wakers {
            waker.wake_by_ref();
        }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let mut list = self.shared.list.lock();
        let _dropped_after_the_lock = list.remove(self.key);
        self.shared.any.store(!list.is_empty(), Relaxed);
        drop(list);
    }
}

/// A waker that calls `callback` the first time that it is woken, and contains its panic.
pub fn waker_calling(callback: impl FnOnce() + Send + 'static) -> Waker {
    struct Callback<F>(Mutex<Option<F>>);

    impl<F: FnOnce() + Send + 'static> Wake for Callback<F> {
        fn wake(self: Arc<Self>) {
            let callback = self.0.lock().take();
            if let Some(callback) = callback {
                contain(callback);
            }
        }
    }

    Arc::new(Callback(Mutex::new(Some(callback)))).into()
}
