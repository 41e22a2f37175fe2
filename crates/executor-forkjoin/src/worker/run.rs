//! The life of one of the pool's own threads.

use super::Worker;
use crate::join::Stolen;
use crate::pool::Mode;
use crate::queue::Entry;
use executor_core::WaitError;
use executor_core::runtime::{Moment, Wait};

/// In this many searches, the inbox comes first once, and so do the other threads' desks. A source
/// that never runs dry thus starves neither.
const FAIRNESS_PERIOD: usize = 32;

pub(crate) enum Work {
    Task(Entry),
    Offer(Stolen),
}

impl Worker {
    /// Returns with the thread counted as leaving.
    pub(crate) fn run_until_retired(&self) {
        let pool = &self.pool;
        while let Some(first) = self.await_work() {
            pool.grow_if_needed(|| self.sees_work());
            self.work_while_seated(Some(first));
            pool.settle();
        }
    }

    /// Runs `next` and all that it can find after it, then stands up.
    pub(crate) fn work_while_seated(&self, mut next: Option<Work>) {
        while let Some(work) = next {
            match work {
                Work::Task(entry) => self.run_task(entry),
                Work::Offer(offer) => self.restraint.pace(|| self.run_stolen(offer, Mode::Idle)),
            }
            next = match self.pool.seats.is_overfull() {
                true => None,
                false => self.find_work(),
            };
        }
        self.stand_up();
    }

    /// Returns with a seat and some work, or with `None` when this thread is to end.
    fn await_work(&self) -> Option<Work> {
        let pool = &self.pool;
        loop {
            let parallelism = pool.seats.parallelism();
            let deadline = match pool.control.load().workers() > parallelism {
                true => pool.parts.clock.moment().after(pool.parts.keep_alive),
                false => Moment::NEVER,
            };
            let is_recalled = || pool.drained.is_set() || pool.seats.parallelism() != parallelism;
            let mut wait = Wait::idle(&pool.parts.clock, deadline, &is_recalled);
            let can_start = || pool.seats.has_vacancy() && self.sees_work();
            let attempt = || can_start().then(|| self.sit_down())?;
            // With a keep-alive of zero the wait is over before it has made an attempt.
            let found = (pool.idle.wait_for(&mut wait, attempt, can_start))
                .or_else(|reason| attempt().ok_or(reason));
            let has_expired = match found {
                Ok(work) => return Some(work),
                Err(reason) => reason == WaitError::TimedOut,
            };
            if pool.control.begin_leaving(|now| {
                pool.drained.is_set() || has_expired && now.workers() > pool.seats.parallelism()
            }) {
                return None;
            }
        }
    }

    /// Takes a seat and some work, or neither.
    fn sit_down(&self) -> Option<Work> {
        if !self.pool.seats.try_take() {
            return None;
        }
        let work = self.find_work();
        if work.is_none() {
            self.pool.seats.give_up();
        }
        work
    }

    pub(crate) fn find_work(&self) -> Option<Work> {
        let searches = self.searches.get().wrapping_add(1);
        self.searches.set(searches);
        let out_of_turn = match searches % FAIRNESS_PERIOD {
            0 => self.take_from_inbox(),
            phase if phase == FAIRNESS_PERIOD / 2 => self.steal(),
            _ => None,
        };
        out_of_turn
            .or_else(|| self.take_own())
            .or_else(|| self.take_from_inbox())
            .or_else(|| self.steal())
    }

    fn take_own(&self) -> Option<Work> {
        let line = &self.desk().tasks;
        let entry = match self.pool.parts.async_mode {
            true => line.take_oldest(),
            false => self.drawers.tasks.take_newest(line),
        };
        entry.map(Work::Task)
    }

    fn take_from_inbox(&self) -> Option<Work> {
        self.pool.inbox.line.take_oldest().map(Work::Task)
    }

    fn steal(&self) -> Option<Work> {
        self.search_desks(|desk| {
            (desk.board.steal().map(Work::Offer)).or_else(|| {
                let entry = desk.tasks.take_oldest()?;
                self.desk().steals.increment();
                Some(Work::Task(entry))
            })
        })
    }
}
