//! The place in a task's cell for its outcome, or else for the chain that is to be fed with that.
//!
//! ```text
//!            put               chain_or_init
//! EMPTY ------------> FULL -------------------> CHAINED
//!   +----------------------------------------------^
//! ```
//!
//! Whichever leaves `EMPTY` first decides: the chain is made with the outcome, or `put` hands the
//! outcome back to be fed to the chain. A lock would add three atomic operations to each task.
//!
//! The outcome belongs to the one caller of `put` until that sets `FULL`, and for good if it cannot.
//! After `FULL` it belongs to `take`, or to the first `chain_or_init`, which never overlap.
#![allow(unsafe_code)]

use super::outcome::Outcome;
use executor_core::sync::Ordering::{AcqRel, Acquire, Relaxed};
use executor_core::sync::{AtomicU32, MODELLED, Mutex, UnsafeCell};
use std::sync::OnceLock;

const EMPTY: u32 = 0;
const FULL: u32 = 1;
const CHAINED: u32 = 2;

pub(super) struct Slot<C> {
    state: AtomicU32,
    outcome: UnsafeCell<Option<Outcome>>,
    /// Held from before `CHAINED` is set until `chain` is.
    chaining: Mutex<()>,
    chain: OnceLock<C>,
}

// SAFETY: an outcome is `Send`, and has one owner at a time, as the module's comment says.
unsafe impl<C: Send + Sync> Sync for Slot<C> {}

impl<C> Slot<C> {
    #[inline]
    pub(super) fn new() -> Self {
        Self {
            state: AtomicU32::new(EMPTY),
            outcome: UnsafeCell::new(None),
            chaining: Mutex::new(()),
            chain: OnceLock::new(),
        }
    }

    #[inline]
    pub(super) fn is_chained(&self) -> bool {
        self.state.load(Relaxed) == CHAINED
    }

    /// Stores the outcome, or hands it back because there is a chain.
    ///
    /// # Safety
    ///
    /// It is called at most once.
    #[inline]
    pub(super) unsafe fn put(&self, outcome: Outcome) -> Result<(), Outcome> {
        // SAFETY: nobody else touches the outcome before `FULL`, which only this call sets.
        self.outcome
            .with_mut(|place| unsafe { place.write(Some(outcome)) });
        match self.state.compare_exchange(EMPTY, FULL, AcqRel, Relaxed) {
            Ok(_) => Ok(()),
            // SAFETY: `FULL` will never be set.
            Err(_) => unsafe { self.read() }.map_or(Ok(()), Err),
        }
    }

    /// Takes the outcome, if it is here.
    ///
    /// # Safety
    ///
    /// If `put` is ever called, no other call of this or of `chain_or_init` overlaps with this one.
    #[inline]
    pub(super) unsafe fn take(&self) -> Option<Outcome> {
        // SAFETY: `put` is done with it, and the caller excludes the others.
        (self.state.load(Acquire) == FULL).then(|| unsafe { self.read() })?
    }

    /// The chain. The first call makes it, of the outcome if that is here.
    pub(super) fn chain_or_init(&self, make: impl FnOnce(Option<Outcome>) -> C) -> &C {
        // A model checker cannot see that a `OnceLock` orders anything, so it goes through the lock.
        (self.chain.get().filter(|_| !MODELLED)).unwrap_or_else(|| {
            let _chaining = self.chaining.lock();
            self.chain.get_or_init(|| {
                let is_full = self.state.swap(CHAINED, AcqRel) == FULL;
                // SAFETY: `put` is done with it, this runs once, and no `take` overlaps.
                make(is_full.then(|| unsafe { self.read() }).flatten())
            })
        })
    }

    /// # Safety
    ///
    /// The caller owns the outcome.
    #[inline]
    unsafe fn read(&self) -> Option<Outcome> {
        // SAFETY: as required.
        self.outcome.with_mut(|place| unsafe { (*place).take() })
    }
}
