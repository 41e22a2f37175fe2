//! Taking a task out of the queue when it is cancelled, if the pool was built to.
//!
//! The canceller marks the task and then looks for it in the queue. The submitter queues it and then
//! looks for the mark. Each passes a fence in between, so at least one of them removes it.

use super::state::Pool;
use executor_core::Task;
use executor_core::runtime::{CancelListener, CancelRegistration, RawTask};
use executor_core::sync::Ordering::SeqCst;
use executor_core::sync::{Arc, fence};

impl CancelListener for Pool {
    fn cancelled(&self, task: &RawTask) {
        fence(SeqCst);
        if let Some(task) = self.work.remove(task) {
            self.discard(self.withdraw(vec![task]));
        }
    }
}

/// The submitter's side. It is held while a task is submitted.
pub(super) struct CancelCheck<'a> {
    pool: &'a Pool,
    task: RawTask,
}

impl Pool {
    /// Called once, when the pool has its address.
    pub(super) fn listen_for_cancels(self: &Arc<Self>) {
        if self.options.remove_on_cancel {
            let (id, pool) = (self.lifecycle.context().id(), Arc::downgrade(self));
            (self.cancel_registration).get_or_init(|| CancelRegistration::new(id, pool));
        }
    }

    /// Call with a task that has this pool's id, and keep the result until the task is queued.
    #[inline]
    pub(super) fn check_for_cancel(&self, task: &Task) -> Option<CancelCheck<'_>> {
        if !self.options.remove_on_cancel {
            return None;
        }
        let task = task.raw()?.clone();
        task.report_cancel();
        Some(CancelCheck { pool: self, task })
    }
}

impl Drop for CancelCheck<'_> {
    fn drop(&mut self) {
        fence(SeqCst);
        if self.task.is_cancelled() {
            self.pool.cancelled(&self.task);
        }
    }
}
