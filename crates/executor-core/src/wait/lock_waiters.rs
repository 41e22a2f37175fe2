//! Waiting for a lock that is one bit of an atomic word.

use super::blocking_call::Wait;
use super::sleepers::WakeOrder;
use super::waiters::Waiters;
use crate::sync::Ordering::{Relaxed, Release, SeqCst};
use crate::sync::{AtomicU64, MODELLED, abstracts_locks, await_change, back_off};
use crate::time::simulation;
use std::sync::atomic::compiler_fence;
use std::thread;
use std::time::Duration;

/// The nanoseconds between tries. The holder has the cache lines, and gets on fastest alone.
const PAUSE: u64 = 2_000;
const TRIES_BEFORE_SLEEP: usize = 32;

/// An unlock has no fence, since that would make an empty task a quarter slower. So a store that is
/// still on its way to memory can cross a waiter's registration, and each misses the other. That
/// window is nanoseconds wide, and a sleeper covers it by looking again after this long.
const BACKSTOP: Duration = Duration::from_millis(10);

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
        let tries = if MODELLED { 0 } else { TRIES_BEFORE_SLEEP };
        for _ in 0..tries {
            let before = word.load(Relaxed);
            back_off(PAUSE);
            match try_lock() {
                Some(guard) => return guard,
                None if word.load(Relaxed) == before => break,
                None => {}
            }
        }
        let is_free = || word.load(Relaxed) & locked == 0;
        loop {
            let wait = || (self.0).wait_for(&mut Wait::for_lock(BACKSTOP), &try_lock, is_free);
            // The holder is another thread, for which a fiber too must wait in real time.
            if let Ok(guard) = simulation::outside_fiber(wait) {
                // The caller may be on its way to a `thread::park`, as a `block_on` is during a
                // poll. Our sleep may have used up the token that was meant for that.
                if !MODELLED {
                    thread::current().unpark();
                }
                return guard;
            }
        }
    }

    /// Unlocks by putting `unlocked` in `word`, and wakes a waiter if need be.
    #[inline]
    pub fn release(&self, word: &AtomicU64, unlocked: u64) {
        word.store(unlocked, Release);
        if !abstracts_locks() {
            compiler_fence(SeqCst);
            self.0.notify(|| true);
        }
    }
}

impl Default for LockWaiters {
    fn default() -> Self {
        Self(Waiters::new(WakeOrder::OldestFirst))
    }
}
