//! The standard mutex, without poisoning.
#![allow(unreachable_pub, reason = "under a checker the facade exports another")]

use std::sync::{self, MutexGuard, PoisonError};

/// A lock that sleeps until it is woken. `parking_lot`'s yields first, which on a busy machine
/// gives the core away for a whole time slice.
#[derive(Debug, Default)]
pub struct Mutex<T>(sync::Mutex<T>);

impl<T> Mutex<T> {
    /// Creates an unlocked mutex.
    #[inline]
    pub const fn new(value: T) -> Self {
        Self(sync::Mutex::new(value))
    }

    /// Waits for the lock.
    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
