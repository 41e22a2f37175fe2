//! The life of one of the pool's own threads: finding work, sleeping and retiring.

use super::current;
use super::state::Worker;
use crate::group::{End, GroupTask};
use crate::permits::Activity;
use crate::pool::{Pool, WorkerShared};
use crate::queue::{Entry, Kind};
use crate::stack_job::StolenJob;
use executor_core::WaitError;
use executor_core::runtime::{Moment, Wait, before_result};
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::sync::{Arc, fence};

/// In this many searches, the submission queue comes first once, and so do the other workers'
/// deques. A source that never runs dry thus starves neither.
const FAIRNESS_PERIOD: usize = 32;

/// So many submissions in a row mean a producer that does not wait for its results.
pub(super) const STREAM: usize = 3;

pub(super) enum Work {
    Task(Entry),
    Job(StolenJob),
    Grouped(GroupTask),
}

/// Works until this thread retires. Returns with it counted as leaving.
pub(crate) fn run_worker(pool: &Arc<Pool>) {
    current::enter_pool(pool, |worker| {
        let mut is_in_stream = false;
        while let Some(first) = worker.await_work(is_in_stream) {
            pool.grow_if_needed(|| worker.sees_work());
            is_in_stream = worker.run_while_permitted(Some(first)) >= STREAM;
            pool.check_drained();
        }
    });
}

/// Called after a failed start. Work may have been accepted because there seemed to be a worker. If
/// there is none, it is too late to refuse it, so this thread runs it. One that is in `invoke` does
/// so as it leaves.
pub(crate) fn run_stranded(pool: &Arc<Pool>) {
    let is_stranded = || {
        fence(SeqCst);
        pool.lifecycle.pool_size() == 0 && pool.has_work()
    };
    while !current::is_in(pool) && is_stranded() && pool.permits.try_acquire() {
        current::enter_pool(pool, |it| it.run_while_permitted(it.find_work()));
        pool.check_drained();
        // A worker may have started meanwhile, and gone to sleep for want of this permit.
        pool.signal_if_work(|| pool.lifecycle.pool_size() > 0 && pool.has_work());
    }
}

impl Worker {
    /// Runs `first` and all that it can find after it, then releases the permit. Returns how many
    /// tasks from outside that were.
    pub(super) fn run_while_permitted(&self, first: Option<Work>) -> usize {
        let (mut external, mut last) = (0, first.map(|work| self.run(work)));
        while let Some(was_external) = last {
            external += usize::from(was_external);
            last = match self.pool.permits.is_over_limit() {
                true => None,
                false => self.find_work_then(Self::take_out_of_turn, |work| self.run(work)),
            };
        }
        self.release_permit();
        external
    }

    /// Returns whether it was a task from outside.
    #[inline(always)]
    fn run(&self, work: Work) -> bool {
        let is_external = matches!(&work, Work::Task(entry) if entry.kind == Kind::External);
        match work {
            Work::Task(entry) => self.run_outermost(entry),
            Work::Grouped(task) => self.run_grouped(task, None, Activity::Idle),
            Work::Job(job) => {
                let run = || self.run_stolen(job, Activity::Idle);
                self.steal_backoff.pace(&self.local, run);
            }
        }
        is_external
    }

    /// A caller that has seen a result may submit again at once, and counts on this worker as room.
    /// That can only matter if the queue is shorter than the pool is wide.
    #[inline]
    fn run_outermost(&self, entry: Entry) {
        if self.pool.submissions.capacity() >= self.pool.permits.parallelism() {
            return self.run_task(entry);
        }
        let Entry { task, kind } = entry;
        let run = |task| self.run_task(Entry { task, kind });
        before_result(task, &|| self.set_activity(Activity::Idle), run);
    }

    /// Returns with a permit and some work, or with `None` when this thread is to end.
    fn await_work(&self, is_in_stream: bool) -> Option<Work> {
        let (pool, permits) = (&self.pool, &self.pool.permits);
        loop {
            let parallelism = permits.parallelism();
            let deadline = match pool.lifecycle.pool_size() > parallelism {
                true => pool.config.clock.moment().after(pool.config.keep_alive),
                false => Moment::NEVER,
            };
            let is_recalled = || pool.drained.is_set() || permits.parallelism() != parallelism;
            let mut wait = Wait::idle(&pool.config.clock, deadline, &is_recalled);
            wait.set_in_stream(is_in_stream);
            let can_start = || permits.has_free() && self.sees_work();
            let attempt = || can_start().then(|| self.try_start())?;
            // With a keep-alive of zero the wait is over before it has made an attempt.
            let found = (pool.idle.wait_for(&mut wait, attempt, can_start))
                .or_else(|reason| attempt().ok_or(reason));
            let has_expired = match found {
                Ok(work) => return Some(work),
                Err(reason) => reason == WaitError::TimedOut,
            };
            if pool.lifecycle.control().begin_leaving(|now| {
                pool.drained.is_set() || has_expired && now.workers() > permits.parallelism()
            }) {
                return None;
            }
        }
    }

    /// Takes a permit and some work, or neither.
    fn try_start(&self) -> Option<Work> {
        if !self.pool.permits.try_acquire() {
            return None;
        }
        let work = self.find_work();
        if work.is_none() {
            self.pool.permits.release();
        }
        work
    }

    pub(super) fn find_work(&self) -> Option<Work> {
        self.find_work_then(|_| None, |work| work)
    }

    /// Gives `then` the first work that it finds. Returning that through each of these steps would
    /// cost an empty task more than all the rest.
    #[inline(always)]
    fn find_work_then<R>(
        &self,
        take_out_of_turn: impl FnOnce(&Self) -> Option<Work>,
        then: impl Fn(Work) -> R + Copy,
    ) -> Option<R> {
        let searches = self.searches.get().wrapping_add(1);
        self.searches.set(searches);
        let for_fairness = match searches % FAIRNESS_PERIOD {
            0 => self.take_submission().map(then),
            phase if phase == FAIRNESS_PERIOD / 2 => self.steal().map(then),
            _ => None,
        };
        for_fairness
            .or_else(|| self.take_own_grouped().map(then))
            .or_else(|| self.take_own().map(then))
            .or_else(|| self.take_broadcast().map(then))
            .or_else(|| take_out_of_turn(self).map(then))
            .or_else(|| self.take_submission().map(then))
            .or_else(|| self.steal().map(then))
    }

    pub(super) fn take_from_others(&self) -> Option<Work> {
        self.take_submission().or_else(|| self.steal())
    }

    #[inline]
    pub(super) fn take_own_grouped(&self) -> Option<Work> {
        (self.slot()?.tasks.take(End::Owner, |_| true)).map(Work::Grouped)
    }

    /// A broadcast comes after the tasks that the threads have pushed. Those that a caller of
    /// `invoke` has left behind count as everybody's.
    #[inline(always)]
    fn take_broadcast(&self) -> Option<Work> {
        let slot = self.slot().filter(|slot| slot.has_broadcast())?;
        let slots = self.pool.slots().all.iter();
        let is_a_callers = |deques: &WorkerShared| {
            (slots.clone()).all(|slot| slot.deques.load(Relaxed) != deques.number + 1)
        };
        let left_behind = self.search(|it| {
            (!it.tasks.is_empty() && is_a_callers(it)).then(|| it.tasks.take_oldest())?
        });
        (left_behind.map(Work::Task)).or_else(|| slot.take_broadcast().map(Work::Grouped))
    }

    #[inline(always)]
    pub(super) fn take_own(&self) -> Option<Work> {
        let shared = &self.local.shared.tasks;
        let entry = match self.pool.config.async_mode {
            true => shared.take_oldest(),
            false => self.local.tasks.take_newest(shared),
        };
        entry.map(Work::Task)
    }

    /// The newest submission, if shedding asks for that.
    #[inline]
    fn take_out_of_turn(&self) -> Option<Work> {
        let newest = self.pool.lifecycle.queue_watch().newest_if_overloaded()?;
        self.pool.remove(&newest).map(Work::Task)
    }

    #[inline]
    fn take_submission(&self) -> Option<Work> {
        self.pool.submissions.tasks.take_oldest().map(Work::Task)
    }

    fn steal(&self) -> Option<Work> {
        if let Some((slots, index)) = self.slots() {
            let mut others = slots.queues(index).take(slots.all.len());
            if let Some(task) = others.find_map(|queue| queue.take(End::Thief, |_| true)) {
                self.local.shared.steals.increment();
                return Some(Work::Grouped(task));
            }
        }
        self.search(|victim| {
            (victim.jobs.steal().map(Work::Job)).or_else(|| {
                let entry = victim.tasks.take_oldest()?;
                self.local.shared.steals.increment();
                Some(Work::Task(entry))
            })
        })
    }
}
