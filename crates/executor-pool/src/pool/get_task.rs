//! How a worker gets its next task, and when it retires instead.

use super::run_worker::Worker;
use crate::queue::TakeError;
use executor_core::runtime::{ControlWord, Moment, Wait};
use executor_core::sync::Ordering::SeqCst;
use executor_core::sync::fence;
use executor_core::{RunState, Task};

/// A streak this long means a producer that does not wait for its results.
const STREAM: u64 = 3;

impl Worker {
    /// Returns `None` once the worker has left its seat. It does so when the pool has stopped, has
    /// more than its maximum, or is shut down and drained; and when it has been idle for too long.
    #[inline]
    pub(super) fn get_task(&self) -> Option<Task> {
        self.streak.update(|streak| streak + 1);
        if !self.is_unwanted(self.pool.control.load())
            && let Some(task) = self.pool.queue().poll()
        {
            return Some(task);
        }
        self.await_task()
    }

    #[inline]
    fn is_unwanted(&self, now: ControlWord) -> bool {
        now.state() >= RunState::Stop || now.workers() > self.pool.limits.load().max
    }

    #[inline(never)]
    fn await_task(&self) -> Option<Task> {
        let pool = &self.pool;
        pool.quiescence.wake_all();
        loop {
            // Read before the settings, so that a change to them after that ends the wait.
            let tunings = pool.tunings.load(SeqCst);
            let is_retuned = || pool.tunings.load(SeqCst) != tunings;
            if self.retire_if(|now| self.is_unwanted(now), |_| false) {
                return None;
            }
            let mut wait = Wait::idle(&pool.parts.clock, self.expiry(), &is_retuned);
            wait.set_in_stream(self.streak.take() >= STREAM);
            let has_retired = match pool.queue().take_within(&mut wait) {
                Ok(task) => return Some(task),
                Err(TakeError::Interrupted) => false,
                Err(TakeError::Closed) => self.retire_if(|_| true, |_| false),
                Err(TakeError::TimedOut) => {
                    self.idle_since.set(None);
                    let accepted = pool.queue().accepted();
                    match pool.queue().poll() {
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

    /// When this worker's keep-alive runs out.
    fn expiry(&self) -> Moment {
        let pool = &self.pool;
        if !pool
            .limits
            .load()
            .lets_expire(pool.control.load().workers())
        {
            return Moment::NEVER;
        }
        let idle_since = (self.idle_since.get()).unwrap_or_else(|| pool.parts.clock.moment());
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

    /// Leaves the seat if `may_leave` agrees, unless that turns out to strand a task: one that has
    /// too few workers, or one whose submitter `counted_on` this worker.
    ///
    /// This is the other half of [`Pool::recheck_after_queueing`](super::Pool). The JDK starts a
    /// replacement here, which can fail. This thread is still alive, so it sits down again.
    fn retire_if(
        &self,
        may_leave: impl Fn(ControlWord) -> bool,
        counted_on: impl Fn(ControlWord) -> bool,
    ) -> bool {
        let pool = &self.pool;
        if !pool.control.begin_leaving(may_leave) {
            return false;
        }
        fence(SeqCst);
        !pool.control.return_to_seat(|now| {
            now.state() < RunState::Stop
                && (now.workers() < pool.workers_needed() || counted_on(now))
                && !pool.queue().is_empty()
        })
    }
}
