//! Shutting down.

use super::state::Pool;
use executor_core::Task;
use executor_core::sync::Arc;

impl Pool {
    pub(crate) fn shutdown(self: &Arc<Self>) {
        self.lifecycle.shutdown();
        self.close_queue();
        // The queue may have come to the builder with tasks in it.
        self.ensure_backlog_is_served();
        self.try_terminate();
    }

    pub(crate) fn shutdown_now(&self) -> Vec<Task> {
        self.lifecycle.stop();
        self.close_queue();
        let unstarted = self.withdraw(self.work.drain());
        self.lifecycle.interrupt_all();
        self.try_terminate();
        self.lifecycle.hand_back(unstarted)
    }

    /// Wakes the idle workers and the waiting submitters too.
    fn close_queue(&self) {
        self.queue().close();
        self.start_watchers.wake_all();
    }

    /// Called after everything that might be the last step: a shutdown, a worker's exit, a removal.
    pub(super) fn try_terminate(&self) {
        self.lifecycle.try_terminate(|| self.is_drained());
    }

    pub(super) fn is_drained(&self) -> bool {
        self.queue().is_closed() && self.work.is_empty()
    }
}
