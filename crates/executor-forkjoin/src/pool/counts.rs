//! Counting tasks in and out.

use super::state::Pool;
use super::workers::WorkerShared;
use executor_core::Stats;
use executor_core::sync::Ordering::SeqCst;
use std::iter::Sum;

impl Pool {
    pub(crate) fn sum_over_workers<N: Sum>(&self, count: fn(&WorkerShared) -> N) -> N {
        self.workers.all().iter().map(|worker| count(worker)).sum()
    }

    fn submitted(&self) -> u64 {
        let pushed = self.sum_over_workers(|worker| worker.pushes.get());
        pushed + self.submissions.accepted() + self.counts.external_forks.load(SeqCst)
    }

    /// A task is counted in before it can be counted out, and the outs are read first. So if the
    /// two are equal, there was a moment between the readings when no task was inside. The jobs of
    /// a `join` need no count: each ends within a task.
    pub(super) fn has_no_tasks(&self) -> bool {
        let out = self.lifecycle.metrics().finished() + self.counts.removed.load(SeqCst);
        out == self.submitted() + self.counts.resumed.load(SeqCst)
    }

    pub(crate) fn is_quiescent(&self) -> bool {
        self.has_no_tasks() && self.permits.active() == 0
    }

    pub(crate) fn has_work(&self) -> bool {
        !self.submissions.tasks.is_empty()
            || self.workers.all().iter().any(|it| it.has_work())
            || self.slots.as_ref().is_some_and(|slots| slots.has_tasks())
    }

    /// How many more tasks could start at once, on threads that exist or not.
    #[inline]
    pub(crate) fn idle_workers(&self) -> usize {
        (self.permits.parallelism()).saturating_sub(self.permits.active())
    }

    pub(crate) fn stats(&self) -> Stats {
        let mut stats = self.lifecycle.stats();
        stats.active = self.permits.active();
        stats.queued = self.submissions.tasks.len() + self.sum_over_workers(|it| it.tasks.len());
        stats.submitted = self.submitted();
        if let Some(slots) = &self.slots {
            stats.queued += slots.queues(0).map(|queue| queue.len()).sum::<usize>();
            stats.largest_pool_size = slots.all.len();
            let scopes = self.counts.external_scopes.load(SeqCst);
            stats.submitted = stats.submitted.saturating_sub(scopes);
        }
        stats
    }
}
