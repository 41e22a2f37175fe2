//! Hill climbing on throughput. It knows no pool and no clock, so tests can show it any load.
//!
//! While work is waiting it measures the present size, tries another, and compares the two by their
//! *yield*: the relative change in throughput over the relative change in threads. Tasks that sleep
//! yield 1, and tasks that already fill the CPUs yield 0. More threads must earn their place, and
//! fewer need only do no harm, so that noise on a flat curve leads down and not up.

use super::window::{Tick, Window};
use std::mem;
use std::ops::RangeInclusive;
use std::time::Duration;

/// Added threads stay if they yield this much.
const WORTH_ADDING: f64 = 0.25;
/// Removed threads come back if they yielded this much.
const WORTH_KEEPING: f64 = 0.15;
/// After a trial this clear, the next step in that direction is a factor of two.
const CLEAR_GAIN: f64 = 0.7;
const CLEAR_WASTE: f64 = 0.05;
/// After one in which every added thread did its full share, it is a factor of four.
const FULL_GAIN: f64 = 0.9;
const STEP_UP: f64 = 1.5;
const STEP_DOWN: f64 = 0.8;
/// Trials cost throughput, so each failed one doubles the windows until the next, up to this many.
const LONGEST_REST: u32 = 16;
/// A throughput that moves by this factor at one size means that the work has changed.
const UPHEAVAL: f64 = 1.3;
/// How long work may wait with none finishing before a thread is added, at first and at most.
const FIRST_PATIENCE: Duration = Duration::from_millis(500);
const MOST_PATIENCE: Duration = Duration::from_secs(16);

#[derive(Debug)]
pub(super) struct Climber {
    bounds: RangeInclusive<usize>,
    /// The size to which `window` belongs.
    size: usize,
    window: Window,
    /// How many tasks must still finish before a new size counts as being in force.
    unsettled: Option<u64>,
    /// The size that is not on trial, and its throughput.
    base: Option<(usize, f64)>,
    /// The factor of the next trial.
    step: f64,
    /// Trials that have failed in a row, and windows to let pass before the next.
    failures: u32,
    rest: u32,
    /// For how long work has waited with none finishing, and how long it may.
    starved: Duration,
    patience: Duration,
}

impl Climber {
    pub(super) fn new(bounds: RangeInclusive<usize>) -> Self {
        Self {
            bounds,
            size: 0,
            window: Window::default(),
            unsettled: None,
            base: None,
            step: STEP_UP,
            failures: 0,
            rest: 0,
            starved: Duration::ZERO,
            patience: FIRST_PATIENCE,
        }
    }

    /// Takes what a pool of `size` threads has just done, and returns the size that it should have.
    pub(super) fn step(&mut self, size: usize, tick: Tick) -> usize {
        if size != self.size {
            (self.size, self.window, self.base) = (size, Window::default(), None);
        }
        let wanted = self.decide(tick);
        let wanted = self.within_bounds(wanted);
        if wanted != size {
            self.unsettled = Some(size.min(wanted) as u64);
            (self.size, self.window) = (wanted, Window::default());
        }
        wanted
    }

    fn within_bounds(&self, size: usize) -> usize {
        size.clamp(*self.bounds.start(), *self.bounds.end())
    }

    fn decide(&mut self, tick: Tick) -> usize {
        if self.is_starved(tick) {
            self.base = None;
            return self.size + 1;
        }
        if let Some(unsettled) = self.unsettled {
            self.unsettled = unsettled
                .checked_sub(tick.finished)
                .filter(|&left| left > 0 && tick.is_pressed);
            return self.size;
        }
        self.window.add(tick);
        if !self.window.is_full(self.size) {
            return self.size;
        }
        let window = mem::take(&mut self.window);
        match self.base {
            Some((size, throughput)) if size != self.size => self.judge(&window, size, throughput),
            _ if window.is_pressed() => self.explore(window.throughput()),
            _ => self.give_up_slack(&window),
        }
    }

    /// With no task finishing there is no throughput to climb: all may be waiting for a queued one.
    /// They may as well be long computations, so this goes one thread at a time, ever more slowly.
    fn is_starved(&mut self, tick: Tick) -> bool {
        if tick.finished > 0 {
            self.patience = FIRST_PATIENCE.max(tick.run_time.div_f64(tick.finished as f64 / 2.0));
        }
        self.starved = match tick.finished == 0 && tick.is_pressed {
            true => self.starved + tick.length,
            false => Duration::ZERO,
        };
        let is_starved = self.starved >= self.patience;
        if is_starved {
            self.starved = Duration::ZERO;
            self.patience = self
                .patience
                .saturating_mul(2)
                .min(MOST_PATIENCE)
                .max(self.patience);
        }
        is_starved
    }

    /// The present size has been measured. Rests, or starts a trial.
    fn explore(&mut self, throughput: f64) -> usize {
        let before = self
            .base
            .replace((self.size, throughput))
            .map(|base| base.1);
        if before.is_none_or(|before| (throughput / before).ln().abs() > UPHEAVAL.ln()) {
            // Up first: too many threads cost less than too few.
            (self.rest, self.failures, self.step) = (0, 0, STEP_UP);
        }
        if self.rest > 0 {
            self.rest -= 1;
            return self.size;
        }
        if self.next_size() == self.size {
            self.turn();
        }
        self.next_size()
    }

    /// A trial is over. Goes on in its direction, or back.
    fn judge(&mut self, trial: &Window, base_size: usize, base_throughput: f64) -> usize {
        let throughput = trial.throughput();
        let gain = (throughput / base_throughput).ln();
        let yielded = gain / (self.size as f64 / base_size as f64).ln();
        let has_grown = self.size > base_size;
        if !trial.is_pressed() {
            // The backlog is gone. New threads get the credit only if the work has not let up.
            self.base = None;
            return if has_grown && gain < 0.0 {
                base_size
            } else {
                self.size
            };
        }
        self.step = match has_grown {
            true if yielded >= FULL_GAIN => 4.0,
            true if yielded >= CLEAR_GAIN => 2.0,
            true if yielded >= WORTH_ADDING => STEP_UP,
            false if yielded <= CLEAR_WASTE => 0.5,
            false if yielded <= WORTH_KEEPING => STEP_DOWN,
            _ => {
                self.turn();
                self.rest = (1 << self.failures.min(LONGEST_REST.ilog2() + 1)) / 2;
                self.failures = self.failures.saturating_add(1);
                return base_size;
            }
        };
        (self.base, self.failures) = (Some((self.size, throughput)), 0);
        self.next_size()
    }

    fn give_up_slack(&mut self, window: &Window) -> usize {
        (self.base, self.step) = (None, STEP_UP);
        let needed = window.most_active() + window.most_active() / 4 + 1;
        needed.clamp(self.size * 3 / 4, self.size)
    }

    fn turn(&mut self) {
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
