//! A worker's budget for making more of its work stealable than thieves are asking for.
//!
//! A `join` that just calls its closures hides the second for as long as the first takes, and nobody
//! knows beforehand how long that is. Pushing every job would make a fine recursion ten times
//! slower. So a worker earns tokens as time passes, and spends one on each extra push, as in token
//! bucket and heartbeat scheduling. A computation with few joins for its length then pushes them
//! all, and no computation spends more than about a hundredth of its time on this.

use executor_core::Clock;
use executor_core::runtime::Moment;
use executor_core::sync::MODELLED;
use std::cell::Cell;

/// A hundred times what a push costs.
const NANOS_PER_TOKEN: u128 = 4096;
/// How many tokens can be saved up. The model checker has no time, and so no tokens.
const CAPACITY: usize = if MODELLED { 0 } else { 4096 };
/// Reading the clock costs as much as a push, so an empty bucket does it once in this many requests.
const REQUESTS_PER_REFILL: u32 = 64;

pub(crate) struct Tokens {
    left: Cell<usize>,
    refusals: Cell<u32>,
    refilled_at: Cell<Moment>,
}

impl Tokens {
    /// Creates a full bucket.
    pub(crate) fn new() -> Self {
        Self {
            left: Cell::new(CAPACITY),
            refusals: Cell::new(0),
            refilled_at: Cell::new(Moment::ORIGIN),
        }
    }

    #[inline]
    pub(crate) fn take_one(&self) -> bool {
        if self.left.get() == 0 {
            self.refill_now_and_then();
        }
        self.left.replace(self.left.get().saturating_sub(1)) > 0
    }

    /// Takes half of the tokens, or `wanted` if that is less. Returns how many.
    pub(crate) fn take_half(&self, wanted: usize) -> usize {
        match self.left.get() {
            0 | 1 => self.refill_now_and_then(),
            _ => self.refill(),
        }
        let taken = wanted.min(self.left.get() / 2);
        self.left.set(self.left.get() - taken);
        taken
    }

    #[inline]
    fn refill_now_and_then(&self) {
        self.refusals.set(self.refusals.get().wrapping_add(1));
        if self.refusals.get() % REQUESTS_PER_REFILL == 0 {
            self.refill();
        }
    }

    #[cold]
    pub(crate) fn refill(&self) {
        if !MODELLED {
            self.refill_at(Clock::system().moment());
        }
    }

    /// Adds what has been earned by `now`.
    pub(crate) fn refill_at(&self, now: Moment) {
        let earned = now.since(self.refilled_at.get()).as_nanos() / NANOS_PER_TOKEN;
        if earned > 0 {
            self.refilled_at.set(now);
            let total = self.left.get() as u128 + earned;
            self.left.set(total.min(CAPACITY as u128) as usize);
        }
    }
}
