//! Who may compute.
//!
//! There are `parallelism` seats. A worker takes one before it takes work, and gives it up when it
//! finds none, so a caller of `invoke` can have the seat of any idle worker.
//!
//! A thread that blocks *lends* its seat, and afterwards *reclaims* it without asking: it may hold
//! a lock that everybody who is seated is waiting for. The pool is then overfull, until the next
//! worker to finish a task stands up.

use executor_core::ConfigError;
use executor_core::sync::Ordering::{AcqRel, Acquire, Relaxed};
use executor_core::sync::{AtomicU64, AtomicUsize};

/// The limit on the parallelism, and on the spare threads. It is the JDK's.
pub(crate) const MAX_THREADS: usize = 32_767;

// Each word holds two counts, so that moving from one to the other is one step.
const LOW: u64 = 1;
const HIGH: u64 = 1 << 32;

fn halves(word: &AtomicU64) -> (usize, usize) {
    let word = word.load(Acquire);
    ((word % HIGH) as usize, (word / HIGH) as usize)
}

/// What a thread at a desk is doing. The values are what it adds to `Seats::modes`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u64)]
pub(crate) enum Mode {
    Idle = 0,
    Running = LOW,
    /// In the middle of a task, but joining or in `managed_block`.
    Waiting = HIGH,
}

pub(crate) struct Seats {
    parallelism: AtomicUsize,
    /// How many are taken, and how many are lent.
    seats: AtomicU64,
    /// How many threads are running, and how many are waiting.
    modes: AtomicU64,
}

pub(crate) fn check_parallelism(parallelism: usize) -> Result<(), ConfigError> {
    match parallelism {
        1..=MAX_THREADS => Ok(()),
        _ => Err(ConfigError::new(format!(
            "parallelism is {parallelism}; it must be from 1 to {MAX_THREADS}"
        ))),
    }
}

impl Seats {
    pub(super) fn new(parallelism: usize) -> Self {
        Self {
            parallelism: AtomicUsize::new(parallelism),
            seats: AtomicU64::new(0),
            modes: AtomicU64::new(0),
        }
    }

    #[inline]
    pub(crate) fn parallelism(&self) -> usize {
        self.parallelism.load(Relaxed)
    }

    pub(super) fn set_parallelism(&self, parallelism: usize) {
        self.parallelism.store(parallelism, Relaxed);
    }

    #[inline]
    pub(crate) fn has_vacancy(&self) -> bool {
        halves(&self.seats).0 < self.parallelism()
    }

    #[inline]
    pub(crate) fn is_overfull(&self) -> bool {
        halves(&self.seats).0 > self.parallelism()
    }

    /// Whether none is taken or lent.
    pub(super) fn are_unused(&self) -> bool {
        halves(&self.seats) == (0, 0)
    }

    pub(super) fn lent(&self) -> usize {
        halves(&self.seats).1
    }

    pub(crate) fn try_take(&self) -> bool {
        let mut seen = self.seats.load(Relaxed);
        while ((seen % HIGH) as usize) < self.parallelism() {
            match (self.seats).compare_exchange(seen, seen + LOW, AcqRel, Relaxed) {
                Ok(_) => return true,
                Err(actual) => seen = actual,
            }
        }
        false
    }

    pub(crate) fn give_up(&self) {
        self.seats.fetch_sub(LOW, AcqRel);
    }

    pub(crate) fn lend(&self) {
        self.seats.fetch_add(HIGH - LOW, AcqRel);
    }

    pub(crate) fn reclaim(&self) {
        self.seats.fetch_sub(HIGH - LOW, AcqRel);
    }

    pub(crate) fn change_mode(&self, from: Mode, to: Mode) {
        (self.modes).fetch_add((to as u64).wrapping_sub(from as u64), AcqRel);
    }

    pub(crate) fn running(&self) -> usize {
        halves(&self.modes).0
    }

    /// How many more threads could be running.
    #[inline]
    pub(crate) fn not_running(&self) -> usize {
        self.parallelism().saturating_sub(self.running())
    }

    pub(crate) fn active(&self) -> usize {
        let (running, waiting) = halves(&self.modes);
        running + waiting
    }
}
