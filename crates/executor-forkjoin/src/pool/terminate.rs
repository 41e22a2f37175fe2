//! Shutting down.
//!
//! Running tasks may still fork, so empty queues prove nothing. The workers stay until the pool is
//! *drained*: closed, with every task counted out and no virtual thread alive. After that nothing
//! can add work.

use super::state::Pool;
use crate::queue::{Entry, Kind};
use executor_core::sync::Arc;
use executor_core::sync::Ordering::SeqCst;
use executor_core::{RunState, Task};

impl Pool {
    pub(crate) fn shutdown(&self) {
        // First, so that whoever sees the new state is refused.
        self.submissions.close();
        self.lifecycle.shutdown();
        self.check_drained();
    }

    pub(crate) fn shutdown_now(self: &Arc<Self>) -> Vec<Task> {
        self.submissions.close();
        self.lifecycle.stop();
        let is_unstarted = |entry: &Entry| entry.kind != Kind::Continuation;
        let mut entries = self.submissions.tasks.extract(is_unstarted);
        for worker in self.workers.all().iter() {
            entries.append(&mut worker.tasks.extract(is_unstarted));
        }
        // Only now, or an interrupted worker would start the tasks that we are to hand back.
        self.lifecycle.interrupt_all();

        let count = entries.len() as u64;
        let submissions = self.lifecycle.context().enter(|| {
            self.virtual_threads.cancel_all();
            let submissions = entries.into_iter().filter(|it| it.kind != Kind::Awaited);
            (self.lifecycle).hand_back(submissions.map(|entry| entry.task).collect())
        });
        self.counts.removed.fetch_add(count, SeqCst);
        self.signal_if_work(|| self.has_work());
        self.check_drained();
        submissions
    }

    /// Called after everything that may have left the pool without work.
    pub(crate) fn check_drained(&self) {
        // This is a fence. Of two threads that each take one of the last steps, one sees both.
        self.lifecycle.notify_quiescence(|| self.is_quiescent());
        if self.lifecycle.run_state() > RunState::Running
            && self.virtual_threads.close_if_empty(|| self.has_no_tasks())
        {
            self.drained.set();
            self.idle.notify_all();
            self.slots.iter().for_each(|slots| slots.wake_all());
            self.try_terminate();
        }
    }

    pub(super) fn try_terminate(&self) {
        self.lifecycle.try_terminate(|| self.drained.is_set());
    }
}
