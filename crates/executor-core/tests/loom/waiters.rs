//! The searchers' lease, and sleeping on a lock.

use crate::pass;
use executor_core::runtime::{Latch, LockWaiters, Wait, Waiters, WakeOrder};
use executor_core::sync::Ordering::{Acquire, Relaxed, SeqCst};
use executor_core::sync::loom::thread::{JoinHandle, spawn, yield_now};
use executor_core::sync::{Arc, AtomicU64, Model, Parker, UnsafeCell, fence, set_core, unexplored};
use std::sync::atomic::AtomicUsize as Uncounted;
use std::time::Duration;

struct Semaphore {
    permits: AtomicU64,
    waiters: Waiters,
    /// How many waiters have taken their last look before sleeping.
    looks: Uncounted,
}

impl Semaphore {
    fn new() -> Arc<Self> {
        Arc::new(Self {
            permits: AtomicU64::new(0),
            waiters: Waiters::new(WakeOrder::NewestFirst),
            looks: Uncounted::new(0),
        })
    }

    fn release(&self) {
        self.permits.fetch_add(1, Relaxed);
        fence(SeqCst);
        self.waiters.notify(|| true);
    }

    /// Starts a thread that takes a permit, and returns once it has found none.
    fn sleeper(self: &Arc<Self>, before_attempt: impl Fn() + 'static) -> JoinHandle<()> {
        self.sleeper_on(None, before_attempt)
    }

    fn sleeper_on(
        self: &Arc<Self>,
        core: Option<u32>,
        before_attempt: impl Fn() + 'static,
    ) -> JoinHandle<()> {
        let (this, looks) = (Arc::clone(self), self.looks.load(Relaxed));
        let thread = spawn(move || {
            core.into_iter().for_each(set_core);
            let attempt = || {
                before_attempt();
                (this
                    .permits
                    .fetch_update(Relaxed, Relaxed, |n| n.checked_sub(1)))
                .ok()
            };
            let look = || {
                let permits = this.permits.load(Relaxed);
                this.looks.fetch_add(1, Relaxed);
                permits > 0
            };
            let mut wait = Wait::uninterruptible();
            this.waiters.wait_for(&mut wait, attempt, look).unwrap();
        });
        while self.looks.load(Relaxed) == looks {
            yield_now();
        }
        thread
    }
}

/// Catches: a woken thread that does not take over its lease.
#[test]
fn two_permits_reach_two_sleepers() {
    Model::preemptions(2, 4).check(|| {
        let semaphore = Semaphore::new();
        let sleepers = unexplored(|| [(); 2].map(|()| semaphore.sleeper(|| ())));
        semaphore.release();
        semaphore.release();
        sleepers.into_iter().for_each(|it| it.join().unwrap());
    });
}

/// The supplier would rather wake a sleeper on another core. Catches: waking nobody if there is none.
#[test]
fn two_permits_reach_two_sleepers_on_any_cores() {
    for cores in [[1, 0], [0, 0]] {
        Model::preemptions(1, 3).check(move || {
            let semaphore = Semaphore::new();
            let sleepers = unexplored(|| cores.map(|it| semaphore.sleeper_on(Some(it), || ())));
            set_core(0);
            semaphore.release();
            semaphore.release();
            sleepers.into_iter().for_each(|it| it.join().unwrap());
        });
    }
}

/// Catches: a lease that does not expire.
#[test]
fn a_stalled_searcher_holds_up_no_permit() {
    Model::preemptions(2, 3)
        .every_timed_wait_runs_out()
        .check(|| {
            let (semaphore, resume) = (Semaphore::new(), Arc::new(Latch::new()));
            let gate = Arc::clone(&resume);
            let (other, stalled) = unexplored(|| {
                let other = semaphore.sleeper(|| ());
                (other, semaphore.sleeper(move || pass(&gate)))
            });
            semaphore.release();
            Parker::current().park(Some(Duration::from_millis(1)));
            semaphore.release();
            other.join().unwrap();
            resume.set();
            stalled.join().unwrap();
        });
}

struct Lock {
    word: AtomicU64,
    waiters: LockWaiters,
    entries: UnsafeCell<u8>,
}

impl Lock {
    fn held() -> std::rc::Rc<Self> {
        std::rc::Rc::new(Self {
            word: AtomicU64::new(1),
            waiters: LockWaiters::default(),
            entries: UnsafeCell::new(0),
        })
    }

    fn lock(&self) {
        let try_lock = || self.word.compare_exchange(0, 1, Acquire, Relaxed).ok();
        self.waiters.acquire(&self.word, 1, try_lock);
    }

    fn unlock(&self) {
        // Loom reports two accesses that the lock has not ordered.
        self.entries.with_mut(|_| ());
        self.waiters.release(&self.word, 0);
    }

    fn pass(&self) {
        self.lock();
        self.unlock();
    }
}

/// No timed wait runs out here. Catches: an unlock that wakes nobody.
#[test]
fn an_unlock_wakes_the_sleepers_in_turn() {
    Model::preemptions(2, 3)
        .real_locks()
        .stale_loads(0)
        .check(|| {
            let lock = Lock::held();
            let threads = [lock.clone(), lock.clone()].map(|lock| spawn(move || lock.pass()));
            lock.unlock();
            threads.into_iter().for_each(|it| it.join().unwrap());
        });
}

/// Catches: a wait for a lock on the thread's own parker.
#[test]
fn a_wait_for_a_lock_keeps_the_outer_wake_up() {
    Model::preemptions(2, 3)
        .real_locks()
        .stale_loads(0)
        .check(|| {
            let lock = Lock::held();
            let (holder, parker) = (lock.clone(), Parker::current());
            let thread = spawn(move || {
                parker.unpark();
                holder.unlock();
            });
            lock.pass();
            Parker::current().park(None);
            thread.join().unwrap();
        });
}

/// Catches: a sleep with no timeout.
#[test]
fn a_sleeper_that_the_unlock_missed_looks_again() {
    let model = Model::preemptions(2, 3).real_locks();
    model.every_timed_wait_runs_out().check(|| {
        let lock = Lock::held();
        let waiter = lock.clone();
        let thread = spawn(move || waiter.pass());
        lock.unlock();
        thread.join().unwrap();
    });
}
