//! The word that tells a supplier whether it must wake anybody.
//!
//! A searching waiter holds a *lease*: a time until which suppliers leave the sleepers alone. A
//! spinner renews it every microsecond or two, so one that has been preempted soon loses it.

use crate::sync::Ordering::Relaxed;
use crate::sync::{AtomicU64, MODELLED, nanos};
use std::cell::Cell;

/// Set while there is a sleeper that any supply wakes.
pub(super) const SLEEPERS: u64 = 1;
/// Set while there is a sleeper that only a plentiful supply wakes.
pub(super) const BATCHERS: u64 = 1 << 1;
const FLAGS: u64 = SLEEPERS | BATCHERS;
/// Marks the lease of a thread that has been woken and has not run yet.
const WAKING: u64 = 1 << 2;
/// The remaining bits are the lease's expiry in nanoseconds, or zero if there is no lease.
const EXPIRY: u64 = !(FLAGS | WAKING);

const SPINNER_LEASE: u64 = 3_000;
/// Well above the usual time that a woken thread takes to run, and well below a time slice.
const WAKING_LEASE: u64 = 200_000;

/// A supplier that comes twice within this time is in a burst. It will be back at once, so it
/// reads the clock only every [`BURST_STRIDE`] times: a reading costs as much as passing an item.
const BURST_GAP: u64 = 2_000;
const BURST_STRIDE: u32 = 16;

thread_local! {
    /// When this thread last checked a lease, and how many checks it may still skip.
    static LAST_CHECK: Cell<(u64, u32)> = const { Cell::new((0, 0)) };
}

/// The flags and the lease. They share a word so that changes to both have one order.
#[derive(Debug, Default)]
pub(super) struct State(AtomicU64);

/// One reading of a [`State`].
#[derive(Clone, Copy)]
pub(super) struct Snapshot(u64);

/// A lease that a waiter has held. Another may have replaced it since it expired.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Lease(u64);

impl Lease {
    const NONE: Self = Self(0);

    /// Whether it has less than half of a spinner's time left.
    #[inline]
    pub(super) fn needs_renewal(self, now: u64) -> bool {
        self.0 <= now + SPINNER_LEASE / 2
    }
}

impl Snapshot {
    #[inline]
    pub(super) fn has(self, flags: u64) -> bool {
        self.0 & flags != 0
    }

    #[inline]
    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    fn lease(self) -> Lease {
        Lease(self.0 & !FLAGS)
    }

    /// The lease, if it was given to a woken thread.
    pub(super) fn waking_lease(self) -> Lease {
        match self.has(WAKING) {
            true => self.lease(),
            false => Lease::NONE,
        }
    }

    /// Whether a searcher holds a lease that has not expired.
    #[inline]
    pub(super) fn has_searcher(self) -> bool {
        self.lease() != Lease::NONE && nanos() < self.0 & EXPIRY
    }

    /// The same for a supplier. In a burst, it may take an expired lease for valid a few times.
    #[inline]
    pub(super) fn supplier_sees_searcher(self) -> bool {
        if MODELLED || self.lease() == Lease::NONE {
            return self.has_searcher();
        }
        let (last, skips) = LAST_CHECK.get();
        if skips > 0 {
            LAST_CHECK.set((last, skips - 1));
            return true;
        }
        let now = nanos();
        let is_valid = now < self.0 & EXPIRY;
        let is_burst = is_valid && now - last < BURST_GAP;
        LAST_CHECK.set((now, if is_burst { BURST_STRIDE - 1 } else { 0 }));
        is_valid
    }
}

impl State {
    #[inline]
    pub(super) fn load(&self) -> Snapshot {
        Snapshot(self.0.load(Relaxed))
    }

    /// Changes the flags. The caller holds the lock of the lists that they mirror.
    pub(super) fn change_flags(&self, before: u64, after: u64) {
        if before != after {
            self.0.fetch_add(after.wrapping_sub(before), Relaxed);
        }
    }

    /// Puts `next` in place of a lease that `may_replace` accepts. Returns the resulting state.
    #[inline]
    fn replace(
        &self,
        next: Lease,
        may_replace: impl Fn(Lease) -> bool,
    ) -> Result<Snapshot, Snapshot> {
        let with_next = |word| word & FLAGS | next.0;
        let change = |word| may_replace(Snapshot(word).lease()).then(|| with_next(word));
        (self.0.fetch_update(Relaxed, Relaxed, change))
            .map(|before| Snapshot(with_next(before)))
            .map_err(Snapshot)
    }

    /// Takes or extends a spinner's lease from `now`, unless another searcher has a valid one.
    #[inline]
    pub(super) fn renew(&self, own: Lease, now: u64) -> Lease {
        let next = Lease((now + SPINNER_LEASE) & EXPIRY);
        let renewed = self.replace(next, |lease| lease == own || lease.0 <= now);
        renewed.map_or(Lease::NONE, |_| next)
    }

    /// Takes the lease for a thread that is about to be woken. Fails if somebody else has taken
    /// it since `seen` was read.
    pub(super) fn reserve(&self, seen: Snapshot) -> bool {
        let next = Lease((nanos() + WAKING_LEASE) & EXPIRY | WAKING);
        let is_free = |lease| lease == Lease::NONE || lease == seen.lease();
        self.replace(next, is_free).is_ok()
    }

    /// Gives up `own`, if that is still the lease. Returns the resulting state.
    #[inline]
    pub(super) fn release(&self, own: Lease) -> Snapshot {
        let is_own = |lease| own != Lease::NONE && lease == own;
        let (Ok(state) | Err(state)) = self.replace(Lease::NONE, is_own);
        state
    }
}
