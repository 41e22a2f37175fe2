//! The life of a fixed thread, which never retires, and whose [slot](crate::slots) may be lent.

use super::current;
use super::run::{STREAM, Work};
use super::state::Worker;
use crate::permits::Activity;
use crate::pool::Pool;
use crate::slots::Slot;
use executor_core::runtime::{Moment, Wait};
use executor_core::sync::Arc;
use executor_core::sync::Ordering::Relaxed;

/// A call that a fixed thread makes as a worker, first or last. It must not unwind.
pub(crate) type Handler<'a> = Option<&'a dyn Fn()>;

/// Works until the pool is drained. Returns with this thread counted as leaving.
///
/// A pool with handlers must not lend its slots.
pub(crate) fn run_fixed_worker(
    pool: &Arc<Pool>,
    index: usize,
    on_start: Handler<'_>,
    on_exit: Handler<'_>,
) {
    current::enter_pool(pool, |worker| {
        let slot = worker.own_slot(index);
        let _changes = slot.changes.subscribe(Arc::clone(&worker.parker).into());
        worker.call_handler(on_start);
        let mut is_in_stream = false;
        while let Some(first) = worker.await_work_in(slot, is_in_stream) {
            pool.grow_if_needed(|| worker.sees_work());
            is_in_stream = worker.run_while_permitted(Some(first)) >= STREAM;
            pool.check_drained();
        }
        worker.call_handler(on_exit);
        pool.lifecycle.control().begin_leaving(|_| true);
    });
}

/// Makes the calling thread the worker with that index, for the rest of its life.
pub(crate) fn adopt_current_thread(pool: &Arc<Pool>, index: usize) {
    let worker = current::enter_pool_for_good(pool);
    assert!(worker.own_slot(index).try_claim(), "no slot is lent");
    pool.permits.acquire();
    worker.set_activity(Activity::Running);
}

impl Worker {
    fn own_slot(&self, index: usize) -> &Slot {
        self.slot_index.set(Some(index));
        let slot = &self.pool.slots().all[index];
        slot.deques.store(self.local.shared.number + 1, Relaxed);
        slot
    }

    fn call_handler(&self, handler: Handler<'_>) {
        if let Some(handler) = handler {
            self.pool.permits.acquire();
            self.set_activity(Activity::Running);
            handler();
            self.release_permit();
            self.pool.check_drained();
        }
    }

    /// Returns with the slot, a permit and some work, or with `None` when the pool is drained.
    fn await_work_in(&self, slot: &Slot, is_in_stream: bool) -> Option<Work> {
        let pool = &self.pool;
        let attempt =
            || (slot.has_broadcast() || self.sees_work()).then(|| self.try_start_in(slot))?;
        let is_recalled = || pool.drained.is_set() || slot.is_lent() || slot.has_broadcast();
        while !pool.drained.is_set() {
            let mut wait = Wait::idle(&pool.config.clock, Moment::NEVER, &is_recalled);
            wait.set_in_stream(is_in_stream);
            let found = pool.idle.wait_for(&mut wait, attempt, || self.sees_work());
            if let Some(work) = found.ok().or_else(attempt) {
                return Some(work);
            }
            if slot.try_begin_standby() {
                // A signal may have relied on this thread.
                pool.signal_if_work(|| self.sees_work());
                self.stand_by(slot);
            }
        }
        None
    }

    /// Takes the slot, a permit and some work, or none of them.
    fn try_start_in(&self, slot: &Slot) -> Option<Work> {
        if !slot.try_claim() {
            return None;
        }
        self.pool.permits.acquire();
        let work = self.find_work();
        if work.is_none() {
            self.release_permit();
        }
        work
    }

    fn stand_by(&self, slot: &Slot) {
        while slot.is_on_standby() && !self.pool.drained.is_set() {
            if slot.is_granted() {
                // The borrower is asleep, so this uses its permit.
                self.run_broadcast();
                slot.end_grant();
            } else if !(slot.has_broadcast() && slot.try_end_standby()) {
                self.parker.park(None);
            }
        }
    }

    /// Runs one piece of queued work inside the current task: this worker's own, or with `steals`
    /// any. Returns whether there was one.
    pub(crate) fn run_pending(&self, steals: bool) -> bool {
        let own = (self.take_own_grouped().or_else(|| self.take_own()))
            .or_else(|| self.local.jobs.shared.steal().map(Work::Job));
        if own.is_none() && self.run_broadcast() {
            return true;
        }
        let activity = self.activity.get();
        match own.or_else(|| steals.then(|| self.take_from_others())?) {
            Some(Work::Task(entry)) => self.run_task(entry),
            Some(Work::Grouped(task)) => self.run_grouped(task, None, activity),
            Some(Work::Job(job)) => self.run_stolen(job, activity),
            None => return false,
        }
        self.set_activity(activity);
        true
    }

    /// Whether anything is queued that this worker has pushed.
    pub(crate) fn has_pending(&self) -> bool {
        self.local.shared.has_work() || self.slot().is_some_and(|slot| slot.tasks.len() > 0)
    }
}
