//! Shutting down.

use super::Pool;
use executor_core::sync::Ordering::SeqCst;
use executor_core::sync::{Arc, fence};
use executor_core::{RunState, Task, Terminated, WaitError};
use std::time::Duration;

impl Pool {
    pub(crate) fn shutdown(self: &Arc<Self>) {
        if self.control.advance(RunState::Shutdown) {
            tracing::debug!(pool = self.name(), "pool shutting down");
        }
        // This wakes the idle workers and the blocked submitters.
        self.queue().close();
        // The queue may have come to the builder with tasks in it.
        self.ensure_backlog_is_served();
        self.try_terminate();
    }

    pub(crate) fn shutdown_now(&self) -> Vec<Task> {
        if self.control.advance(RunState::Stop) {
            tracing::debug!(pool = self.name(), "pool stopping");
        }
        self.queue().close();
        let unstarted = self.withdraw(self.queue().drain());
        self.stop.set();
        self.try_terminate();
        self.hand_back(unstarted)
    }

    /// Called after everything that might be the last step: a shutdown, a worker's exit, a removal.
    pub(crate) fn try_terminate(&self) {
        // Of two threads that each take one of the last steps, at least one must see both.
        fence(SeqCst);
        let is_drained = || self.queue().is_closed() && self.queue().is_empty();
        if self.control.begin_tidying(is_drained) {
            self.termination
                .finish(&self.control, &self.parts.context, || {
                    tracing::debug!(pool = self.name(), "pool terminated");
                });
        }
    }

    pub(crate) fn await_termination(&self, timeout: Duration) -> Result<(), WaitError> {
        (self.termination).wait(&self.control, &self.parts.threads, timeout)
    }

    pub(crate) fn terminated(&self) -> Terminated {
        self.termination.future()
    }
}
