//! The life of a worker.

use super::Pool;
use executor_core::runtime::{Help, Host, Latch, Moment, RawTask, WorkerMetrics, worker};
use executor_core::sync::{Arc, Parker};
use executor_core::{Task, TaskState};
use std::cell::Cell;
use std::rc::Rc;

pub(super) struct Worker {
    pub(super) pool: Arc<Pool>,
    tally: Arc<WorkerMetrics>,
    /// When it last became idle, if that has been noted. The system clock is read only when a
    /// keep-alive starts. A manual clock is read before the task is counted as finished, so that
    /// a test which sees the count and then moves the clock is sure of the effect.
    pub(super) idle_since: Cell<Option<Moment>>,
    /// How often it has looked for a task since it last waited.
    pub(super) streak: Cell<u64>,
}

impl Worker {
    /// Runs `body` with the calling thread as one of the pool's workers.
    pub(super) fn serve(pool: &Arc<Pool>, body: impl FnOnce(&Self)) {
        let worker = Rc::new(Self {
            pool: Arc::clone(pool),
            tally: pool.ledger.open(),
            idle_since: Cell::new(None),
            streak: Cell::new(0),
        });
        (pool.parts.context).enter(|| worker::serve_as(worker.clone(), || body(&worker)));
        pool.ledger.close(&worker.tally);
    }

    pub(super) fn run(&self, first_task: Option<Task>, recruited: Option<Moment>) {
        let pool = &self.pool;
        let _woken_by_tuning = pool.workers.subscribe(Parker::current().into());
        self.idle_since.set(recruited);
        tracing::debug!(pool = pool.name(), "worker started");
        (pool.parts.context).call_hooks(|hooks| hooks.on_thread_start());

        if let Some(task) = first_task {
            self.run_task(task);
        }
        while let Some(task) = self.get_task() {
            self.run_task(task);
        }

        // The seat is free from here on, however long the hook takes.
        pool.after_seat_freed();
        (pool.parts.context).call_hooks(|hooks| hooks.on_thread_stop());
        tracing::debug!(pool = pool.name(), "worker stopped");
        pool.control.finish_leaving();
        pool.try_terminate();
    }

    #[inline]
    pub(super) fn run_task(&self, task: Task) {
        self.tally.start();
        let outcome = self.pool.parts.context.run(task);
        self.idle_since.set(self.pool.parts.clock.manual_moment());
        self.pool.count_unfinished(-1);
        self.tally.finish(outcome);
    }

    fn run_inside_task(&self, task: Task) {
        self.pool.parts.context.enter(|| self.run_task(task));
    }
}

impl Host for Worker {
    fn executor(&self) -> u32 {
        self.pool.parts.context.id()
    }

    fn stop(&self) -> &Latch {
        &self.pool.stop
    }

    fn help(&self, wanted: &RawTask) -> Help {
        if wanted.home() != self.executor() || wanted.state() != TaskState::Pending {
            return Help::Unable;
        }
        let is_wanted = |task: &Task| task.has_raw(wanted);
        if self.pool.parts.strict_order {
            return match self.pool.view(is_wanted).contains(&true) {
                true => Help::WouldDeadlock,
                false => Help::Unable,
            };
        }
        let Some(task) = self.pool.queue().take_out_of_turn(&is_wanted) else {
            return Help::Unable;
        };
        self.run_inside_task(task);
        Help::Ran
    }

    fn run_nested(&self, task: Task) {
        self.pool.count_handed(1);
        self.run_inside_task(task);
    }
}
