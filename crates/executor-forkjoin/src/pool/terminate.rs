//! Shutting down.
//!
//! Running tasks may still fork, so empty queues prove nothing. The workers stay until the pool is
//! *drained*: closed, with every task counted out and no virtual thread alive. After that nothing
//! can add work.

use super::Pool;
use crate::queue::{Entry, Kind};
use executor_core::sync::Ordering::SeqCst;
use executor_core::sync::{Arc, fence};
use executor_core::{RunState, Task, Terminated, WaitError};
use std::time::Duration;

impl Pool {
    pub(crate) fn shutdown(&self) {
        self.close_and_advance(RunState::Shutdown);
        self.settle();
    }

    pub(crate) fn shutdown_now(self: &Arc<Self>) -> Vec<Task> {
        self.close_and_advance(RunState::Stop);
        let is_unstarted = |entry: &Entry| entry.kind != Kind::Part;
        let mut entries = self.inbox.line.extract(is_unstarted);
        for desk in self.desks.all().iter() {
            entries.append(&mut desk.tasks.extract(is_unstarted));
        }
        // Only now, or an interrupted worker would start the tasks that we are to hand back.
        self.stop.set();

        let count = entries.len() as u64;
        let submissions = self.parts.context.enter(|| {
            self.virtual_threads.cancel_all();
            let submissions = entries.into_iter().filter(|it| it.kind != Kind::Awaited);
            let tasks = submissions.map(|entry| entry.task);
            tasks.inspect(Task::cancel_if_scoped).collect()
        });
        self.counts.withdrawn.fetch_add(count, SeqCst);
        self.signal_if_work(|| self.has_work());
        self.settle();
        submissions
    }

    /// In this order, so that whoever sees the new state is refused.
    fn close_and_advance(&self, state: RunState) {
        self.inbox.close();
        if self.control.advance(state) {
            tracing::debug!(pool = self.name(), "pool {state}");
        }
    }

    /// Called after everything that may have left the pool without work.
    pub(crate) fn settle(&self) {
        // This is a fence. Of two threads that each take one of the last steps, one sees both.
        self.quiescence.wake_all();
        if self.control.load().state() > RunState::Running
            && self.virtual_threads.close_if_empty(|| self.has_no_tasks())
        {
            self.drained.set();
            self.idle.notify_all();
            self.try_terminate();
        }
    }

    /// Called when the pool has drained, and whenever a thread has gone.
    pub(super) fn try_terminate(&self) {
        fence(SeqCst);
        if self.control.begin_tidying(|| self.drained.is_set()) {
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
