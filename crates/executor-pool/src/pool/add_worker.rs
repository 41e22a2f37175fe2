//! Starting workers, and what happens when that fails.

use super::Pool;
use super::run_worker::Worker;
use executor_core::runtime::{ControlWord, Job, Moment};
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::sync::{Arc, Backoff, fence};
use executor_core::{RunState, Task};
use std::io;

pub(super) enum NotStarted {
    /// The pool's state or size does not allow another worker.
    NoSeat,
    Failed(io::Error),
}

/// What a new thread is handed.
struct Recruit {
    pool: Arc<Pool>,
    first_task: Option<Task>,
    recruited: Option<Moment>,
}

/// Whether a task that goes through the queue has had its turn to start a worker.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prestart {
    /// It counts on the workers that there were.
    None,
    /// A worker was started for it, or could not be.
    Tried,
}

impl Job for Recruit {
    fn run(self) {
        Worker::serve(&self.pool, |worker| {
            worker.run(self.first_task, self.recruited)
        });
    }

    /// Another thread would probably be lost in the same way, so none is started. If no worker is
    /// left, the queued tasks are cancelled, since nobody must wait for them in vain.
    fn abandon(self) {
        let pool = self.pool;
        tracing::error!(
            pool = pool.name(),
            "a thread ended without running its worker"
        );
        pool.control.begin_leaving(|_| true);
        pool.withdraw(Vec::from_iter(self.first_task));
        if pool.control.load().workers() == 0 {
            pool.remove_if(&mut |_| true);
        }
        pool.control.finish_leaving();
        pool.after_seat_freed();
    }
}

impl Pool {
    /// Starts a worker whose first task is `task`, if the pool is running and `is_wanted` agrees.
    pub(super) fn add_worker_for(
        self: &Arc<Self>,
        task: Task,
        is_wanted: impl Fn(ControlWord) -> bool,
    ) -> Result<(), (Task, NotStarted)> {
        // The last worker may be expiring just as a task was queued, and that task comes first.
        let would_overtake = |now: ControlWord| {
            self.parts.strict_order && now.workers() == 0 && !self.queue().is_empty()
        };
        let seat = (self.control).begin_start(|now| {
            now.state() == RunState::Running && is_wanted(now) && !would_overtake(now)
        });
        let Some(seat) = seat else {
            return Err((task, NotStarted::NoSeat));
        };
        self.count_handed(1);
        self.start_thread(seat, Some(task))
            .map_err(|(task, cause)| {
                self.count_handed(-1);
                self.give_up_seat();
                (task.expect("it was handed over"), NotStarted::Failed(cause))
            })?;
        self.recheck_after_handing();
        Ok(())
    }

    /// Starts a worker without a first task, if `is_wanted` agrees. Returns whether it did.
    pub(super) fn add_idle_worker(
        self: &Arc<Self>,
        is_wanted: impl Fn(ControlWord) -> bool,
    ) -> bool {
        let seat = (self.control).begin_start(|now| is_wanted(now) && self.has_use_for_worker(now));
        seat.is_some_and(|seat| {
            self.start_thread(seat, None)
                .map_err(|_| self.give_up_seat())
                .is_ok()
        })
    }

    /// After a shutdown, a worker is started only to serve the backlog.
    pub(super) fn has_use_for_worker(&self, now: ControlWord) -> bool {
        match now.state() {
            RunState::Running => true,
            RunState::Shutdown => !self.queue().is_empty(),
            _ => false,
        }
    }

    pub(crate) fn prestart_core_thread(self: &Arc<Self>) -> bool {
        self.add_idle_worker(|now| now.workers() < self.limits.load().core)
    }

    #[inline]
    pub(crate) fn has_its_core(&self) -> bool {
        self.control.load().live_workers() >= self.limits.load().core
    }

    /// Step 1 of `execute`, for a task that must go through the queue. As there, it fails only if
    /// no worker is left to run the task.
    #[inline]
    pub(super) fn ensure_prestart(self: &Arc<Self>) -> io::Result<Prestart> {
        if self.has_its_core() {
            return Ok(Prestart::None);
        }
        let is_missing = |now: ControlWord| {
            now.state() == RunState::Running && now.workers() < self.limits.load().core
        };
        let (mut backoff, mut prestart) = (Backoff::new(), Prestart::None);
        loop {
            let failure = self.control.begin_start(is_missing).and_then(|seat| {
                prestart = Prestart::Tried;
                let (_, cause) = self.start_thread(seat, None).err()?;
                self.give_up_seat();
                Some(cause)
            });
            let now = self.control.load();
            match failure {
                _ if now.live_workers() > 0 || now.state() != RunState::Running => {
                    return Ok(prestart);
                }
                Some(cause) => return Err(cause),
                None if backoff.linger() => {}
                // Its starter sees to the queue if it fails.
                None => return Ok(prestart),
            }
        }
    }

    /// Makes sure that queued tasks have a worker.
    ///
    /// They were accepted because there seemed to be one. If there is none and no thread can be
    /// had, it is too late to refuse them, so the calling thread stands in. It cannot wait for
    /// those that are not due, and cancels them.
    #[cold]
    pub(super) fn ensure_backlog_is_served(self: &Arc<Self>) {
        let is_stranded = |now: ControlWord| {
            now.workers() == 0 && now.state() < RunState::Stop && !self.queue().is_empty()
        };
        while let Some(seat) = self.control.begin_start(is_stranded) {
            if self.start_thread(seat, None).is_ok() {
                return;
            }
            let accepted = self.queue().accepted();
            // Whoever queues a task after the poll sees our seat, and counts on the next round.
            let none_is_due = || !self.queue().is_empty() && self.queue().accepted() == accepted;
            match self.queue().poll() {
                Some(task) => Worker::serve(self, |worker| worker.run_task(task)),
                None if none_is_due() && self.control.load().workers() == 1 => {
                    self.discard(self.remove_if(&mut |_| true));
                }
                None => {}
            }
            self.control.cancel_start();
            self.after_seat_freed();
        }
    }

    /// On failure the caller still has the seat.
    fn start_thread(
        self: &Arc<Self>,
        seat: ControlWord,
        first_task: Option<Task>,
    ) -> Result<(), (Option<Task>, io::Error)> {
        let recruit = Recruit {
            pool: Arc::clone(self),
            first_task,
            recruited: self.parts.clock.manual_moment(),
        };
        if let Err((recruit, cause)) = self.parts.threads.spawn(recruit) {
            tracing::warn!(pool = self.name(), %cause, "could not start a worker");
            return Err((recruit.first_task, cause));
        }
        self.counts.largest_size.fetch_max(seat.workers(), Relaxed);
        self.control.confirm_start();
        // The worker may have come and gone already.
        self.try_terminate();
        Ok(())
    }

    fn give_up_seat(self: &Arc<Self>) {
        self.control.cancel_start();
        self.after_seat_freed();
        self.ensure_backlog_is_served();
    }

    /// Tells everybody who might care that there is a worker fewer.
    pub(super) fn after_seat_freed(&self) {
        fence(SeqCst);
        self.queue().signals().room.notify_all();
        self.quiescence.wake_all();
        self.try_terminate();
    }

    pub(super) fn count_handed(&self, change: i64) {
        self.counts.handed.fetch_add(change.cast_unsigned(), SeqCst);
        self.count_unfinished(change);
    }
}
