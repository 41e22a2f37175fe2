//! One end of the ring: a position and a lock, in one word.
#![allow(unsafe_code)]

use executor_core::runtime::LockWaiters;
use executor_core::sync::Ordering::{Acquire, Relaxed};
use executor_core::sync::{AtomicU64, UnsafeCell};

const LOCKED: u64 = 1;

/// One compare-and-swap enters. One plain store leaves, and publishes the new position.
///
/// Positions count items and never wrap: 2^63 of them take centuries.
pub(super) struct End<Notes> {
    word: AtomicU64,
    waiters: LockWaiters,
    /// What only the holder may read and write.
    notes: UnsafeCell<Notes>,
}

/// The lock on an end. Dropping it publishes `position`.
pub(super) struct Held<'a, Notes> {
    end: &'a End<Notes>,
    pub(super) position: u64,
}

impl<Notes> End<Notes> {
    pub(super) fn new(notes: Notes) -> Self {
        Self {
            word: AtomicU64::new(0),
            waiters: LockWaiters::default(),
            notes: UnsafeCell::new(notes),
        }
    }

    /// The position that the last holder left. All that it did before is visible.
    #[inline]
    pub(super) fn position(&self) -> u64 {
        self.word.load(Acquire) >> 1
    }

    #[inline]
    pub(super) fn lock(&self) -> Held<'_, Notes> {
        let position = self.try_lock().unwrap_or_else(|| self.lock_contended());
        Held {
            end: self,
            position,
        }
    }

    /// Returns the position.
    #[inline]
    fn try_lock(&self) -> Option<u64> {
        let free = self.word.load(Relaxed) & !LOCKED;
        let swapped = self
            .word
            .compare_exchange(free, free | LOCKED, Acquire, Relaxed);
        swapped.is_ok().then_some(free >> 1)
    }

    #[cold]
    fn lock_contended(&self) -> u64 {
        (self.waiters).acquire(&self.word, LOCKED, || self.try_lock())
    }
}

impl<Notes> Held<'_, Notes> {
    #[inline]
    pub(super) fn notes<R>(&mut self, edit: impl FnOnce(&mut Notes) -> R) -> R {
        // SAFETY: there is one `Held` at a time, and it is borrowed exclusively.
        self.end
            .notes
            .with_mut(|notes| edit(unsafe { &mut *notes }))
    }
}

impl<Notes> Drop for Held<'_, Notes> {
    #[inline]
    fn drop(&mut self) {
        self.end.waiters.release(&self.end.word, self.position << 1);
    }
}
