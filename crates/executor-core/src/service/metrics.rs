//! Counting tasks without sharing a cache line.

use super::stats::Stats;
use crate::sync::Ordering::{Acquire, Relaxed, Release};
use crate::sync::{Arc, AtomicU64, CachePadded, Mutex};
use crate::task::RunOutcome;
use std::collections::BTreeMap;

/// One worker's counts. Only that worker writes them, so it needs no read-modify-write.
#[derive(Debug, Default)]
pub struct WorkerMetrics(CachePadded<Counts>);

#[derive(Debug, Default)]
struct Counts {
    /// The worker's key in [`PoolMetrics`].
    number: u64,
    started: AtomicU64,
    completed: AtomicU64,
    skipped: AtomicU64,
    /// How many tasks have been passed to a `report`.
    reported: Mutex<u64>,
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
        increment(match outcome.has_run() {
            true => &self.0.completed,
            false => &self.0.skipped,
        });
    }

    /// Tells `report` how many of the worker's first `total` tasks nobody has reported yet. It runs
    /// under a lock, so that a second caller does not return before the report is made.
    pub fn report_up_to(&self, total: u64, report: impl FnOnce(u64)) {
        let mut reported = self.0.reported.lock();
        if total > *reported {
            report(total - std::mem::replace(&mut *reported, total));
        }
    }
}

#[inline]
fn increment(count: &AtomicU64) {
    count.store(count.load(Relaxed) + 1, Release);
}

/// The counts of all of an executor's workers, past and present.
#[derive(Debug, Default)]
pub struct PoolMetrics(Mutex<Workers>);

#[derive(Debug, Default)]
struct Workers {
    /// By number, so that one worker of thousands leaves without a scan. By address, the order
    /// would differ between a model checker's executions.
    open: BTreeMap<u64, Arc<WorkerMetrics>>,
    opened: u64,
    closed: Totals,
}

#[derive(Debug, Default, Clone, Copy)]
struct Totals {
    active: usize,
    completed: u64,
    skipped: u64,
}

impl Totals {
    fn plus(self, worker: &Arc<WorkerMetrics>) -> Self {
        let completed = worker.0.completed.load(Acquire);
        let skipped = worker.0.skipped.load(Acquire);
        Self {
            active: self.active + usize::from(worker.0.started.load(Acquire) > completed + skipped),
            completed: self.completed + completed,
            skipped: self.skipped + skipped,
        }
    }
}

impl PoolMetrics {
    /// Creates the counts of a new worker.
    pub fn open(&self) -> Arc<WorkerMetrics> {
        let mut workers = self.0.lock();
        workers.opened += 1;
        let number = workers.opened;
        let worker = Arc::new(WorkerMetrics(CachePadded::new(Counts {
            number,
            ..Counts::default()
        })));
        workers.open.insert(number, Arc::clone(&worker));
        worker
    }

    /// Folds a leaving worker's counts into the totals.
    pub fn close(&self, worker: &Arc<WorkerMetrics>) {
        let mut workers = self.0.lock();
        workers.open.remove(&worker.0.number);
        workers.closed = workers.closed.plus(worker);
    }

    fn totals(&self) -> Totals {
        let workers = self.0.lock();
        workers.open.values().fold(workers.closed, Totals::plus)
    }

    /// How many tasks the workers are through with, run or skipped.
    pub fn finished(&self) -> u64 {
        let totals = self.totals();
        totals.completed + totals.skipped
    }

    /// Calls [`WorkerMetrics::report_up_to`] for the tasks that each worker is through with.
    pub fn report_finished(&self, report: impl Fn(u64)) {
        for worker in self.0.lock().open.values() {
            let own = Totals::default().plus(worker);
            worker.report_up_to(own.completed + own.skipped, &report);
        }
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

/// How busy an executor was when it refused a task, as far as it can tell without a lock or a scan.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Load {
    /// Workers that are running a task.
    pub active: usize,
    /// Tasks that are waiting for a worker.
    pub queued: usize,
}

impl Load {
    /// Creates a load. A full executor has all its workers active, and its capacity queued.
    pub fn new(active: usize, queued: usize) -> Self {
        Self { active, queued }
    }
}

/// What a refusal shares with its executor, so as not to copy the name or add up the counts.
#[derive(Debug)]
pub(crate) struct RefusalSource {
    pub(crate) name: Box<str>,
    pub(crate) metrics: PoolMetrics,
}

impl RefusalSource {
    pub(super) fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            metrics: PoolMetrics::default(),
        }
    }
}
