//! Who is waiting for something to happen to a task.
//!
//! A listener takes the lock, then sets `LISTENED` and reads the state in one step. Whoever
//! changes the state reads `LISTENED` in the same step, then takes the lock. One of the two steps
//! comes first, so either the listener sees the change or the changer sees the listener.

use super::nesting;
use super::state::{Snapshot, State};
use crate::error::ContainedWaker;
use crate::sync::{Mutex, Recycled};

/// What a listener waits for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Event {
    /// The task has an outcome.
    Done,
    /// The same, for the one future that polls the handle.
    Ready,
    /// The body and its captures are gone.
    Exited,
    Interrupted,
    /// The task is put in a queue, or is done and never will be.
    Queued,
}

impl Event {
    #[inline]
    pub(super) fn has_happened(self, state: Snapshot) -> bool {
        match self {
            Self::Done | Self::Ready | Self::Queued => state.is_done(),
            Self::Exited => state.has_exited(),
            Self::Interrupted => state.is_interrupted(),
        }
    }
}

/// A linked list, because it is one word when empty and seldom has a second entry.
#[derive(Default)]
pub(super) struct Listeners(Mutex<List>);

type List = Option<Recycled<Listener>>;

struct Listener {
    event: Event,
    waker: ContainedWaker,
    next: List,
}

impl Listeners {
    /// Returns `false`, and keeps nothing, if the event has already happened.
    pub(super) fn add(&self, state: &State, event: Event, waker: ContainedWaker) -> bool {
        let mut list = self.0.lock();
        if event.has_happened(state.listen()) {
            drop(list);
            return false;
        }
        let next = list.take();
        *list = Some(Recycled::new(Listener { event, waker, next }));
        true
    }

    /// Removes the newest listener that `matches`. Waits on one thread nest, so that is its own.
    pub(super) fn remove(&self, matches: impl Fn(Event, &ContainedWaker) -> bool) {
        let mut found = false;
        drop(self.extract(|listener| {
            let is_first = !found && matches(listener.event, &listener.waker);
            found |= is_first;
            is_first
        }));
    }

    /// Wakes those whose event has happened.
    #[cold]
    pub(super) fn notify(&self, state: &State) {
        // Read under the lock: an interrupt ends with its run, and must not reach a later listener.
        let due = self.extract(|listener| listener.event.has_happened(state.load()));
        wake_all(due);
    }

    /// Wakes those who wait for [`Event::Queued`].
    #[cold]
    pub(super) fn notify_queued(&self) {
        wake_all(self.extract(|listener| listener.event == Event::Queued));
    }

    /// Unlinks listeners and returns them oldest first, so that no waker is used under the lock.
    fn extract(&self, mut matches: impl FnMut(&Listener) -> bool) -> List {
        let mut list = self.0.lock();
        let (mut rest, mut kept, mut extracted) = (list.take(), &mut *list, None);
        while let Some(mut listener) = rest {
            rest = listener.next.take();
            if matches(&listener) {
                listener.next = extracted;
                extracted = Some(listener);
            } else {
                kept = &mut kept.insert(listener).next;
            }
        }
        extracted
    }
}

fn wake_all(mut list: List) {
    while let Some(listener) = list {
        let Listener { waker, next, .. } = listener.into_inner();
        // A callback may end another task, which has a callback of its own.
        nesting::run(|| waker.wake());
        list = next;
    }
}
