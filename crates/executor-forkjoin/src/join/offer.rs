//! The second closure of a `join`, on offer to other threads while it lies on its owner's stack.
//!
//! # Why no pointer dangles
//!
//! Pointers to an offer are in three places: its owner's deque, the thread that has stolen it, and
//! the `parent` of each offer that the thief makes while it runs it.
//!
//! 1. [`Offers::offer_during`] does not return, and cannot be unwound, until it has popped the
//!    offer back or has seen it `DONE`. The deque gives the pointer to exactly one taker.
//! 2. Only the thief sets `DONE`, and that is its last use of the offer. It has cloned the owner's
//!    parker and withdrawn the pointer from its [`Board`] before.
//! 3. The thief makes its own offers inside the stolen closure, so by rule 1 they end first. While
//!    an offer lives, then, so do all its ancestors.
//!
//! # Whom a joiner helps
//!
//! A joiner whose offer was stolen runs only descendants of that offer, which it would have to
//! wait for anyway. So it never runs a stranger that wants a mutex which the joiner holds, and its
//! stack is no deeper than the recursion.
//!
//! A thread's deque is empty when it starts a stolen offer, and again when it has finished it:
//! either the thread was idle, or its newest offer had been stolen, and thieves take the oldest
//! first. So everything on a board descends from the offer that the board's owner is running. The
//! helper checks that offer's ancestry and steals under one lock, which keeps the owner from
//! moving on in between.
//!
//! # Why a joiner is woken
//!
//! The joiner swaps `PENDING` for `ASLEEP` and the thief swaps in `DONE`, on one word. If the
//! thief is second it sees `ASLEEP` and grants the permit; if it is first, the joiner stays awake.
#![allow(unsafe_code)]

use crate::queue::{Deque, Source, Stealer};
use executor_core::sync::Ordering::{Acquire, Relaxed, Release, SeqCst};
use executor_core::sync::{
    Arc, AtomicBool, AtomicU32, CachePadded, Mutex, Parker, UnsafeCell, fence,
};
use std::cell::Cell;
use std::ptr::NonNull;
use std::{iter, mem, process};

const PENDING: u32 = 0;
/// Pending, and the owner needs a wake-up to learn of any change.
const ASLEEP: u32 = 1;
const DONE: u32 = 2;

/// A closure that another thread may run.
pub(crate) struct Offer<'a> {
    state: AtomicU32,
    /// Whoever takes the offer from the deque may call it.
    work: UnsafeCell<&'a mut (dyn FnMut() + Send)>,
    /// Never written. The cell lets the model checker see a read that comes too late.
    kin: UnsafeCell<Kin<'a>>,
}

#[derive(Clone, Copy)]
struct Kin<'a> {
    owner: &'a Arc<Parker>,
    /// The stolen offer that the owner was running when it made this one.
    parent: Option<OfferRef>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct OfferRef(NonNull<Offer<'static>>);

// SAFETY: through it another thread uses an atomic, reads `Kin`, whose parker is `Sync`, and calls
// a closure that is `Send`, which only the one taker does.
unsafe impl Send for OfferRef {}

/// The sole right to run an offer, which lives until that is done.
#[must_use = "its owner waits for it"]
pub(crate) struct Stolen(OfferRef);

/// One thread's offers, as the others see them.
pub(crate) struct Board {
    stealer: Stealer<OfferRef>,
    /// The innermost stolen offer that the owner is running. It is alive while this is locked.
    running: Mutex<Option<OfferRef>>,
    /// Whether the owner has enough on offer: the flag that every `join` reads. Only a hint.
    is_full: CachePadded<AtomicBool>,
}

/// One thread's offers, as it sees them itself.
pub(crate) struct Offers {
    deque: Deque<OfferRef>,
    board: Arc<Board>,
    /// A copy of `Board::running`, which only this thread writes.
    running: Cell<Option<OfferRef>>,
}

/// Turns an unwinding into an abort. Memory that other threads use must not be freed.
struct NoUnwinding;

impl Drop for NoUnwinding {
    fn drop(&mut self) {
        process::abort();
    }
}

impl Offers {
    pub(crate) fn new() -> Self {
        let deque = Deque::new_lifo();
        let board = Arc::new(Board {
            stealer: deque.stealer(),
            running: Mutex::new(None),
            is_full: CachePadded::default(),
        });
        Self {
            deque,
            board,
            running: Cell::new(None),
        }
    }

    pub(crate) fn board(&self) -> &Arc<Board> {
        &self.board
    }

    /// Offers `work` while `meanwhile` runs. If it is stolen, calls `pass_time` until it is done.
    ///
    /// Otherwise `work` is not called. If any of the three unwinds, the process aborts.
    #[inline]
    pub(crate) fn offer_during(
        &self,
        owner: &Arc<Parker>,
        work: &mut (dyn FnMut() + Send),
        meanwhile: impl FnOnce(),
        mut pass_time: impl FnMut(&Offer<'_>),
    ) {
        let parent = self.running.get();
        let offer = Offer {
            state: AtomicU32::new(PENDING),
            work: UnsafeCell::new(work),
            kin: UnsafeCell::new(Kin { owner, parent }),
        };
        let no_unwinding = NoUnwinding;
        self.deque.push(offer.to_ref());
        // Before the fence in `meanwhile`: `open_if_fewer_than` then sees any steal that this hides.
        self.board.is_full.store(true, Relaxed);
        meanwhile();

        // Newer offers have ended by rule 1, and if this one was stolen then so were the older.
        let taken_back = self.deque.pop();
        self.board.is_full.store(false, Relaxed);
        match taken_back {
            Some(newest) => assert!(newest == offer.to_ref()),
            None => {
                while !offer.is_done() {
                    pass_time(&offer);
                }
            }
        }
        // The memory is ours again. Saying so has the model checker test rules 1 and 2.
        offer.work.with_mut(|_| ());
        offer.kin.with_mut(|_| ());
        mem::forget(no_unwinding);
    }

    /// Lets the next `join` make an offer too, unless there are `enough`.
    #[inline]
    pub(crate) fn open_if_fewer_than(&self, enough: usize) {
        if self.deque.len() < enough {
            self.board.is_full.store(false, Relaxed);
        }
    }

    /// Runs a stolen offer, then calls `before_release`, then lets its owner go on.
    pub(crate) fn run(&self, Stolen(stolen): Stolen, before_release: impl FnOnce()) {
        let no_unwinding = NoUnwinding;
        let outer = self.set_running(Some(stolen));
        // SAFETY: the offer lives until we set `DONE` (rule 1), and we are its only taker.
        let owner = unsafe {
            let offer = stolen.0.as_ref();
            offer.work.with_mut(|work| (*work)());
            Arc::clone(offer.kin().owner)
        };
        self.set_running(outer);
        mem::forget(no_unwinding);
        before_release();
        // SAFETY: it is still alive. This borrows only the atomic, which may be freed as soon as
        // the swap has happened, just as the count of an `Arc` may.
        if unsafe { &(*stolen.0.as_ptr()).state }.swap(DONE, Release) == ASLEEP {
            owner.unpark();
        }
    }

    fn set_running(&self, offer: Option<OfferRef>) -> Option<OfferRef> {
        *self.board.running.lock() = offer;
        self.running.replace(offer)
    }

    /// Wakes the nearest joiner that is asleep and may take our offers. Call it behind a fence.
    pub(crate) fn wake_a_helper(&self) {
        // SAFETY: `run` is further down this thread's stack, and has not set `DONE` yet.
        let mut lineage = unsafe { lineage(self.running.get()) };
        if let Some(offer) = lineage.find(|offer| offer.rouse()) {
            offer.kin().owner.unpark();
        }
    }
}

/// `offer` and its ancestors.
///
/// # Safety
///
/// `offer` must live for `'a`. By rule 3 its ancestors then do too.
unsafe fn lineage<'a>(offer: Option<OfferRef>) -> impl Iterator<Item = &'a Offer<'a>> {
    // SAFETY: as required.
    let follow = |offer: Option<OfferRef>| offer.map(|offer| unsafe { offer.0.cast().as_ref() });
    iter::successors(follow(offer), move |offer: &&Offer<'a>| {
        follow(offer.kin().parent)
    })
}

impl Board {
    #[inline]
    pub(crate) fn is_full(&self) -> &AtomicBool {
        &self.is_full
    }

    pub(crate) fn is_empty(&self) -> bool {
        Source::is_empty(&self.stealer)
    }

    /// Takes the oldest offer, which is the largest.
    pub(crate) fn steal(&self) -> Option<Stolen> {
        let offer = self.stealer.take_oldest()?;
        self.is_full.store(false, Relaxed);
        Some(Stolen(offer))
    }

    /// Like [`Self::steal`], but only an offer that `awaited` must itself wait for.
    pub(crate) fn steal_for(&self, awaited: &Offer<'_>) -> Option<Stolen> {
        if self.is_empty() {
            return None;
        }
        let running = self.running.lock();
        // SAFETY: its thief needs this lock before it can set `DONE` (rule 2).
        let is_related = unsafe { lineage(*running) }.any(|kin| kin.to_ref() == awaited.to_ref());
        is_related.then(|| self.steal())?
    }
}

impl<'a> Offer<'a> {
    fn to_ref(&self) -> OfferRef {
        OfferRef(NonNull::from(self).cast())
    }

    fn kin(&self) -> Kin<'a> {
        // SAFETY: nobody writes it.
        self.kin.with(|kin| unsafe { *kin })
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.state.load(Acquire) == DONE
    }

    /// Sleeps until the offer is done or has a new descendant, unless `last_look` finds one.
    ///
    /// This thread writes `ASLEEP` and then looks; an offerer pushes and then reads the state.
    /// Each has a fence in between, so one of them sees the other.
    pub(crate) fn sleep(&self, last_look: impl FnOnce() -> Option<Stolen>) -> Option<Stolen> {
        (self
            .state
            .compare_exchange(PENDING, ASLEEP, Relaxed, Relaxed))
        .ok()?;
        fence(SeqCst);
        let found = last_look();
        if found.is_none() {
            self.kin().owner.park(None);
        }
        self.rouse();
        found
    }

    /// Returns whether the owner was asleep, or about to be.
    fn rouse(&self) -> bool {
        self.state.load(Relaxed) == ASLEEP
            && (self
                .state
                .compare_exchange(ASLEEP, PENDING, Relaxed, Relaxed))
            .is_ok()
    }
}
