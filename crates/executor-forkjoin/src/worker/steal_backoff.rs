//! A pause after each steal that was too small to be worth it.
//!
//! A steal moves several cache lines away from the victim, which then waits for the thief. For a
//! closure of a microsecond that is a loss. So a thief that gets such jobs stays away for a
//! while, and what is still there when it returns has lasted, and is probably larger.

use crate::pool::WorkerLocal;
use executor_core::Clock;
use executor_core::sync::MODELLED;
use std::cell::Cell;
use std::hint::spin_loop;
use std::time::Duration;

/// A closure that takes less was not worth stealing.
const WORTHWHILE: Duration = Duration::from_micros(4);
const SHORTEST_PAUSE: Duration = Duration::from_nanos(500);
/// About the time that waking a sleeper takes, so a pause delays no work by more than sleep would.
const LONGEST_PAUSE: Duration = Duration::from_micros(32);

/// The length of the last pause. It doubles with each small job in a row.
#[derive(Default)]
pub(super) struct StealBackoff(Cell<Duration>);

impl StealBackoff {
    /// Calls `run_stolen`, and pauses if that was quick. The time also refills the tokens.
    pub(super) fn pace(&self, local: &WorkerLocal, run_stolen: impl FnOnce()) {
        let clock = Clock::system();
        let start = clock.moment();
        local.tokens.refill_at(start);
        local.jobs.has_woken.set(false);
        run_stolen();
        let end = clock.moment();
        // Waking a joiner takes longer than a small job, and must not pass for useful work.
        let worthwhile = match local.jobs.has_woken.get() {
            true => LONGEST_PAUSE,
            false => WORTHWHILE,
        };
        if MODELLED || end.since(start) >= worthwhile {
            return self.0.set(Duration::ZERO);
        }
        let pause = (self.0.get() * 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        self.0.set(pause);
        while clock.moment().since(end) < pause {
            spin_loop();
        }
    }
}
