//! Finding a thread for new work.
//!
//! # Why no work is overlooked
//!
//! A worker can start on something when there is **work**, a **free permit** and an **idle
//! thread**, or room for a new one. Whoever supplies one of the three then passes a fence and
//! looks at the other two:
//!
//! | Who | Supplies | Then |
//! |---|---|---|
//! | Whoever pushes a task or a job, or has moved tasks to remove one | work | [`Pool::signal`] |
//! | A caller that leaves, a thread that blocks, `set_parallelism` | a permit | [`Pool::signal_if_work`] |
//! | A worker that runs out of work | a permit and a thread | registers in `idle`, and looks once more |
//! | A spare that retires | room for a thread | [`Pool::signal_if_work`] |
//!
//! The fences are totally ordered, so whoever passes the last of them sees all three.
//!
//! A signal does nothing while some worker is searching, and otherwise wakes only one. That is
//! enough because a searcher that finds work passes the signal on: `Waiters` wakes the next
//! sleeper, and if there is none, [`Pool::grow_if_needed`] starts a thread.

use super::state::Pool;
use crate::permits::check_parallelism;
use executor_core::runtime::{ControlWord, Job, log_event};
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::sync::{Arc, fence};
use executor_core::{ConfigError, RunState};
use std::io;

/// What a new thread is handed.
struct NewWorker(Arc<Pool>);

impl Job for NewWorker {
    fn run(self) {
        let pool = self.0;
        // The hooks run without a permit or a deque, so to the pool they are external threads.
        pool.lifecycle.worker_started();
        (pool.config.run_worker)(&pool);
        pool.signal_if_work(|| pool.has_work());
        pool.lifecycle.worker_stopped(|| pool.drained.is_set());
    }

    fn abandon(self) {
        self.0.lifecycle.worker_lost(|| ());
        self.0.after_failed_start();
    }
}

impl Pool {
    /// Call after adding work. It is a fence.
    #[inline]
    pub(crate) fn signal(self: &Arc<Self>) {
        self.signal_if_work(|| true);
    }

    /// Call after freeing a permit, or anything else that may let waiting work start.
    #[inline]
    pub(crate) fn signal_if_work(self: &Arc<Self>, has_work: impl FnOnce() -> bool) {
        fence(SeqCst);
        if self.permits.has_free() && has_work() {
            self.wake_or_start_worker();
        }
    }

    /// Called by a worker that has stopped searching, and on whom a signal may have relied.
    pub(crate) fn grow_if_needed(self: &Arc<Self>, has_work: impl FnOnce() -> bool) {
        self.signal_if_work(|| self.may_grow(self.lifecycle.control().load()) && has_work());
    }

    pub(crate) fn wake_or_start_worker(self: &Arc<Self>) {
        if self.idle.is_empty() {
            // The pool carries on with the threads that it has.
            _ = self.start_worker(|_| true);
        } else {
            self.idle.notify(|| true);
        }
    }

    /// Whether a blocked thread may be left without a spare, if `more` threads block.
    pub(crate) fn lacks_spares(&self, more: usize) -> bool {
        self.permits.blocked() + more > self.config.max_spare_threads
            || self.start_failed.load(Relaxed)
    }

    fn may_grow(&self, now: ControlWord) -> bool {
        if let Some(slots) = &self.slots {
            return slots.has_standby();
        }
        let spares = self.permits.blocked().min(self.config.max_spare_threads);
        now.workers() < self.permits.parallelism() + spares && now.state() < RunState::Tidying
    }

    /// Starts a thread if there is room for one and `is_wanted` agrees. Returns whether it did.
    pub(crate) fn start_worker(
        self: &Arc<Self>,
        is_wanted: impl Fn(ControlWord) -> bool,
    ) -> io::Result<bool> {
        if let Some(slots) = &self.slots {
            return Ok(slots.wake_standby());
        }
        let control = self.lifecycle.control();
        let Some(counted) = control.begin_start(|now| is_wanted(now) && self.may_grow(now)) else {
            return Ok(false);
        };
        // First, so that it cannot hide this start's failure.
        if self.start_failed.load(Relaxed) {
            self.start_failed.store(false, Relaxed);
        }
        let (job, is_drained) = (NewWorker(Arc::clone(self)), || self.drained.is_set());
        if let Err((_, cause)) = self.lifecycle.start_thread(counted, job, is_drained) {
            control.cancel_start();
            self.after_failed_start();
            return Err(cause);
        }
        Ok(true)
    }

    /// Others may have counted on the thread: joiners, and submitters whose tasks are accepted.
    #[cold]
    fn after_failed_start(self: &Arc<Self>) {
        self.start_failed.store(true, Relaxed);
        self.covered_joiners.wake_all();
        (self.config.run_stranded)(self);
        self.try_terminate();
    }

    pub(crate) fn check_resize(&self, parallelism: usize) -> Result<(), ConfigError> {
        match self.slots.as_ref().map(|slots| slots.all.len()) {
            Some(fixed) if fixed != parallelism => Err(ConfigError::new(format!(
                "parallelism is {parallelism}; this pool's threads are fixed at {fixed}"
            ))),
            _ => check_parallelism(parallelism),
        }
    }

    pub(crate) fn set_parallelism(self: &Arc<Self>, parallelism: usize) -> Result<(), ConfigError> {
        self.check_resize(parallelism)?;
        self.permits.set_parallelism(parallelism);
        // The sleepers work out anew whether they are spares.
        self.idle.notify_all();
        self.signal_if_work(|| self.has_work());
        self.submissions.room.notify_all();
        let pool = self.lifecycle.name();
        log_event!(debug, pool, parallelism, "pool tuned");
        Ok(())
    }
}
