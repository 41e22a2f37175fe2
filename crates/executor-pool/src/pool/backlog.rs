//! Looking at what the pool has to do, and taking tasks back.

use super::Pool;
use executor_core::runtime::{Wait, worker};
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::{Stats, Task, WaitError};
use std::time::Duration;

impl Pool {
    /// What `describe` makes of each queued task, in the order of taking.
    pub(crate) fn view<R>(&self, describe: impl Fn(&Task) -> R) -> Vec<R> {
        let mut descriptions = Vec::new();
        self.queue().remove_if(&mut |task| {
            descriptions.push(describe(task));
            false
        });
        descriptions
    }

    pub(crate) fn remove_if(&self, matches: &mut dyn FnMut(&Task) -> bool) -> Vec<Task> {
        self.hand_back(self.withdraw(self.queue().remove_if(matches)))
    }

    /// Readies withdrawn tasks for a caller who may keep them.
    pub(super) fn hand_back(&self, tasks: Vec<Task>) -> Vec<Task> {
        (self.parts.context).enter(|| tasks.iter().for_each(Task::cancel_if_scoped));
        tasks
    }

    pub(crate) fn purge(&self) -> usize {
        self.discard(self.remove_if(&mut Task::is_cancelled))
    }

    /// Accounts for accepted tasks that no worker will run.
    pub(super) fn withdraw(&self, tasks: Vec<Task>) -> Vec<Task> {
        self.count_unfinished(-(tasks.len() as i64));
        self.counts.withdrawn.fetch_add(tasks.len() as u64, SeqCst);
        self.quiescence.wake_all();
        self.try_terminate();
        tasks
    }

    /// Drops tasks, with their destructors' panics reported to this pool. Returns how many.
    pub(crate) fn discard(&self, tasks: Vec<Task>) -> usize {
        let count = tasks.len();
        self.parts.context.enter(|| drop(tasks));
        count
    }

    fn submitted(&self) -> u64 {
        self.counts.handed.load(SeqCst) + self.queue().accepted()
    }

    /// A task is counted in before it can be counted out, and the outs are read first. So if the
    /// two are equal, there was a moment between the readings when no task was inside.
    fn is_quiescent(&self) -> bool {
        let out = self.ledger.finished() + self.counts.withdrawn.load(SeqCst);
        out == self.counts.handed.load(SeqCst) + self.queue().owed()
    }

    pub(crate) fn await_quiescence(&self, timeout: Duration) -> Result<(), WaitError> {
        if worker::works_for(self.parts.context.id()) {
            return Err(WaitError::TimedOut);
        }
        let mut wait = Wait::interruptible(timeout);
        let _subscription = self.quiescence.subscribe(wait.waker());
        wait.until(|| self.is_quiescent())
    }

    pub(crate) fn stats(&self) -> Stats {
        let mut stats = self.ledger.stats();
        stats.pool_size = self.control.load().workers();
        stats.largest_pool_size = self.counts.largest_size.load(Relaxed);
        stats.queued = self.queue().len();
        stats.submitted = self.submitted();
        stats.rejected = self.counts.rejected.load(Relaxed);
        stats.panicked = self.parts.context.panicked();
        stats
    }
}
