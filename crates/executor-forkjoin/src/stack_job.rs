//! The second closure of a `join`, which other threads may steal while it lies on its owner's stack.
//!
//! # Why no pointer dangles
//!
//! Pointers to a job are in three places: its owner's deque, the thread that has stolen it, and the
//! `parent` of each job that the thief pushes while it runs it.
//!
//! 1. [`JoinDeque::push_during`] does not return, and cannot be unwound, until it has popped the job
//!    back or has seen it `DONE`. The deque gives the pointer to exactly one taker.
//! 2. Only the thief sets `DONE`, and that is its last use of the job. It has cloned the owner's
//!    parker and withdrawn the pointer from its [`JoinStealer`] before.
//! 3. The thief pushes its own jobs inside the stolen closure, so by rule 1 they end first. While a
//!    job lives, then, so do all its ancestors.
//!
//! # Whom a joiner helps
//!
//! A joiner whose job was stolen runs only descendants of that job, which it would have to wait for
//! anyway. So it never runs unrelated code that wants a mutex which the joiner holds, and its stack
//! is no deeper than the recursion.
//!
//! A thread's deque is empty when it starts a stolen job, and again when it has finished it: either
//! the thread was idle, or its newest job had been stolen, and thieves take the oldest first. So
//! everything in a deque descends from the job that its owner is running. The helper checks that
//! job's ancestry and steals under one lock, which keeps the owner from moving on in between.
//!
//! # How a joiner sleeps
//!
//! The joiner swaps `PENDING` for `ASLEEP`, and releases its permit. Whoever ends `ASLEEP` reacquires
//! that permit for it, and wakes it:
//!
//! - The thief, by swapping in `DONE`. If no permit was free, the thief then finds the pool over its
//!   limit and releases its own. So no more threads compute than the parallelism allows.
//! - A thread that pushes a descendant, but only if a permit is free.
//!
//! # With fixed threads
//!
//! There a waiter *parks* instead: its state names its pool, and it reacquires its own permit, which
//! nobody else can use. The job may stand for a [group](crate::group), whose owner can be in another
//! pool or in none. Such a waiter may also start a part while its deque has older jobs. Helpers are
//! then still shown the job that it was running before, which cannot end before the old or the new.
#![allow(unsafe_code)]

mod fixed;

use crate::permits::Permits;
use crate::queue::{Deque, Source, Stealer};
use executor_core::sync::Ordering::{AcqRel, Acquire, Relaxed, Release};
use executor_core::sync::{Arc, AtomicBool, AtomicUsize, CachePadded, Mutex, Parker, UnsafeCell};
use std::cell::Cell;
use std::ptr::{self, NonNull};
use std::{iter, mem, process};

const PENDING: usize = 0;
/// Pending, and the owner has no permit and needs a wake-up.
const ASLEEP: usize = 1;
const DONE: usize = 2;

/// The state of a pending job whose owner is parked in the pool of `permits`, or outside any.
fn parked_in(permits: Option<&Permits>) -> usize {
    permits.map_or(DONE + 1, |permits| ptr::from_ref(permits).addr())
}

/// A closure that another thread may run.
pub(crate) struct StackJob<'a> {
    state: AtomicUsize,
    /// Whoever takes the job from the deque may call it.
    work: UnsafeCell<&'a mut (dyn FnMut() + Send)>,
    /// Never written. The cell lets the model checker see a read that comes too late.
    links: UnsafeCell<Links<'a>>,
}

#[derive(Clone, Copy)]
struct Links<'a> {
    owner: &'a Arc<Parker>,
    /// The stolen job that the owner was running when it pushed this one.
    parent: Option<JobRef>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct JobRef(NonNull<StackJob<'static>>);

// SAFETY: through it another thread uses an atomic, reads `Links`, whose parker is `Sync`, and calls
// a closure that is `Send`, which only the one taker does.
unsafe impl Send for JobRef {}

/// The sole right to run a job, which lives until that is done.
#[must_use = "its owner waits for it"]
pub(crate) struct StolenJob(JobRef);

/// The thieves' end of one thread's jobs.
pub(crate) struct JoinStealer {
    stealer: Stealer<JobRef>,
    /// A job that the owner is running, and that cannot end before those in the deque. It is alive
    /// while this is locked.
    running: Mutex<Option<JobRef>>,
    /// Whether the owner has pushed enough jobs: the flag that every `join` reads. Only a hint.
    pub(crate) is_full: CachePadded<AtomicBool>,
}

/// The owner's end of one thread's jobs.
pub(crate) struct JoinDeque {
    deque: Deque<JobRef>,
    pub(crate) shared: Arc<JoinStealer>,
    /// A copy of `JoinStealer::running`, which only this thread writes.
    shown: Cell<Option<JobRef>>,
    /// The innermost job of another thread that this one is running.
    running: Cell<Option<JobRef>>,
    /// Set whenever this thread wakes a joiner, for whoever times its work.
    pub(crate) has_woken: Cell<bool>,
}

/// Turns an unwinding into an abort. Memory that other threads use must not be freed.
pub(crate) struct AbortOnUnwind;

impl Drop for AbortOnUnwind {
    fn drop(&mut self) {
        process::abort();
    }
}

impl JoinDeque {
    pub(crate) fn new() -> Self {
        let deque = Deque::new_lifo();
        let shared = Arc::new(JoinStealer {
            stealer: deque.stealer(),
            running: Mutex::new(None),
            is_full: CachePadded::default(),
        });
        Self {
            deque,
            shared,
            shown: Cell::new(None),
            running: Cell::new(None),
            has_woken: Cell::new(false),
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.deque.len()
    }

    /// Lets thieves take `work` while `meanwhile` runs. If one does, calls `wait` until it is done.
    ///
    /// Otherwise `work` is not called. If any of the three unwinds, the process aborts.
    #[inline]
    pub(crate) fn push_during(
        &self,
        owner: &Arc<Parker>,
        work: &mut (dyn FnMut() + Send),
        meanwhile: impl FnOnce(),
        mut wait: impl FnMut(&StackJob<'_>),
    ) {
        let parent = self.running.get();
        let job = StackJob {
            state: AtomicUsize::new(PENDING),
            work: UnsafeCell::new(work),
            links: UnsafeCell::new(Links { owner, parent }),
        };
        let abort_on_unwind = AbortOnUnwind;
        self.deque.push(job.to_ref());
        // Before the fence in `meanwhile`, behind which the owner sees any steal that this hides.
        self.shared.is_full.store(true, Relaxed);
        meanwhile();

        // Newer jobs have ended by rule 1, and if this one was stolen then so were the older.
        match self.deque.pop() {
            Some(newest) => assert!(newest == job.to_ref()),
            None => {
                self.shared.is_full.store(false, Relaxed);
                while !job.is_done() {
                    wait(&job);
                }
            }
        }
        // The memory is ours again. Saying so has the model checker test rules 1 and 2.
        job.work.with_mut(|_| ());
        job.links.with_mut(|_| ());
        mem::forget(abort_on_unwind);
    }

    /// Runs a stolen job, then calls `before_done`, then lets its owner go on.
    pub(crate) fn run(&self, stolen: StolenJob, permits: &Permits, before_done: impl FnOnce()) {
        let StolenJob(JobRef(stolen)) = stolen;
        // SAFETY: the job lives until we set `DONE` (rule 1), and we are its only taker.
        unsafe {
            let job = stolen.as_ref();
            self.run_as_part_of(job, || job.work.with_mut(|work| (*work)()));
        }
        before_done();
        // SAFETY: the same.
        let (before, owner) = unsafe { set_done(stolen) };
        if before == ASLEEP {
            permits.reacquire();
        }
        if before != PENDING {
            self.wake(&owner);
        }
    }

    /// Calls `body`, whose jobs then descend from `job`. If it unwinds, the process aborts.
    pub(crate) fn run_as_part_of(&self, job: &StackJob<'_>, body: impl FnOnce()) {
        let (job, abort_on_unwind) = (Some(job.to_ref()), AbortOnUnwind);
        let outer = self.running.replace(job);
        let outer_shown = (self.len() == 0).then(|| self.show(job));
        body();
        if let Some(shown) = outer_shown {
            self.show(shown);
        }
        self.running.set(outer);
        mem::forget(abort_on_unwind);
    }

    fn wake(&self, joiner: &Parker) {
        self.has_woken.set(true);
        joiner.unpark();
    }

    fn show(&self, job: Option<JobRef>) -> Option<JobRef> {
        *self.shared.running.lock() = job;
        self.shown.replace(job)
    }

    /// Wakes the nearest sleeping joiner that may take our jobs, if there is one and a permit is
    /// free. Call it behind a fence, and signal the pool if it returns `false`.
    pub(crate) fn wake_helper(&self, permits: &Permits) -> bool {
        // SAFETY: `run_as_part_of` is further down this thread's stack, and is borrowing the job.
        let mut ancestors = unsafe { ancestors(self.shown.get()) };
        let woken =
            ancestors.find(|it| it.try_end_sleep(permits) || it.try_end_park(Some(permits)));
        woken.map(|job| self.wake(job.links().owner)).is_some()
    }
}

/// Marks `job` as done. Returns its state before that, and its owner.
///
/// # Safety
///
/// Its owner must be waiting for this, and the job must not be used afterwards.
unsafe fn set_done(job: NonNull<StackJob<'_>>) -> (usize, Arc<Parker>) {
    // SAFETY: it is alive until the swap.
    let owner = Arc::clone(unsafe { job.as_ref() }.links().owner);
    // SAFETY: this borrows only the atomic, which may be freed as soon as the swap has happened,
    // just as the count of an `Arc` may.
    let before = unsafe { &(*job.as_ptr()).state }.swap(DONE, Release);
    (before, owner)
}

/// `job` and its ancestors.
///
/// # Safety
///
/// `job` must live for `'a`. By rule 3 its ancestors then do too.
unsafe fn ancestors<'a>(job: Option<JobRef>) -> impl Iterator<Item = &'a StackJob<'a>> {
    // SAFETY: as required.
    let follow = |job: Option<JobRef>| job.map(|job| unsafe { job.0.cast().as_ref() });
    iter::successors(follow(job), move |job: &&StackJob<'a>| {
        follow(job.links().parent)
    })
}

impl JoinStealer {
    pub(crate) fn is_empty(&self) -> bool {
        Source::is_empty(&self.stealer)
    }

    /// Takes the oldest job, which is the largest.
    pub(crate) fn steal(&self) -> Option<StolenJob> {
        let job = self.stealer.take_oldest()?;
        self.is_full.store(false, Relaxed);
        Some(StolenJob(job))
    }

    /// Calls `take` if there are jobs here that descend from `awaited`, and only such jobs.
    pub(crate) fn if_part_of<T>(
        &self,
        awaited: &StackJob<'_>,
        take: impl FnOnce(&Self) -> Option<T>,
    ) -> Option<T> {
        if self.is_empty() {
            return None;
        }
        let running = self.running.lock();
        // SAFETY: its thief needs this lock before it can set `DONE` (rule 2).
        let is_part = unsafe { ancestors(*running) }.any(|job| job.to_ref() == awaited.to_ref());
        is_part.then(|| take(self))?
    }
}

impl<'a> StackJob<'a> {
    fn to_ref(&self) -> JobRef {
        JobRef(NonNull::from(self).cast())
    }

    fn links(&self) -> Links<'a> {
        // SAFETY: nobody writes it.
        self.links.with(|links| unsafe { *links })
    }

    #[inline]
    pub(crate) fn is_done(&self) -> bool {
        self.state.load(Acquire) == DONE
    }

    /// Marks the owner as asleep, unless the job is done. The owner must then release its permit.
    pub(crate) fn begin_sleep(&self) -> bool {
        (self
            .state
            .compare_exchange(PENDING, ASLEEP, Relaxed, Relaxed))
        .is_ok()
    }

    pub(crate) fn is_asleep(&self) -> bool {
        self.state.load(Acquire) == ASLEEP
    }

    /// Ends the owner's sleep if a permit is free for it. A failure may have held that permit for a
    /// moment, so the pool must then be signalled.
    pub(crate) fn try_end_sleep(&self, permits: &Permits) -> bool {
        if !self.is_asleep() || !permits.try_reacquire() {
            return false;
        }
        let ended = (self.state).compare_exchange(ASLEEP, PENDING, AcqRel, Relaxed);
        ended.inspect_err(|_| permits.release_to_block()).is_ok()
    }

    /// Undoes [`begin_park`](Self::begin_park). Returns whether the owner was parked in that pool.
    pub(crate) fn try_end_park(&self, permits: Option<&Permits>) -> bool {
        let parked = parked_in(permits);
        self.state.load(Relaxed) == parked
            && (self
                .state
                .compare_exchange(parked, PENDING, AcqRel, Relaxed))
            .is_ok()
    }
}
