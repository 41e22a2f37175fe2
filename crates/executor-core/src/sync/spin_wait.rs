//! Spinning before going to sleep, for as long as that has been paying off.
//!
//! Spinning pays when the awaited thread is running on another core and is nearly done. Otherwise
//! it only spends CPU time, which a quota counts, and may keep that very thread off its core. Each
//! thread therefore keeps an account of its own spins: see [`History`].
//!
//! All limits are times in nanoseconds, since a pause instruction differs tenfold between CPUs.

use super::back_off::spin_until;
use super::backend::{MODELLED, nanos};
use std::cell::Cell;

/// Every wait spins this long. It costs little beside a sleep, and shows when spinning pays again.
const SHORT_SPIN: u64 = 1_000;
/// The longest spin. It outlasts a wake-up, so that two threads can get from sleeping to spinning.
const LONG_SPIN: u64 = 30_000;
/// The CPU time that a sleep and its wake-up take, and so what a successful spin saves.
const COST_OF_SLEEP: u64 = 10_000;
const MAX_CREDIT: u64 = 4 * LONG_SPIN;
/// A thread without credit tries a long spin at least once in this many waits.
const MAX_PROBE_INTERVAL: u32 = 256;
const MAX_PAUSE: u64 = 1_000;

// Apart from core's context, which lies above this layer.
thread_local!(static HISTORY: Cell<History> = const { Cell::new(History::NEW) });

/// What a thread's recent spins have saved, less what they have cost.
///
/// With credit it spins long. Without, it spins briefly, and *probes* with a long spin ever more
/// rarely.
#[derive(Debug, Clone, Copy)]
struct History {
    credit: u64,
    waits_until_probe: u32,
    probe_interval: u32,
}

impl History {
    const NEW: Self = Self {
        credit: 0,
        waits_until_probe: 0,
        probe_interval: 1,
    };

    fn update<R>(change: impl FnOnce(&mut Self) -> R) -> R {
        let mut history = HISTORY.get();
        let result = change(&mut history);
        HISTORY.set(history);
        result
    }

    /// How long the next wait may spin.
    fn next_limit(&mut self) -> u64 {
        if self.credit > 0 {
            return LONG_SPIN;
        }
        if self.waits_until_probe > 0 {
            self.waits_until_probe -= 1;
            return SHORT_SPIN;
        }
        self.probe_interval = (2 * self.probe_interval).min(MAX_PROBE_INTERVAL);
        self.waits_until_probe = self.probe_interval;
        LONG_SPIN
    }

    fn record(&mut self, spun: u64, saved: u64) {
        // Time beyond the limit was spent preempted, and cost this thread no CPU.
        let credit = (self.credit + saved).saturating_sub(spun.min(LONG_SPIN));
        if credit > MAX_CREDIT / 2 {
            *self = Self::NEW;
        }
        self.credit = credit.min(MAX_CREDIT);
    }
}

/// Paces the looks that a thread takes at a condition before it goes to sleep.
///
/// Dropping it before [`spin`](Self::spin) has returned `false` counts as a success.
#[derive(Debug, Default)]
pub struct SpinWait {
    phase: Phase,
    minimum: u64,
    now: u64,
}

#[derive(Debug, Default)]
enum Phase {
    #[default]
    New,
    Spinning {
        start: u64,
        limit: u64,
    },
    Over,
}

impl SpinWait {
    /// Creates one that has not begun. It reads no clock until it spins.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// The same for a wait whose sleep costs more than most. It spins for at least `COST_OF_SLEEP`.
    #[inline]
    pub fn before_costly_sleep() -> Self {
        Self {
            phase: Phase::New,
            minimum: COST_OF_SLEEP,
            now: 0,
        }
    }

    /// Pauses for a moment, or returns `false` because it is time to sleep.
    #[inline]
    pub fn spin(&mut self) -> bool {
        let Some(spun) = self.time_spun() else {
            return false;
        };
        // Each look disturbs the awaited thread's cache lines, so looks get rarer.
        self.now = spin_until(self.now + (spun / 4).min(MAX_PAUSE));
        true
    }

    /// The time at which the last pause ended.
    #[inline]
    pub(crate) fn now(&self) -> u64 {
        self.now
    }

    /// Returns `None` once the time is used up.
    #[inline]
    fn time_spun(&mut self) -> Option<u64> {
        match self.phase {
            _ if MODELLED => None,
            Phase::New => {
                self.now = nanos();
                let (start, limit) = (
                    self.now,
                    History::update(History::next_limit).max(self.minimum),
                );
                self.phase = Phase::Spinning { start, limit };
                Some(0)
            }
            Phase::Spinning { start, limit } if self.now - start < limit => Some(self.now - start),
            _ => {
                self.finish(0);
                None
            }
        }
    }

    #[inline]
    fn finish(&mut self, saved: u64) {
        if let Phase::Spinning { start, .. } = std::mem::replace(&mut self.phase, Phase::Over) {
            History::update(|history| history.record(self.now - start, saved));
        }
    }
}

impl Drop for SpinWait {
    #[inline]
    fn drop(&mut self) {
        self.finish(COST_OF_SLEEP);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean time spun in a thousand waits for an event that comes after `delay`.
    fn mean_spin(history: &mut History, delay: u64) -> u64 {
        let wait = |_| {
            let limit = history.next_limit();
            let saved = if delay <= limit { COST_OF_SLEEP } else { 0 };
            history.record(delay.min(limit), saved);
            delay.min(limit)
        };
        (0..1000).map(wait).sum::<u64>() / 1000
    }

    #[test]
    fn spinning_stops_when_it_fails_and_resumes_when_it_pays() {
        let (mut history, soon) = (History::NEW, COST_OF_SLEEP / 2);
        assert_eq!(mean_spin(&mut history, soon), soon);
        assert!(mean_spin(&mut history, u64::MAX) < 3 * SHORT_SPIN / 2);
        mean_spin(&mut history, soon);
        assert_eq!(mean_spin(&mut history, soon), soon);
    }

    #[test]
    fn a_spin_that_succeeds_but_costs_more_than_a_sleep_is_given_up() {
        let mut history = History::NEW;
        assert!(mean_spin(&mut history, 2 * COST_OF_SLEEP) < 3 * SHORT_SPIN / 2);
    }
}
