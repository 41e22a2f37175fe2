//! Looking at what the pool has to do, and taking tasks back.

use super::state::Pool;
use executor_core::sync::Arc;
use executor_core::sync::Ordering::SeqCst;
use executor_core::{Stats, Task};

impl Pool {
    /// Has tasks that expire or are shed taken out of the queue.
    pub(crate) fn remove_late_tasks(self: &Arc<Self>) {
        let this = Arc::downgrade(self);
        self.lifecycle.queue_watch().set_remover(move |task| {
            let Some(pool) = this.upgrade() else { return };
            if let Some(task) = pool.work.remove(task) {
                pool.discard(pool.withdraw(vec![task]));
            }
        });
    }

    /// What `describe` makes of each queued task, in the order of taking.
    pub(crate) fn view<R>(&self, describe: impl Fn(&Task) -> R) -> Vec<R> {
        let mut descriptions = Vec::new();
        (self.work).for_each(|task| descriptions.push(describe(task)));
        descriptions
    }

    pub(crate) fn remove_if(&self, matches: &mut dyn FnMut(&Task) -> bool) -> Vec<Task> {
        (self.lifecycle).hand_back(self.withdraw(self.work.remove_if(matches)))
    }

    pub(crate) fn purge(&self) -> usize {
        self.discard(self.remove_if(&mut Task::is_cancelled))
    }

    /// Accounts for accepted tasks that no worker will run.
    pub(super) fn withdraw(&self, tasks: Vec<Task>) -> Vec<Task> {
        self.count_unfinished(-(tasks.len() as i64));
        self.counts.withdrawn.fetch_add(tasks.len() as u64, SeqCst);
        self.notify_quiescence();
        self.try_terminate();
        tasks
    }

    /// Drops tasks, with their destructors' panics reported to this pool. Returns how many.
    pub(crate) fn discard(&self, tasks: Vec<Task>) -> usize {
        let count = tasks.len();
        self.lifecycle.context().enter(|| drop(tasks));
        count
    }

    /// A task is counted in before it can be counted out, and the outs are read first. So if the
    /// two are equal, there was a moment between the readings when no task was inside.
    pub(crate) fn is_quiescent(&self) -> bool {
        let outs = self.finished_by_scan();
        self.work.overflow_len() == 0 && outs == self.not_queued() + self.queue().owed()
    }

    /// How many tasks came in without passing through the queue.
    pub(super) fn not_queued(&self) -> u64 {
        self.counts.handed.load(SeqCst) + self.work.bypassed()
    }

    pub(super) fn notify_quiescence(&self) {
        self.lifecycle.notify_quiescence(|| self.is_quiescent());
    }

    pub(crate) fn stats(&self) -> Stats {
        let mut stats = self.lifecycle.stats();
        // Those in the overflow list count as their free workers' tasks.
        stats.queued = self.queue().len();
        stats.submitted = self.counts.handed.load(SeqCst) + self.work.accepted();
        stats
    }
}
