//! What a worker does when its task waits.
//!
//! A worker that joins a handle runs that very task if it is still queued. It runs no other: a
//! stranger, even a fork of the awaited task, might want a lock that the joiner holds, or block
//! until the joiner has gone on. If the task is running elsewhere, the worker lends its seat to a
//! spare thread, which can run strangers safely on a stack of its own.
//!
//! A virtual thread comes back to the queue for each turn, and by then every thread may be in a
//! join. So a joiner that no spare can cover for runs those turns itself.

use super::Worker;
use crate::pool::{Mode, Pool};
use crate::queue::{Entry, Kind, Slim};
use executor_core::runtime::{Help, Host, Latch, RawTask, Runnable, Wait, waker_calling};
use executor_core::sync::{Arc, Backoff, Mutex};
use executor_core::{Task, TaskState};
use std::mem;

impl Host for Worker {
    fn executor(&self) -> u32 {
        self.pool.id()
    }

    fn stop(&self) -> &Latch {
        &self.pool.stop
    }

    fn help(&self, wanted: &RawTask) -> Help {
        if let Some(entry) = self.drawers.tasks.take_if_newest(wanted) {
            self.run_newest(entry);
        } else if wanted.home() == self.pool.id()
            && let Some(entry) = self.dig_for(wanted)
        {
            self.run_inside_task(entry);
        } else {
            return Help::Unable;
        }
        Help::Ran
    }

    /// The thread that ends the task reclaims the seat for us. If it is a worker, it then finds the
    /// pool overfull and stands up, so no more than `parallelism` threads compute.
    fn wait_for(&self, task: &RawTask) {
        let mut backoff = Backoff::new();
        while backoff.snooze() {
            if task.is_done() {
                return;
            }
        }
        let Some(_away) = self.step_away(None) else {
            return self.take_turns_if_uncovered(task);
        };
        let absence = Arc::new(Absence::default());
        let (pool, ours) = (Arc::clone(&self.pool), Arc::clone(&absence));
        // Before lending, or the task's thread could miss us and go on to other work.
        task.wake_when_done(waker_calling(move || ours.end(&pool)));
        absence.begin(&self.pool);
        self.pool.signal_if_work(|| self.sees_work());
        self.take_turns_if_uncovered(task);
        // This wait cannot fail.
        _ = absence.over.wait(&mut Wait::uninterruptible());
    }

    fn run_nested(&self, task: Task) {
        self.desk().pushes.increment();
        let kind = Kind::Inside;
        self.run_inside_task(Entry { task, kind });
    }
}

impl Worker {
    /// A fork that its own forker joins is the usual case, and need not become a whole task.
    #[inline]
    fn run_newest(&self, entry: Slim) {
        let is_plain = self.mode() == Mode::Running
            && !self.pool.stop.is_set()
            && self.pool.parts.context.only_calls_tasks();
        match entry {
            Slim::Fork(run_ref) if is_plain => self.count(|| Runnable::run(run_ref, None)),
            entry => self.run_inside_task(entry.into()),
        }
    }

    #[inline(never)]
    fn run_inside_task(&self, entry: Entry) {
        let mode = self.mode();
        self.run_task(entry);
        self.set_mode(mode);
    }

    /// Call with the seat lent. Of the threads that block, the last always finds itself uncovered.
    /// If its task ends it goes back to the queue, and so gets to the others' turns.
    fn take_turns_if_uncovered(&self, task: &RawTask) {
        if !self.pool.is_out_of_spares() {
            return;
        }
        let mut wait = Wait::uninterruptible();
        let _subscription = self.pool.uncovered_joiners.subscribe(wait.waker());
        task.wake_when_done(wait.waker());
        while !task.is_done() {
            match self.dig_for(task) {
                Some(turn) => self.run_inside_task(turn),
                None => _ = wait.park(),
            }
        }
    }

    #[cold]
    fn dig_for(&self, wanted: &RawTask) -> Option<Entry> {
        if wanted.state() != TaskState::Pending {
            return None;
        }
        let found = (self.desk().tasks.dig_for(wanted))
            .or_else(|| self.pool.inbox.line.dig_for(wanted))
            .or_else(|| self.search_desks(|desk| desk.tasks.dig_for(wanted)));
        self.pool.signal_if_work(|| self.sees_work());
        found
    }

    /// Runs `blocking` with this thread's seat free for another.
    pub(crate) fn without_seat<R>(&self, blocking: impl FnOnce() -> R) -> R {
        let away = self.step_away(Some(&self.pool));
        if away.is_some() {
            self.pool.seats.lend();
            self.pool.signal_if_work(|| self.sees_work());
        }
        blocking()
    }

    /// Returns `None` if this thread is away already.
    fn step_away<'a>(&'a self, reclaim_from: Option<&'a Pool>) -> Option<Away<'a>> {
        if self.has_lent_seat.replace(true) {
            return None;
        }
        let mode = self.mode();
        self.set_mode(Mode::Waiting);
        Some(Away {
            worker: self,
            mode,
            reclaim_from,
        })
    }
}

/// A joiner's time without its seat, which the end of the awaited task may forestall.
#[derive(Default)]
struct Absence {
    /// Set by the first of `begin` and `end`. The seat moves only if that is `begin`.
    is_decided: Mutex<bool>,
    over: Latch,
}

impl Absence {
    fn begin(&self, pool: &Pool) {
        let mut is_decided = self.is_decided.lock();
        if !mem::replace(&mut *is_decided, true) {
            pool.seats.lend();
        }
    }

    fn end(&self, pool: &Pool) {
        let has_begun = mem::replace(&mut *self.is_decided.lock(), true);
        if has_begun {
            pool.seats.reclaim();
        }
        self.over.set();
    }
}

/// The time for which a worker's seat is lent.
struct Away<'a> {
    worker: &'a Worker,
    mode: Mode,
    /// `None` if another thread reclaims the seat.
    reclaim_from: Option<&'a Pool>,
}

impl Drop for Away<'_> {
    fn drop(&mut self) {
        if let Some(pool) = self.reclaim_from {
            pool.seats.reclaim();
        }
        self.worker.set_mode(self.mode);
        self.worker.has_lent_seat.set(false);
    }
}
