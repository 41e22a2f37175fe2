//! Limits how many threads run tasks at once to the pool's parallelism.
//!
//! A worker acquires a permit before it takes work, and releases it when it finds none. So a caller
//! of `invoke` can use the permit of any idle worker.
//!
//! A thread that blocks releases its permit too, and afterwards *reacquires* it without waiting: it
//! may hold a lock that every thread with a permit is waiting for. The pool is then over its limit,
//! until the next worker to finish a task releases its own.

use executor_core::ConfigError;
use executor_core::sync::Ordering::{AcqRel, Acquire, Relaxed};
use executor_core::sync::{AtomicU64, AtomicUsize};

/// The limit on the parallelism, and on the spare threads. It is the JDK's.
pub(crate) const MAX_THREADS: usize = 32_767;

// Each word holds two counts, so that moving from one to the other is one step.
const LOW: u64 = 1;
const HIGH: u64 = 1 << 32;

/// The low and the high count. One can be negative for a moment, and then reads as 0, because a
/// blocked thread's permit is often reacquired by the thread that wakes it, which may come first.
#[inline]
fn counts(word: u64) -> (usize, usize) {
    let low = word as i32;
    let high = (word.wrapping_sub(low as u64) / HIGH) as i32;
    (low.max(0) as usize, high.max(0) as usize)
}

/// What a thread in the pool is doing. The values are what it adds to `Permits::activities`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u64)]
pub(crate) enum Activity {
    Idle = 0,
    Running = LOW,
    /// In the middle of a task, but joining or in `managed_block`.
    Waiting = HIGH,
}

pub(crate) struct Permits {
    parallelism: AtomicUsize,
    /// How many permits are held, and how many blocked threads will reacquire one.
    permits: AtomicU64,
    /// How many threads are running, and how many are waiting.
    activities: AtomicU64,
}

pub(crate) fn check_parallelism(parallelism: usize) -> Result<(), ConfigError> {
    match parallelism {
        1..=MAX_THREADS => Ok(()),
        _ => Err(ConfigError::new(format!(
            "parallelism is {parallelism}; it must be from 1 to {MAX_THREADS}"
        ))),
    }
}

impl Permits {
    pub(crate) fn new(parallelism: usize) -> Self {
        Self {
            parallelism: AtomicUsize::new(parallelism),
            permits: AtomicU64::new(0),
            activities: AtomicU64::new(0),
        }
    }

    #[inline]
    pub(crate) fn parallelism(&self) -> usize {
        self.parallelism.load(Relaxed)
    }

    pub(crate) fn set_parallelism(&self, parallelism: usize) {
        self.parallelism.store(parallelism, Relaxed);
    }

    #[inline]
    pub(crate) fn has_free(&self) -> bool {
        counts(self.permits.load(Acquire)).0 < self.parallelism()
    }

    #[inline]
    pub(crate) fn is_over_limit(&self) -> bool {
        counts(self.permits.load(Acquire)).0 > self.parallelism()
    }

    /// Whether no thread holds a permit or is blocked.
    pub(crate) fn are_unused(&self) -> bool {
        self.permits.load(Acquire) == 0
    }

    pub(crate) fn blocked(&self) -> usize {
        counts(self.permits.load(Acquire)).1
    }

    pub(crate) fn try_acquire(&self) -> bool {
        self.add_if_free(LOW)
    }

    /// For a thread that has a [slot](crate::slots), of which there are as many as permits.
    pub(crate) fn acquire(&self) {
        self.permits.fetch_add(LOW, AcqRel);
    }

    pub(crate) fn release(&self) {
        self.permits.fetch_sub(LOW, AcqRel);
    }

    pub(crate) fn release_to_block(&self) {
        self.permits.fetch_add(HIGH - LOW, AcqRel);
    }

    /// Undoes [`Self::release_to_block`], even if no permit is free.
    pub(crate) fn reacquire(&self) {
        self.permits.fetch_sub(HIGH - LOW, AcqRel);
    }

    pub(crate) fn try_reacquire(&self) -> bool {
        self.add_if_free(LOW.wrapping_sub(HIGH))
    }

    fn add_if_free(&self, change: u64) -> bool {
        let mut seen = self.permits.load(Relaxed);
        while counts(seen).0 < self.parallelism() {
            let next = seen.wrapping_add(change);
            match self.permits.compare_exchange(seen, next, AcqRel, Relaxed) {
                Ok(_) => return true,
                Err(actual) => seen = actual,
            }
        }
        false
    }

    pub(crate) fn change_activity(&self, from: Activity, to: Activity) {
        (self.activities).fetch_add((to as u64).wrapping_sub(from as u64), AcqRel);
    }

    #[inline]
    pub(crate) fn running(&self) -> usize {
        (self.activities.load(Acquire) % HIGH) as usize
    }

    /// How many threads are running or waiting.
    pub(crate) fn active(&self) -> usize {
        let (running, waiting) = counts(self.activities.load(Acquire));
        running + waiting
    }
}
