//! Measuring a pool for long enough that the figure means something.

use std::time::Duration;

const SHORTEST: Duration = Duration::from_millis(100);
/// Threads that start together finish together, so a count can be off by one task for each.
const TASKS_PER_THREAD: u64 = 8;
const FEWEST_TASKS: u64 = 32;
/// After this long a window makes do with one task for each thread.
const LONG: Duration = Duration::from_secs(30);
/// How long a pool has threads to spare before it gives some up.
const SLACK: Duration = Duration::from_secs(1);

/// What happened between two looks at a pool.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tick {
    pub(super) length: Duration,
    pub(super) finished: u64,
    /// Of the finished tasks, in all.
    pub(super) run_time: Duration,
    pub(super) active: usize,
    /// Whether work is waiting for a thread.
    pub(super) is_pressed: bool,
}

/// Ticks at one size, added up.
#[derive(Debug, Default)]
pub(super) struct Window {
    length: Duration,
    pressed: Duration,
    finished: u64,
    most_active: usize,
}

impl Window {
    pub(super) fn add(&mut self, tick: Tick) {
        self.length += tick.length;
        self.finished += tick.finished;
        match tick.is_pressed {
            true => self.pressed += tick.length,
            false => self.most_active = self.most_active.max(tick.active),
        }
    }

    /// Whether work was waiting most of the time, so that the pool set the pace and not its users.
    pub(super) fn is_pressed(&self) -> bool {
        self.pressed * 4 >= self.length * 3
    }

    pub(super) fn is_full(&self, threads: usize) -> bool {
        let enough = match self.length >= LONG {
            true => threads as u64,
            false => (threads as u64 * TASKS_PER_THREAD).max(FEWEST_TASKS),
        };
        match self.is_pressed() {
            true => self.length >= SHORTEST && self.finished >= enough,
            false => self.length >= SLACK,
        }
    }

    /// Tasks a second.
    pub(super) fn throughput(&self) -> f64 {
        self.finished as f64 / self.length.as_secs_f64()
    }

    /// The most threads that were busy while nothing was waiting.
    pub(super) fn most_active(&self) -> usize {
        self.most_active
    }
}
