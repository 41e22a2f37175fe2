//! Waiting for a lock that is one bit of an atomic word.

use super::blocking_call::Wait;
use super::waiters::{Waiters, WakeOrder};
use crate::sync::Ordering::{AcqRel, Relaxed};
use crate::sync::{AtomicU64, MODELLED, abstracts_locks, await_change, back_off};

/// The nanoseconds between tries. The holder has the cache lines, and gets on fastest alone.
const PAUSE: u64 = 2_000;
const TRIES_BEFORE_SLEEP: usize = if MODELLED { 0 } else { 32 };

/// The threads that wait for such a lock. They sleep when its holder makes no progress, as one
/// that has been preempted does, and the unlock wakes them.
#[derive(Debug)]
pub struct LockWaiters(Waiters);

impl LockWaiters {
    /// Calls `try_lock` until it succeeds. `locked` is the lock's bit in `word`.
    #[cold]
    pub fn acquire<R>(&self, word: &AtomicU64, locked: u64, try_lock: impl Fn() -> Option<R>) -> R {
        while abstracts_locks() {
            await_change(word, locked);
            if let Some(guard) = try_lock() {
                return guard;
            }
        }
        for _ in 0..TRIES_BEFORE_SLEEP {
            let before = word.load(Relaxed);
            back_off(PAUSE);
            match try_lock() {
                Some(guard) => return guard,
                None if word.load(Relaxed) == before => break,
                None => {}
            }
        }
        // A write, so that a later unlock is ordered after our registration and sees it.
        let is_free = || word.fetch_or(0, AcqRel) & locked == 0;
        (self.0.wait_for(&mut Wait::for_lock(), try_lock, is_free))
            .expect("the wait has no deadline and no interrupt")
    }

    /// Unlocks by putting `unlocked` in `word`, and wakes a waiter if need be.
    #[inline]
    pub fn release(&self, word: &AtomicU64, unlocked: u64) {
        word.swap(unlocked, AcqRel);
        if !abstracts_locks() {
            self.0.notify(|| true);
        }
    }
}

impl Default for LockWaiters {
    fn default() -> Self {
        Self(Waiters::new(WakeOrder::OldestFirst))
    }
}
