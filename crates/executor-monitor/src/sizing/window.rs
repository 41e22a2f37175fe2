//! Measuring a pool for long enough that the figure means something.

use std::time::Duration;

/// The time between two samples.
pub(crate) const PERIOD: Duration = Duration::from_millis(50);

const SHORTEST_WINDOW: Duration = Duration::from_millis(100);
/// Threads that start together finish together, so a count can be off by one task for each.
const TASKS_PER_THREAD: u64 = 8;
const FEWEST_TASKS: u64 = 32;
/// After this long a window makes do with one task for each thread.
const LONG_WINDOW: Duration = Duration::from_secs(30);
/// How long a pool has threads to spare before it gives some up.
const IDLE_WINDOW: Duration = Duration::from_secs(1);

/// What happened between two readings of a pool.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sample {
    pub(crate) length: Duration,
    pub(crate) finished: u64,
    /// The sum over the finished tasks.
    pub(crate) run_time: Duration,
    pub(crate) active: usize,
    /// Whether work is waiting for a thread.
    pub(crate) has_backlog: bool,
}

/// Samples at one size, added up.
#[derive(Debug, Default)]
pub(super) struct Window {
    length: Duration,
    with_backlog: Duration,
    finished: u64,
    most_active: usize,
}

impl Window {
    pub(super) fn add(&mut self, sample: Sample) {
        self.length += sample.length;
        self.finished += sample.finished;
        match sample.has_backlog {
            true => self.with_backlog += sample.length,
            false => self.most_active = self.most_active.max(sample.active),
        }
    }

    /// Whether work was waiting most of the time, so that the pool set the pace and not its users.
    pub(super) fn has_backlog(&self) -> bool {
        self.with_backlog * 4 >= self.length * 3
    }

    pub(super) fn is_full(&self, threads: usize) -> bool {
        let enough = match self.length >= LONG_WINDOW {
            true => threads as u64,
            false => (threads as u64 * TASKS_PER_THREAD).max(FEWEST_TASKS),
        };
        match self.has_backlog() {
            true => self.length >= SHORTEST_WINDOW && self.finished >= enough,
            false => self.length >= IDLE_WINDOW,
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
