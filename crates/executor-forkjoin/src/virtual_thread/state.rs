//! Suspending and waking a virtual thread.
//!
//! The future, its result and its [`VirtualThread`] share one allocation, to which the waker points.
//! There is one [`NextPoll`], the right to poll, and it is always in exactly one place:
//!
//! ```text
//!            taken             pending, not woken
//! queued ----------> running ---------------------> suspended
//!   ^ ^   woken meanwhile |                              | woken, cancelled,
//!   | +-------------------+                              | or left with no waker
//!   +----------------------------------------------------+
//! ```
//!
//! # Why no wake-up is lost
//!
//! One word holds `SUSPENDED`, `WOKEN` and the number of wakers. The runner stores the `NextPoll`
//! and then sets `SUSPENDED`; a waker sets `WOKEN`. Whoever sets the second of the two takes the
//! `NextPoll` and queues it. Both are cleared only when it is run.
//!
//! Likewise, exactly one thread sees the word become `SUSPENDED` alone: no waker is left, and none
//! can be made. It queues a poll that cancels the thread. The future is thus dropped on a worker, and
//! not under whatever lock the last waker was dropped.
//!
//! A cancel is a wake-up too. The poll that follows finds the task cancelled, and removes it from the
//! pool's registry. The pool therefore outlasts that poll, and no waker can push to a dead pool.
#![allow(unsafe_code)]

use crate::pool::{Key, Pool, position};
use crate::worker::current;
use executor_core::runtime::{RawTask, RunRef, Runnable, Step};
use executor_core::sync::Ordering::{AcqRel, Relaxed};
use executor_core::sync::{Arc, AtomicU64, UnsafeCell};
use executor_core::{RunOutcome, Task};

const SUSPENDED: u64 = 1;
const WOKEN: u64 = 1 << 1;
/// The remaining bits count the wakers, apart from the one that a poll borrows.
const WAKER: u64 = 1 << 2;

/// What a virtual thread's wakers can reach.
pub(super) struct VirtualThread {
    pool: Arc<Pool>,
    state: AtomicU64,
    /// The runner's while `SUSPENDED` is clear, and then whoever's set the second of the two flags.
    suspended: UnsafeCell<Option<NextPoll>>,
}

// SAFETY: `suspended` has one owner at a time, the state word orders them, and `NextPoll` is `Send`.
unsafe impl Sync for VirtualThread {}

/// The right to poll a virtual thread once.
pub(super) struct NextPoll {
    run_ref: RunRef<VirtualThread>,
    /// Its place in the registry, which it enters when it is first pending.
    key: Option<Key>,
}

/// A poll that cancels the thread, because nothing can wake it.
struct Abandoned(NextPoll);

impl VirtualThread {
    pub(super) fn new(pool: &Arc<Pool>) -> Self {
        Self {
            pool: Arc::clone(pool),
            state: AtomicU64::new(0),
            suspended: UnsafeCell::new(None),
        }
    }

    pub(super) fn add_waker(&self) {
        self.state.fetch_add(WAKER, Relaxed);
    }

    pub(super) fn drop_waker(&self) {
        if self.state.fetch_sub(WAKER, AcqRel) == WAKER | SUSPENDED {
            self.wake_as(Abandoned);
        }
    }

    pub(super) fn wake(&self) {
        self.wake_as(|next| next);
    }

    pub(super) fn wake_and_drop_waker(&self) {
        self.wake();
        self.drop_waker();
    }

    fn wake_as<R: Runnable>(&self, poll: fn(NextPoll) -> R) {
        if self.state.fetch_or(WOKEN, AcqRel) & (SUSPENDED | WOKEN) == SUSPENDED {
            // SAFETY: this thread set the second flag.
            unsafe { self.resume(poll) };
        }
    }

    /// # Safety
    ///
    /// The caller has just set the second of `SUSPENDED` and `WOKEN`.
    unsafe fn resume<R: Runnable>(&self, poll: fn(NextPoll) -> R) {
        // SAFETY: as required. The flags stay set until what we take here is run.
        let next = self.suspended.with_mut(|next| unsafe { (*next).take() });
        let next = next.expect("it is stored before `SUSPENDED` is set");
        self.pool.resume(Task::from_runnable(poll(next)));
    }

    fn suspend(&self, run_ref: RunRef<Self>, key: Option<Key>) {
        let key = key.or_else(|| self.pool.virtual_threads.insert(run_ref.raw().erased()));
        if key.is_none() {
            // The pool has stopped. Dropping `run_ref` cancels the thread.
            return;
        }
        current::with_worker_of(&self.pool, |it| it.map(|it| it.will_resume.set(true)));
        // SAFETY: we hold the only `run_ref`, and cleared `SUSPENDED` before the poll.
        (self.suspended).with_mut(|next| unsafe { *next = Some(NextPoll { run_ref, key }) });
        match self.state.fetch_or(SUSPENDED, AcqRel) {
            0 => self.wake_as(Abandoned),
            // SAFETY: this thread set the second flag.
            before if before & WOKEN != 0 => unsafe { self.resume(|next| next) },
            _ => {}
        }
    }
}

impl NextPoll {
    pub(super) fn first(run_ref: RunRef<VirtualThread>) -> Self {
        Self { run_ref, key: None }
    }
}

impl Runnable for NextPoll {
    fn run(self, name: Option<&str>) -> RunOutcome {
        let raw = self.run_ref.raw().clone();
        let thread = raw.shared();
        raw.set_position(position::NOT_QUEUED);
        // This poll answers all the wake-ups so far.
        thread.state.fetch_and(!(SUSPENDED | WOKEN), AcqRel);
        match self.run_ref.run(name) {
            Step::Again(run_ref, outcome) => {
                thread.suspend(run_ref, self.key);
                outcome
            }
            Step::Last(outcome) => {
                self.key.map(|key| thread.pool.virtual_threads.remove(key));
                outcome
            }
        }
    }

    fn raw(&self) -> Option<&RawTask> {
        Some(self.run_ref.raw().erased())
    }
}

impl Runnable for Abandoned {
    fn run(self, name: Option<&str>) -> RunOutcome {
        self.0.run_ref.raw().cancel();
        self.0.run(name)
    }

    fn raw(&self) -> Option<&RawTask> {
        self.0.raw()
    }
}
