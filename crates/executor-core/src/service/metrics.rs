//! Counting tasks without sharing a cache line.

use crate::sync::Ordering::{Acquire, Relaxed, Release};
use crate::sync::{Arc, AtomicU64, CachePadded, Mutex};
use crate::{RunOutcome, Stats};

/// One worker's counts. Only that worker writes them, so it needs no read-modify-write.
#[derive(Debug, Default)]
pub struct WorkerMetrics(CachePadded<Counts>);

#[derive(Debug, Default)]
struct Counts {
    started: AtomicU64,
    completed: AtomicU64,
    skipped: AtomicU64,
}

impl WorkerMetrics {
    /// The worker has begun a task.
    #[inline]
    pub fn start(&self) {
        increment(&self.0.started);
    }

    /// The task and its hooks are over.
    #[inline]
    pub fn finish(&self, outcome: RunOutcome) {
        increment(match outcome {
            RunOutcome::Skipped => &self.0.skipped,
            _ => &self.0.completed,
        });
    }
}

#[inline]
fn increment(count: &AtomicU64) {
    count.store(count.load(Relaxed) + 1, Release);
}

/// The tallies of all of an executor's workers, past and present.
#[derive(Debug, Default)]
pub struct PoolMetrics(Mutex<Book>);

#[derive(Debug, Default)]
struct Book {
    open: Vec<Arc<WorkerMetrics>>,
    closed: Totals,
}

#[derive(Debug, Default, Clone, Copy)]
struct Totals {
    active: usize,
    completed: u64,
    skipped: u64,
}

impl Totals {
    fn plus(self, tally: &Arc<WorkerMetrics>) -> Self {
        let completed = tally.0.completed.load(Acquire);
        let skipped = tally.0.skipped.load(Acquire);
        Self {
            active: self.active + usize::from(tally.0.started.load(Acquire) > completed + skipped),
            completed: self.completed + completed,
            skipped: self.skipped + skipped,
        }
    }
}

impl PoolMetrics {
    /// A tally for a new worker.
    pub fn open(&self) -> Arc<WorkerMetrics> {
        let tally = Arc::<WorkerMetrics>::default();
        self.0.lock().open.push(Arc::clone(&tally));
        tally
    }

    /// Folds a leaving worker's tally into the totals.
    pub fn close(&self, tally: &Arc<WorkerMetrics>) {
        let mut book = self.0.lock();
        book.open.retain(|open| !Arc::ptr_eq(open, tally));
        book.closed = book.closed.plus(tally);
    }

    fn totals(&self) -> Totals {
        let book = self.0.lock();
        book.open.iter().fold(book.closed, Totals::plus)
    }

    /// How many tasks the workers are through with, run or skipped.
    pub fn finished(&self) -> u64 {
        let totals = self.totals();
        totals.completed + totals.skipped
    }

    /// Counts with `active` and `completed` filled in.
    pub fn stats(&self) -> Stats {
        let totals = self.totals();
        Stats {
            active: totals.active,
            completed: totals.completed,
            ..Stats::default()
        }
    }
}
