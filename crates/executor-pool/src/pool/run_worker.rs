//! The life of a worker.

use super::state::Pool;
use executor_core::runtime::{
    CurrentWorker, Help, Latch, Moment, RawTask, Subscription, WorkerMetrics, before_result, worker,
};
use executor_core::sync::Ordering::Relaxed;
use executor_core::sync::{Arc, Parker};
use executor_core::{Clock, RunOutcome, Task, TaskState};
use std::cell::Cell;
use std::rc::Rc;
use std::task::Waker;

pub(super) struct Worker {
    pub(super) pool: Arc<Pool>,
    metrics: Arc<WorkerMetrics>,
    /// When it last became idle, if that has been noted. The system clock is read only when a
    /// keep-alive starts. A manual clock is read before the task is counted as finished, so that
    /// a test which sees the count and then moves the clock is sure of the effect.
    pub(super) idle_since: Cell<Option<Moment>>,
    /// How often it has looked for a task since it last waited.
    pub(super) polls_since_wait: Cell<u64>,
    /// Whether the last task that it polled may have had a cell. If so, the next ones probably do.
    pub(super) last_had_cell: Cell<bool>,
    /// The end of its present wait, and the pool's count of changes when that began.
    pub(super) expiry: Cell<Moment>,
    pub(super) tunings_seen: Cell<u64>,
    /// How many of its tasks have delivered their results: see `free_workers.rs`.
    delivered: Cell<u64>,
}

impl Worker {
    /// Runs `body` with the calling thread as one of the pool's workers.
    pub(super) fn serve(pool: &Arc<Pool>, body: impl FnOnce(&Rc<Self>)) {
        let worker = Rc::new(Self {
            pool: Arc::clone(pool),
            metrics: pool.lifecycle.metrics().open(),
            idle_since: Cell::new(None),
            polls_since_wait: Cell::new(0),
            last_had_cell: Cell::new(false),
            expiry: Cell::new(Moment::NEVER),
            tunings_seen: Cell::new(0),
            delivered: Cell::new(0),
        });
        pool.lifecycle
            .context()
            .enter(|| worker::enter(worker.clone(), || body(&worker)));
        worker.count_out(0);
        pool.lifecycle.metrics().close(&worker.metrics);
    }

    pub(super) fn run(self: &Rc<Self>, first_task: Option<Task>, created: Option<Moment>) {
        let pool = &self.pool;
        let _woken_by_tuning = pool.workers.subscribe(Parker::current().into());
        self.idle_since.set(created);
        pool.lifecycle.worker_started();

        let mut next = first_task;
        if next.is_none() {
            self.get_task(&mut next);
            pool.end_idling();
        }
        while next.is_some() {
            self.run_task(&mut next);
            self.get_task(&mut next);
        }

        // It no longer counts as a worker, however long the hook takes.
        pool.after_worker_left();
        pool.lifecycle.worker_stopped(|| pool.is_drained());
    }

    /// Runs the task, and leaves its place empty.
    #[inline(always)]
    pub(super) fn run_task(&self, task: &mut Option<Task>) {
        let pool = &self.pool;
        self.metrics.start();
        let outcome = if pool.counts_each_result.load(Relaxed) {
            self.run_and_count_out(task.take().expect("there is a task"))
        } else {
            let outcome = pool.lifecycle.context().run_from(task);
            self.delivered.set(self.delivered.get() + 1);
            outcome
        };
        self.idle_since.set(pool.options.clock.manual_moment());
        pool.count_unfinished(-1);
        self.metrics.finish(outcome);
    }

    /// Counts the task out just before its handle gets the result, or else at its end.
    #[inline(never)]
    fn run_and_count_out(&self, task: Task) -> RunOutcome {
        let is_counted = Cell::new(false);
        let count_out = || self.count_out(u64::from(!is_counted.replace(true)));
        let outcome = before_result(task, &count_out, |task| {
            self.pool.lifecycle.context().run(task)
        });
        count_out();
        outcome
    }

    /// Tells the pool of the uncounted tasks, and of `more`.
    pub(super) fn count_out(&self, more: u64) {
        self.delivered.set(self.delivered.get() + more);
        (self.metrics).report_up_to(self.delivered.get(), |count| self.pool.count_out(count));
    }

    fn run_inside_task(&self, task: Task) {
        self.pool
            .lifecycle
            .context()
            .enter(|| self.run_task(&mut Some(task)));
    }
}

impl CurrentWorker for Worker {
    fn executor(&self) -> u32 {
        self.pool.lifecycle.context().id()
    }

    fn stop(&self) -> &Latch {
        self.pool.lifecycle.stop_latch()
    }

    fn help(&self, wanted: &RawTask) -> Help {
        if wanted.executor_id() != self.executor() || wanted.state() != TaskState::Pending {
            return Help::Unable;
        }
        if self.pool.options.strict_order {
            return match self.pool.work.contains(wanted) {
                true => Help::WouldDeadlock,
                false => Help::Unable,
            };
        }
        let Some(task) = self.pool.work.remove(wanted) else {
            return Help::Unable;
        };
        self.run_inside_task(task);
        Help::Ran
    }

    fn alarm_for(&self, task: &RawTask) -> Option<(Clock, Moment)> {
        let is_ours = task.executor_id() == self.executor();
        let alarm = is_ours.then(|| self.pool.queue().alarm_for(task))??;
        Some((self.pool.options.clock.clone(), alarm))
    }

    fn watch_free_workers(&self, waker: Waker) -> Option<Subscription> {
        self.pool.watch_idle_workers(waker)
    }

    fn run_nested(&self, task: Task) {
        self.pool.count_handed(1);
        self.run_inside_task(task);
    }
}
