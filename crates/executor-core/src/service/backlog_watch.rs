//! Watching a backlog without a thread or a timer.

use crate::error::contain;
use crate::sync::AtomicU64;
use crate::sync::Ordering::Relaxed;
use std::fmt;

/// Measuring a queue disturbs its consumers, so it is done for one arrival in this many.
const STRIDE: u64 = 1000;

/// Has the submitters report the length of an executor's queue now and then.
pub struct BacklogWatch {
    arrivals: AtomicU64,
    report: Box<dyn Fn(usize) + Send + Sync>,
}

impl BacklogWatch {
    /// A watch that passes each measurement to `report`.
    pub fn new(report: impl Fn(usize) + Send + Sync + 'static) -> Self {
        Self {
            arrivals: AtomicU64::new(1),
            report: Box::new(report),
        }
    }

    /// Call after queueing a task, with no lock held.
    #[cold]
    pub fn note_arrival(&self, measure: impl FnOnce() -> usize) {
        if self.arrivals.fetch_add(1, Relaxed) % STRIDE == 0 {
            contain(|| (self.report)(measure()));
        }
    }
}

impl fmt::Debug for BacklogWatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BacklogWatch").finish_non_exhaustive()
    }
}
