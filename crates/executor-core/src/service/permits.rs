//! A bound on unfinished tasks, for the executors that give each task a thread.

use super::rejected::RejectReason;
use super::room::RoomWatch;
use crate::error::WaitError;
use crate::sync::Ordering::{Relaxed, SeqCst};
use crate::sync::{Arc, AtomicUsize, fence};
use crate::wait::blocking_call::Wait;
use crate::wait::sleepers::WakeOrder;
use crate::wait::waiters::Waiters;
use std::task::Waker;
use std::time::Duration;

/// A counting semaphore whose waiters give up at a shutdown.
#[derive(Debug)]
pub struct Permits {
    bound: usize,
    taken: AtomicUsize,
    waiters: Waiters,
}

impl Permits {
    /// Creates `bound` free permits.
    pub fn new(bound: usize) -> Arc<Self> {
        Arc::new(Self {
            bound,
            taken: AtomicUsize::new(0),
            waiters: Waiters::new(WakeOrder::OldestFirst),
        })
    }

    /// How many permits there are.
    pub fn bound(&self) -> usize {
        self.bound
    }

    /// How many are taken.
    pub fn taken(&self) -> usize {
        self.taken.load(SeqCst)
    }

    fn has_free(&self) -> bool {
        self.taken() < self.bound
    }

    /// Takes a permit, and waits up to `max_wait` for one. Whoever makes `is_shutdown` true must
    /// then call [`wake_all`](Self::wake_all).
    #[inline]
    pub fn acquire(
        &self,
        max_wait: Option<Duration>,
        is_shutdown: impl Fn() -> bool,
    ) -> Result<(), RejectReason> {
        let one_more = |taken| (taken < self.bound).then_some(taken + 1);
        let attempt = || match self.taken.fetch_update(SeqCst, Relaxed, one_more) {
            Ok(_) => Some(Ok(())),
            Err(_) => is_shutdown().then_some(Err(RejectReason::Shutdown)),
        };
        attempt().unwrap_or_else(|| {
            let mut wait = Wait::interruptible(max_wait.ok_or(RejectReason::Saturated)?);
            match (self.waiters).wait_for(&mut wait, attempt, || is_shutdown() || self.has_free()) {
                Ok(answer) => answer,
                Err(WaitError::Interrupted) => Err(RejectReason::Interrupted),
                Err(_) => Err(RejectReason::Saturated),
            }
        })
    }

    /// Takes a permit even if none is free.
    pub fn acquire_above_bound(&self) {
        self.taken.fetch_add(1, SeqCst);
    }

    /// Gives a permit back.
    #[inline]
    pub fn release(&self) {
        let taken = self.taken.fetch_sub(1, SeqCst) - 1;
        // As the protocol of `Waiters` requires.
        fence(SeqCst);
        if taken < self.bound {
            self.waiters.notify(|| true);
        }
    }

    /// Wakes every waiter, after a shutdown.
    pub fn wake_all(&self) {
        self.waiters.notify_all();
    }

    /// Has `waker` woken when a permit may be free.
    pub fn watch(self: &Arc<Self>, waker: &Waker) -> RoomWatch {
        RoomWatch::in_line(self, |this| &this.waiters, Self::has_free, waker)
    }
}
