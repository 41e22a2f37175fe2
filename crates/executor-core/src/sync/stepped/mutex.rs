//! A mutex for which threads wait in the scheduler.

use super::scheduler::{Action, Awaited, address_of, current, perform, report};
use std::ops::{Deref, DerefMut};
use std::panic::Location;
use std::sync::{self, TryLockError};

/// The standard mutex, without poisoning.
#[derive(Debug, Default)]
pub struct Mutex<T>(sync::Mutex<T>);

/// Dropping it unlocks the mutex.
#[derive(Debug)]
pub struct MutexGuard<'a, T> {
    guard: sync::MutexGuard<'a, T>,
    address: usize,
    locker: &'static Location<'static>,
}

impl<T> Mutex<T> {
    /// Creates an unlocked mutex.
    pub const fn new(value: T) -> Self {
        Self(sync::Mutex::new(value))
    }

    /// Waits for the lock.
    #[track_caller]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        let address = address_of(self);
        let acquire = || loop {
            match self.0.try_lock() {
                Ok(guard) => return guard,
                Err(TryLockError::Poisoned(poisoned)) => return poisoned.into_inner(),
                Err(TryLockError::WouldBlock) => current().block(address, Awaited::Lock),
            }
        };
        MutexGuard {
            guard: perform(self, || (acquire(), Action::Lock)),
            address,
            locker: Location::caller(),
        }
    }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.guard
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.guard
    }
}

impl<T> Drop for MutexGuard<'_, T> {
    /// No other thread runs before the field has been dropped too.
    fn drop(&mut self) {
        report(self.address, Action::Unlock, self.locker);
    }
}
