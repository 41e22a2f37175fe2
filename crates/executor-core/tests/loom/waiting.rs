//! The latch, the waiters, the manual clock, and the place that is filled once.

use crate::pass;
use crate::scope::Racy;
use executor_core::runtime::{Latch, Wait, Waiters, WakeOrder};
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Arc, AtomicUsize, Model, OnceArc, block_on, fence};
use executor_core::{Clock, ManualClock, WaitError};
use std::time::Duration;

/// Catches: a missing fence in `Subscribers::subscribe`, or in `Subscribers::wake_all`.
#[test]
fn a_latch_wakes_a_thread_and_a_future() {
    Model::preemptions(2, 3).check(|| {
        let latch = Arc::new(Latch::new());
        let (for_thread, for_future) = (Arc::clone(&latch), Arc::clone(&latch));
        let thread = spawn(move || pass(&for_thread));
        let future = spawn(|| block_on(for_future.wait_async()));
        latch.set();
        thread.join().unwrap();
        future.join().unwrap();
    });
}

/// A supply with no lock, so that only the fences keep a wake-up from being lost.
struct Semaphore {
    permits: AtomicUsize,
    waiters: Waiters,
}

impl Semaphore {
    fn release(&self) {
        self.permits.fetch_add(1, Relaxed);
        fence(SeqCst);
        self.waiters.notify(|| true);
    }

    fn acquire(&self) {
        let attempt = || {
            let seen = self.permits.load(Relaxed);
            (self.permits)
                .compare_exchange(seen, seen.checked_sub(1)?, Relaxed, Relaxed)
                .ok()
        };
        let is_available = || self.permits.load(Relaxed) > 0;
        (self.waiters)
            .wait_for(&mut Wait::uninterruptible(), attempt, is_available)
            .unwrap();
    }
}

/// Catches: a missing fence in `Waiters::register`, or in `Search::drop`.
#[test]
fn two_permits_reach_two_waiters() {
    Model::preemptions(2, 2).check(|| {
        let semaphore = Arc::new(Semaphore {
            permits: AtomicUsize::new(0),
            waiters: Waiters::new(WakeOrder::NewestFirst),
        });
        let waiters = [(); 2].map(|()| {
            let semaphore = Arc::clone(&semaphore);
            spawn(move || semaphore.acquire())
        });
        semaphore.release();
        semaphore.release();
        for waiter in waiters {
            waiter.join().unwrap();
        }
    });
}

/// Catches: `ManualClock::park` reading the time before it takes the lock.
#[test]
fn nobody_sleeps_through_an_advance_of_the_manual_clock() {
    Model::preemptions(2, 3).check(|| {
        let (manual, second) = (ManualClock::new(), Duration::from_secs(1));
        let clock = Clock::from(manual.clone());
        let mut wait = Wait::interruptible_on(&clock, 2 * second);
        let advancer = spawn(move || (0..2).for_each(|_| manual.advance(second)));
        assert_eq!(wait.until(|| false), Err(WaitError::TimedOut));
        advancer.join().unwrap();
    });
}

/// Catches: a relaxed store in `OnceArc::set`.
#[test]
fn a_value_that_is_set_once_is_seen_whole() {
    Model::preemptions(3, 5).check(|| {
        let place = Arc::new(OnceArc::<Racy>::new());
        let twin = Arc::clone(&place);
        let reader = spawn(move || twin.get().map(Racy::bump));
        let value = Racy::new();
        value.bump();
        place.set(Arc::new(value));
        assert_ne!(reader.join().unwrap(), Some(0));
    });
}
