//! Finding a thread for new work.
//!
//! # Why no work is overlooked
//!
//! A worker can start on something when there is **work**, a **vacant seat** and an **idle
//! thread**, or room for a new one. Whoever supplies one of the three then passes a fence and
//! looks at the other two:
//!
//! | Who | Supplies | Then |
//! |---|---|---|
//! | A submitter, a forker, an offerer, a waker, a digger | work | [`Pool::signal`] |
//! | A guest or a stand-in that leaves, a thread that blocks, `set_parallelism` | a seat | [`Pool::signal_if_work`] |
//! | A worker that runs out of work | a seat and a thread | registers in `idle`, and looks once more |
//! | A spare that retires | room for a thread | [`Pool::signal_if_work`] |
//!
//! The fences are totally ordered, so whoever passes the last of them sees all three.
//!
//! A signal does nothing while some worker is searching, and otherwise wakes only one. That is
//! enough because a searcher that finds work passes the signal on: `Waiters` wakes the next
//! sleeper, and if there is none, [`Pool::grow_if_needed`] starts a thread.

use super::{Pool, check_parallelism};
use crate::worker::{Worker, current};
use executor_core::runtime::{ControlWord, Job};
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::sync::{Arc, fence};
use executor_core::{ConfigError, RunState};
use std::io;

/// What a new thread is handed.
struct Recruit(Arc<Pool>);

impl Job for Recruit {
    fn run(self) {
        let pool = self.0;
        tracing::debug!(pool = pool.name(), "worker started");
        // The hooks run without a seat or a desk, so to the pool they are outsiders.
        (pool.parts.context).call_hooks(|hooks| hooks.on_thread_start());
        Worker::serve(&pool, Worker::run_until_retired);
        pool.signal_if_work(|| pool.has_work());
        (pool.parts.context).call_hooks(|hooks| hooks.on_thread_stop());
        tracing::debug!(pool = pool.name(), "worker stopped");
        pool.control.finish_leaving();
        pool.try_terminate();
    }

    fn abandon(self) {
        let pool = self.0;
        tracing::error!(
            pool = pool.name(),
            "a thread ended without running its worker"
        );
        pool.control.begin_leaving(|_| true);
        pool.control.finish_leaving();
        pool.after_failed_start();
    }
}

impl Pool {
    /// Call after adding work. It is a fence.
    #[inline]
    pub(crate) fn signal(self: &Arc<Self>) {
        fence(SeqCst);
        if self.seats.has_vacancy() {
            self.recruit();
        }
    }

    /// Call after freeing a seat, or anything else that may let waiting work start.
    pub(crate) fn signal_if_work(self: &Arc<Self>, has_work: impl FnOnce() -> bool) {
        fence(SeqCst);
        if self.seats.has_vacancy() && has_work() {
            self.recruit();
        }
    }

    /// Called by a worker that has stopped searching, and on whom a signal may have relied.
    pub(crate) fn grow_if_needed(self: &Arc<Self>, has_work: impl FnOnce() -> bool) {
        self.signal_if_work(|| self.may_grow(self.control.load()) && has_work());
    }

    pub(crate) fn has_work(&self) -> bool {
        !self.inbox.line.is_empty() || self.desks.all().iter().any(|desk| desk.has_work())
    }

    fn recruit(self: &Arc<Self>) {
        if self.idle.is_empty() {
            // The pool carries on with the threads that it has.
            _ = self.start_worker(|_| true);
        } else {
            self.idle.notify(|| true);
        }
    }

    /// Whether more threads are blocked than spares may cover for.
    pub(crate) fn is_out_of_spares(&self) -> bool {
        self.seats.lent() > self.parts.max_spare_threads
    }

    fn may_grow(&self, now: ControlWord) -> bool {
        let spares = self.seats.lent().min(self.parts.max_spare_threads);
        now.workers() < self.seats.parallelism() + spares && now.state() < RunState::Tidying
    }

    /// Starts a thread if there is room for one and `is_wanted` agrees. Returns whether it did.
    pub(super) fn start_worker(
        self: &Arc<Self>,
        is_wanted: impl Fn(ControlWord) -> bool,
    ) -> io::Result<bool> {
        let Some(after) = (self.control).begin_start(|now| is_wanted(now) && self.may_grow(now))
        else {
            return Ok(false);
        };
        if let Err((_, cause)) = self.parts.threads.spawn(Recruit(Arc::clone(self))) {
            self.control.cancel_start();
            self.after_failed_start();
            tracing::warn!(pool = self.name(), %cause, "could not start a worker");
            return Err(cause);
        }
        self.counts.largest_size.fetch_max(after.workers(), Relaxed);
        self.control.confirm_start();
        // The worker may have come and gone already.
        self.try_terminate();
        Ok(true)
    }

    /// Work may have been accepted because there seemed to be a worker. If there is none, it is
    /// too late to refuse it, so this thread stands in. One that is a guest does so as it leaves.
    #[cold]
    fn after_failed_start(self: &Arc<Self>) {
        let is_stranded = || {
            fence(SeqCst);
            self.control.load().workers() == 0 && self.has_work()
        };
        while !current::is_in(self) && is_stranded() && self.seats.try_take() {
            Worker::serve(self, |worker| worker.work_while_seated(worker.find_work()));
            self.settle();
            // A worker may have started meanwhile, and gone to sleep for want of this seat.
            self.signal_if_work(|| self.control.load().workers() > 0 && self.has_work());
        }
        self.try_terminate();
    }

    pub(crate) fn set_parallelism(self: &Arc<Self>, parallelism: usize) -> Result<(), ConfigError> {
        check_parallelism(parallelism)?;
        self.seats.set_parallelism(parallelism);
        // The sleepers work out anew whether they are spares.
        self.idle.notify_all();
        self.signal_if_work(|| self.has_work());
        tracing::debug!(pool = self.name(), parallelism, "pool tuned");
        Ok(())
    }
}
