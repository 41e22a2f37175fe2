//! Hill climbing on throughput. It knows no pool and no clock, so tests can show it any load.
//!
//! While work is waiting it measures the present size, tries another, and computes the *efficiency*
//! of the step: the relative change in throughput over the relative change in threads. That is 1 for
//! tasks that sleep, and 0 for tasks that already fill the CPUs. Added threads stay only if they
//! help, and removed ones return only if they are missed, so noise on a flat curve leads down.

use super::window::{Sample, Window};
use std::mem;
use std::ops::RangeInclusive;
use std::time::Duration;

/// Added threads stay if their efficiency is this high.
const WORTH_ADDING: f64 = 0.25;
/// Removed threads come back if their efficiency was this high.
const WORTH_KEEPING: f64 = 0.15;
/// After a trial this clear, the next step in that direction is a factor of two.
const CLEAR_GAIN: f64 = 0.7;
const CLEAR_WASTE: f64 = 0.05;
/// After one in which every added thread did its full share, it is a factor of four.
const FULL_GAIN: f64 = 0.9;
const STEP_UP: f64 = 1.5;
const STEP_DOWN: f64 = 0.8;
/// Trials cost throughput, so each failed one doubles the windows until the next, up to this many.
const MOST_WINDOWS_SKIPPED: u32 = 16;
/// A throughput that moves by this factor at one size means that the work has changed.
const LOAD_CHANGE: f64 = 1.3;
/// How long work may wait with none finishing before a thread is added, at first and at most.
const FIRST_STALL_LIMIT: Duration = Duration::from_millis(500);
const LAST_STALL_LIMIT: Duration = Duration::from_secs(16);

/// The state of the search for one pool's best size.
#[derive(Debug)]
pub(crate) struct HillClimbing {
    bounds: RangeInclusive<usize>,
    /// The size to which `window` belongs.
    size: usize,
    window: Window,
    /// How many tasks must still finish before a new size counts as being in force.
    warm_up_tasks: Option<u64>,
    /// The size that is not on trial, and its throughput.
    base: Option<(usize, f64)>,
    /// The factor of the next trial.
    step: f64,
    /// Trials that have failed in a row, and windows to let pass before the next.
    failures: u32,
    windows_to_skip: u32,
    /// For how long work has waited with none finishing, and how long it may.
    stalled_for: Duration,
    stall_limit: Duration,
}

impl HillClimbing {
    pub(crate) fn new(bounds: RangeInclusive<usize>) -> Self {
        Self {
            bounds,
            size: 0,
            window: Window::default(),
            warm_up_tasks: None,
            base: None,
            step: STEP_UP,
            failures: 0,
            windows_to_skip: 0,
            stalled_for: Duration::ZERO,
            stall_limit: FIRST_STALL_LIMIT,
        }
    }

    /// Takes what a pool of `size` threads has just done, and returns the size that it should have.
    pub(crate) fn step(&mut self, size: usize, sample: Sample) -> usize {
        if size != self.size {
            (self.size, self.window, self.base) = (size, Window::default(), None);
        }
        let wanted = self.decide(sample);
        let wanted = self.within_bounds(wanted);
        if wanted != size {
            self.warm_up_tasks = Some(size.min(wanted) as u64);
            (self.size, self.window) = (wanted, Window::default());
        }
        wanted
    }

    fn within_bounds(&self, size: usize) -> usize {
        size.clamp(*self.bounds.start(), *self.bounds.end())
    }

    fn decide(&mut self, sample: Sample) -> usize {
        if self.is_stalled(sample) {
            self.base = None;
            return self.size + 1;
        }
        if let Some(warm_up_tasks) = self.warm_up_tasks {
            self.warm_up_tasks = warm_up_tasks
                .checked_sub(sample.finished)
                .filter(|&left| left > 0 && sample.has_backlog);
            return self.size;
        }
        self.window.add(sample);
        if !self.window.is_full(self.size) {
            return self.size;
        }
        let window = mem::take(&mut self.window);
        match self.base {
            Some((size, throughput)) if size != self.size => {
                self.end_trial(&window, size, throughput)
            }
            _ if window.has_backlog() => self.start_trial(window.throughput()),
            _ => self.remove_idle_threads(&window),
        }
    }

    /// With no task finishing there is no throughput to climb: all may be waiting for a queued one.
    /// They may as well be long computations, so this goes one thread at a time, ever more slowly.
    fn is_stalled(&mut self, sample: Sample) -> bool {
        if sample.finished > 0 {
            self.stall_limit =
                FIRST_STALL_LIMIT.max(sample.run_time.div_f64(sample.finished as f64 / 2.0));
        }
        self.stalled_for = match sample.finished == 0 && sample.has_backlog {
            true => self.stalled_for + sample.length,
            false => Duration::ZERO,
        };
        let is_stalled = self.stalled_for >= self.stall_limit;
        if is_stalled {
            self.stalled_for = Duration::ZERO;
            self.stall_limit = self
                .stall_limit
                .saturating_mul(2)
                .min(LAST_STALL_LIMIT)
                .max(self.stall_limit);
        }
        is_stalled
    }

    /// The present size has been measured. Starts a trial, unless windows are being skipped.
    fn start_trial(&mut self, throughput: f64) -> usize {
        let before = self
            .base
            .replace((self.size, throughput))
            .map(|base| base.1);
        if before.is_none_or(|before| (throughput / before).ln().abs() > LOAD_CHANGE.ln()) {
            // Up first: too many threads cost less than too few.
            (self.windows_to_skip, self.failures, self.step) = (0, 0, STEP_UP);
        }
        if self.windows_to_skip > 0 {
            self.windows_to_skip -= 1;
            return self.size;
        }
        if self.next_size() == self.size {
            self.reverse_direction();
        }
        self.next_size()
    }

    /// A trial is over. Goes on in its direction, or back.
    fn end_trial(&mut self, trial: &Window, base_size: usize, base_throughput: f64) -> usize {
        let throughput = trial.throughput();
        let gain = (throughput / base_throughput).ln();
        let efficiency = gain / (self.size as f64 / base_size as f64).ln();
        let has_grown = self.size > base_size;
        if !trial.has_backlog() {
            // The backlog is gone. New threads stay only if the throughput has not fallen.
            self.base = None;
            return if has_grown && gain < 0.0 {
                base_size
            } else {
                self.size
            };
        }
        self.step = match has_grown {
            true if efficiency >= FULL_GAIN => 4.0,
            true if efficiency >= CLEAR_GAIN => 2.0,
            true if efficiency >= WORTH_ADDING => STEP_UP,
            false if efficiency <= CLEAR_WASTE => 0.5,
            false if efficiency <= WORTH_KEEPING => STEP_DOWN,
            _ => {
                self.reverse_direction();
                self.windows_to_skip =
                    (1 << self.failures.min(MOST_WINDOWS_SKIPPED.ilog2() + 1)) / 2;
                self.failures = self.failures.saturating_add(1);
                return base_size;
            }
        };
        (self.base, self.failures) = (Some((self.size, throughput)), 0);
        self.next_size()
    }

    fn remove_idle_threads(&mut self, window: &Window) -> usize {
        (self.base, self.step) = (None, STEP_UP);
        let needed = window.most_active() + window.most_active() / 4 + 1;
        needed.clamp(self.size * 3 / 4, self.size)
    }

    fn reverse_direction(&mut self) {
        self.step = if self.step > 1.0 { STEP_DOWN } else { STEP_UP };
    }

    fn next_size(&self) -> usize {
        let scaled = self.size as f64 * self.step;
        self.within_bounds(if self.step > 1.0 {
            scaled.ceil()
        } else {
            scaled.floor()
        } as usize)
    }
}
