//! Changing a running pool.

use super::settings::Growth;
use super::state::{Pool, Settings};
use crate::queue::UNBOUNDED;
use executor_core::ConfigError;
use executor_core::runtime::log_event;
use executor_core::sync::Arc;
use executor_core::sync::Ordering::SeqCst;
use std::mem;

impl Pool {
    /// Applies all of `change`, or none of it if the result is invalid.
    pub(crate) fn tune(
        self: &Arc<Self>,
        change: impl FnOnce(&mut Settings),
    ) -> Result<(), ConfigError> {
        let mut settings = self.settings.lock();
        let mut new = settings.clone();
        change(&mut new);
        if let Err(invalid) = new.validate() {
            // The refused settings may own the last reference to a handler.
            drop(settings);
            return Err(invalid);
        }
        if new.core < settings.core || new.core_timeout && !settings.core_timeout {
            new.expirable_since = self.options.clock.moment();
        }
        self.limits.store(&new);
        // The old settings may own the last reference to a handler, so they outlive the lock.
        let old = mem::replace(&mut *settings, new.clone());
        drop(settings);

        log_event!(debug, pool = self.name(),
            core = new.core,
            max = new.max,
            keep_alive = ?new.keep_alive,
            core_timeout = new.core_timeout,
            policy = ?new.policy,
            "pool tuned",
        );
        self.tunings.fetch_add(1, SeqCst);
        self.workers.wake_all();
        if (new.core, new.max) != (old.core, old.max) {
            self.after_resizing();
            self.add_workers_for_backlog();
            self.queue().signals().room.notify_all();
        }
        Ok(())
    }

    pub(crate) fn set_queue_capacity(&self, capacity: usize) -> Result<(), ConfigError> {
        self.queue().set_capacity(capacity)?;
        self.work.fill_room();
        self.notify_quiescence();
        log_event!(debug, pool = self.name(), capacity, "pool tuned");
        self.after_resizing();
        Ok(())
    }

    /// One for each queued task, as far as the new sizes would have given it one.
    fn add_workers_for_backlog(self: &Arc<Self>) {
        let wanted = || self.limits.load().core.max(self.workers_needed());
        for _ in 0..self.work.len() {
            if !self.add_idle_worker(|now| now.workers() < wanted()) {
                break;
            }
        }
    }

    pub(super) fn after_resizing(&self) {
        self.choose_counting();
        let Settings { core, max, .. } = self.settings();
        let never_fills = self.queue().capacity() == UNBOUNDED;
        if never_fills && self.options.growth == Growth::QueueFirst && max > core.max(1) {
            log_event!(
                warn,
                pool = self.name(),
                core,
                max,
                "max_threads will never be reached: the pool grows past its core only when the \
                 queue is full, and this queue has no bound; bound it, or use Growth::ThreadsFirst",
            );
        }
    }
}
