//! How long to keep trying before going to sleep.

use super::{MODELLED, backend, yield_now};
use std::hint::spin_loop;
use std::time::Duration;

/// Rounds of spinning, each twice as long as the last: about two microseconds in all.
const SPINS: u32 = 6;
/// Rounds in which the CPU is offered to other threads, which may be the ones we wait for.
const YIELDS: u32 = 6;
const DISTANCE_SPINS: u32 = 150;
const SHORTEST_SLEEP: Duration = Duration::from_micros(20);
const SLEEP_DOUBLINGS: u32 = 6;
const LINGERING_ROUNDS: u32 = 90;

/// Paces a loop that waits for another thread.
///
/// Being woken costs tens of microseconds, so a waiter first spends a few on looking again.
#[derive(Debug, Default)]
pub struct Backoff {
    round: u32,
}

impl Backoff {
    /// Starts with the shortest pause.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// Spins or yields, or returns `false` because it is time to park.
    #[inline]
    pub fn snooze(&mut self) -> bool {
        if MODELLED || self.round >= SPINS + YIELDS {
            return false;
        }
        if self.round < SPINS {
            (0..1 << self.round).for_each(|_| spin_loop());
        } else {
            yield_now();
        }
        self.round += 1;
        true
    }

    /// Lets the other end of a busy queue get some hundred items ahead, in about four microseconds.
    ///
    /// Two threads that follow each other item by item fight over every cache line, and are five
    /// times slower than two that keep their distance.
    pub fn keep_distance() {
        if !MODELLED {
            yield_now();
            (0..DISTANCE_SPINS).for_each(|_| spin_loop());
        }
    }

    /// Like [`stand_aside`](Self::stand_aside), but returns `false` after a tenth of a second.
    pub fn linger(&mut self) -> bool {
        let has_patience = self.round < if MODELLED { 1 } else { LINGERING_ROUNDS };
        if has_patience {
            self.stand_aside();
        }
        has_patience
    }

    /// For a wait that nobody will end with a wake-up: yields, then sleeps longer and longer.
    ///
    /// It does not spin. The thread in our way has the cache lines, and gets on fastest alone.
    pub fn stand_aside(&mut self) {
        match self.round.checked_sub(YIELDS) {
            None => yield_now(),
            Some(sleeps) => backend::sleep(SHORTEST_SLEEP * (1 << sleeps.min(SLEEP_DOUBLINGS))),
        }
        self.round = self.round.saturating_add(1);
    }
}
