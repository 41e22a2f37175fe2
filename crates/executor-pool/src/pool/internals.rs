//! What a scheduler needs of the pool that it is built on, and a monitor of one that it tunes.

use super::add_worker::Prestart;
use super::state::{PoolHandle, Refusal, Settings};
use executor_core::kit::Lifecycle;
use executor_core::runtime::{ExecutorContext, Moment};
use executor_core::sync::Arc;
use executor_core::sync::Ordering::SeqCst;
use executor_core::{ConfigError, RejectReason, Rejected, Task, TaskInfo};
use std::io;
use std::time::Duration;

/// For an executor that adds to and removes from a pool's queue itself. Not a stable interface.
#[derive(Debug)]
pub struct PoolInternals(pub PoolHandle);

impl PoolInternals {
    /// The pool's id, name and hooks.
    #[inline]
    pub fn context(&self) -> &Arc<ExecutorContext> {
        self.0.0.lifecycle.context()
    }

    /// The settings, all read at one moment.
    pub fn settings(&self) -> Settings {
        self.0.0.settings()
    }

    /// Whether [`Self::tune`] would accept `change`.
    pub fn check(&self, change: impl FnOnce(&mut Settings)) -> Result<(), ConfigError> {
        let mut settings = self.settings();
        change(&mut settings);
        settings.validate()
    }

    /// Changes several settings in one step, or none of them. `change` runs under a lock.
    pub fn tune(&self, change: impl FnOnce(&mut Settings)) -> Result<(), ConfigError> {
        self.0.0.tune(change)
    }

    /// The run state, the counts and the contexts that are propagated.
    #[inline]
    pub fn lifecycle(&self) -> &Lifecycle {
        &self.0.0.lifecycle
    }

    /// Call before adding a task. It fails if there is no worker, and none can be started.
    #[inline]
    pub fn before_adding(&self) -> io::Result<Prestart> {
        self.0.0.ensure_prestart()
    }

    /// Whether [`Self::before_adding`] would have no thread to start.
    #[inline]
    pub fn has_its_core(&self) -> bool {
        self.0.0.has_its_core()
    }

    /// Call after adding a task, with the answer from before: the worker that was counted on may
    /// never have come, or the core may have grown.
    #[inline]
    pub fn after_adding(&self, prestart: Prestart) {
        self.0.0.recheck_after_queueing(prestart);
    }

    /// Call after removing tasks, which may be what the pool or its watchers were waiting for.
    pub fn after_removing(&self) {
        self.0.0.withdraw(Vec::new());
    }

    /// How many workers are idle, have delivered their result or are yet to be started, if the pool
    /// has `taken` that many tasks out of the queue. It takes no lock.
    pub fn free_workers(&self, taken: u64) -> usize {
        let pool = &self.0.0;
        let running = (taken + pool.counts.handed.load(SeqCst)).saturating_sub(pool.finished());
        (pool.limits.load().max).saturating_sub(running as usize)
    }

    /// The queued task that has waited longest, and for how long if an observer stamped it.
    pub fn oldest_queued(&self, now: Moment) -> Option<(TaskInfo, Option<Duration>)> {
        // A task without a stamp was queued before the observer came.
        let rank = |waited: Option<Duration>| waited.unwrap_or(Duration::MAX);
        let mut oldest: Option<(TaskInfo, Option<Duration>)> = None;
        self.0.0.work.inspect_oldest(&mut |task| {
            let waited = task.nanos_waited(now).map(Duration::from_nanos);
            if oldest.as_ref().is_none_or(|it| rank(waited) > rank(it.1)) {
                oldest = Some((task.info(), waited));
            }
        });
        oldest
    }

    /// Counts a refusal, and describes the pool in it.
    pub fn reject(&self, task: Task, reason: RejectReason) -> Rejected {
        self.0.0.reject(task, reason)
    }

    /// The same for the error of [`Self::before_adding`].
    pub fn reject_for(&self, task: Task, cause: io::Error) -> Rejected {
        self.0.0.refuse(task, Refusal::SpawnFailed(cause))
    }
}
