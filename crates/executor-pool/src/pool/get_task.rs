//! How a worker gets its next task, and when it retires instead.

use super::run_worker::Worker;
use super::state::WaitsIn;
use crate::queue::idle_worker::{IdleWorker, wait_as};
use crate::queue::{Signals, TakeError};
use executor_core::runtime::{ControlWord, Moment, RawTask, Wait};
use executor_core::sync::Ordering::SeqCst;
use executor_core::sync::fence;
use executor_core::{Clock, RunState, Task};
use std::ptr;
use std::rc::Rc;
use std::time::Duration;

/// This many polls without a wait mean a producer that does not wait for its results.
const STREAM_POLLS: u64 = 3;

impl Worker {
    /// Fills `next`, which is empty, unless the worker retires. It does so when the pool has stopped,
    /// has more than its maximum, or is shut down and drained; and when it has been idle for too long.
    ///
    /// The task is run where it lands, since each move of it is a copy of 56 bytes.
    #[inline(always)]
    pub(super) fn get_task(self: &Rc<Self>, next: &mut Option<Task>) {
        let polls = self.polls_since_wait.get() + 1;
        self.polls_since_wait.set(polls);
        if !self.is_unwanted(self.pool.control().load()) {
            if let Some(newest) = self.pool.lifecycle.queue_watch().newest_if_overloaded() {
                *next = self.take_out_of_turn(newest);
            }
            if next.is_none() {
                let prefetches = polls > STREAM_POLLS && self.last_had_cell.get();
                (self.pool.work).poll_into(next, prefetches.then_some(Task::prefetch_cell));
            }
        }
        match next {
            Some(task) => self.last_had_cell.set(task.may_have_cell()),
            None => *next = self.await_task(),
        }
    }

    /// On a scheduler or a delay queue, that would starve what is due or run what is not.
    #[cold]
    fn take_out_of_turn(&self, task: RawTask) -> Option<Task> {
        let pool = &self.pool;
        let is_allowed = !pool.options.strict_order && pool.waits_in == WaitsIn::Signals;
        is_allowed.then(|| pool.work.remove(&task))?
    }

    #[inline]
    fn is_unwanted(&self, now: ControlWord) -> bool {
        now.state() >= RunState::Stop || now.workers() > self.pool.limits.load().max
    }

    #[inline(never)]
    fn await_task(self: &Rc<Self>) -> Option<Task> {
        self.count_out(0);
        self.pool.begin_idling();
        self.pool.notify_quiescence();
        let task = self.take_or_retire();
        self.pool.end_idling();
        task
    }

    fn take_or_retire(self: &Rc<Self>) -> Option<Task> {
        let pool = &self.pool;
        loop {
            // Read before the settings, so that a change to them after that ends the wait.
            self.tunings_seen.set(pool.tunings.load(SeqCst));
            if self.retire_if(|now| self.is_unwanted(now), |_| false) {
                return None;
            }
            let has_retired = match self.take() {
                Ok(task) => return Some(task),
                Err(TakeError::Interrupted) => false,
                Err(TakeError::Closed) => self.retire_if(|_| true, |_| false),
                Err(TakeError::TimedOut) => {
                    self.idle_since.set(None);
                    let accepted = pool.queue().accepted();
                    match pool.work.poll() {
                        Some(task) => return Some(task),
                        None => self.expire(accepted),
                    }
                }
            };
            if has_retired {
                return None;
            }
        }
    }

    /// Waits for a task until the keep-alive ends, or the worker is recalled.
    fn take(self: &Rc<Self>) -> Result<Task, TakeError> {
        let (pool, clock, expiry) = (&self.pool, &self.pool.options.clock, self.expiry());
        let is_recalled = || self.is_recalled();
        let mut wait = Wait::idle(clock, expiry, &is_recalled);
        wait.set_in_stream(self.polls_since_wait.take() >= STREAM_POLLS);
        match pool.waits_in {
            WaitsIn::Signals => pool.work.take(&mut wait),
            WaitsIn::Scheduler => pool.queue().take_within(&mut wait),
            _ if pool.work.overflow_len() > 0 => pool.work.poll().ok_or(TakeError::Interrupted),
            WaitsIn::SynchronousQueue | WaitsIn::DelayQueue => {
                self.expiry.set(expiry);
                let timeout = match expiry {
                    Moment::NEVER => Duration::MAX,
                    _ => expiry.since(clock.moment()),
                };
                match wait_as(self.clone(), || pool.queue().poll_timeout(timeout)) {
                    // A wrapper may have shortened the wait.
                    Err(TakeError::TimedOut) if wait.check().is_ok() => Err(TakeError::Interrupted),
                    answer => answer,
                }
            }
        }
    }

    /// When this worker's keep-alive runs out.
    fn expiry(&self) -> Moment {
        let pool = &self.pool;
        if !pool.limits.load().lets_expire(pool.lifecycle.pool_size()) {
            return Moment::NEVER;
        }
        let idle_since = (self.idle_since.get()).unwrap_or_else(|| pool.options.clock.moment());
        self.idle_since.set(Some(idle_since));
        let settings = pool.settings.lock();
        (idle_since.max(settings.expirable_since)).after(settings.keep_alive)
    }

    /// Retires a worker whose last poll failed when the queue had `accepted` that many tasks.
    ///
    /// A later task may have been queued because this worker made up the core size. Earlier ones
    /// that are still there are not due, and must not keep it.
    fn expire(&self, accepted: u64) -> bool {
        let (limits, queue) = (&self.pool.limits, self.pool.queue());
        self.retire_if(
            |now| limits.load().lets_expire(now.workers()),
            |now| now.workers() < limits.load().core && queue.accepted() != accepted,
        )
    }

    /// Retires if `may_leave` agrees, unless that turns out to strand a task: one that has
    /// too few workers, or one whose submitter `counted_on` this worker.
    ///
    /// This is the other half of [`Pool::recheck_after_queueing`](super::state::Pool). The JDK starts a
    /// replacement here, which can fail. This thread is still alive, so it stays.
    fn retire_if(
        &self,
        may_leave: impl Fn(ControlWord) -> bool,
        counted_on: impl Fn(ControlWord) -> bool,
    ) -> bool {
        let pool = &self.pool;
        if !pool.control().begin_leaving(may_leave) {
            return false;
        }
        fence(SeqCst);
        let has_overflow = |now: ControlWord| {
            pool.work.overflow_len() > 0 && now.workers() < pool.limits.load().max
        };
        !pool.control().cancel_leaving(|now| {
            now.state() < RunState::Stop
                && (now.workers() < pool.workers_needed() || counted_on(now) || has_overflow(now))
                && !pool.work.is_empty()
        })
    }
}

impl IdleWorker for Worker {
    fn waits_on(&self, signals: &Signals) -> bool {
        ptr::eq(self.pool.queue().signals(), signals)
    }

    fn deadline(&self) -> (&Clock, Moment) {
        (&self.pool.options.clock, self.expiry.get())
    }

    fn is_recalled(&self) -> bool {
        let pool = &self.pool;
        pool.tunings.load(SeqCst) != self.tunings_seen.get()
            || pool.waits_in == WaitsIn::SynchronousQueue && pool.work.overflow_len() > 0
    }
}
