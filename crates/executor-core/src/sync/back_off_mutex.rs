//! The mutex of a queue that several threads use at full speed.
#![allow(
    dead_code,
    unreachable_pub,
    reason = "under a checker it is a plain mutex"
)]

use super::back_off::back_off;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

/// The nanoseconds between tries.
const PAUSE: u64 = 2_000;
/// Together the pauses cost about as much as a sleep.
const TRIES_BEFORE_SLEEP: usize = 8;

/// A mutex whose waiters keep away for a while before they sleep.
///
/// The holder has the cache lines, and gets on fastest alone. The standard mutex takes turns item
/// by item, and is soon making a system call for most of them.
#[derive(Debug, Default)]
pub struct BackOffMutex<T>(Mutex<T>);

impl<T> BackOffMutex<T> {
    /// Creates an unlocked mutex.
    pub fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    /// Waits for the lock.
    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.try_lock().unwrap_or_else(|| self.lock_contended())
    }

    #[inline]
    fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        match self.0.try_lock() {
            Ok(guard) => Some(guard),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }

    #[cold]
    fn lock_contended(&self) -> MutexGuard<'_, T> {
        let try_later = |_| {
            back_off(PAUSE);
            self.try_lock()
        };
        ((0..TRIES_BEFORE_SLEEP).find_map(try_later))
            .unwrap_or_else(|| self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
