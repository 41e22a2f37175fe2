//! A thread at one of the pool's desks: one of its own, or a *guest* that has called `invoke`.

pub(crate) mod current;
mod help;
mod restraint;
mod run;

use crate::join::Offers;
use crate::pool::{Desk, Drawers, Mode, Pool};
use crate::queue::{Entry, Kind, Slim};
use executor_core::runtime::worker;
use executor_core::sync::{Arc, Parker, Recycled};
use executor_core::{RunOutcome, Task};
use restraint::Restraint;
use std::cell::Cell;
use std::rc::Rc;

pub(crate) struct Worker {
    pub(crate) pool: Arc<Pool>,
    pub(crate) parker: Arc<Parker>,
    drawers: Drawers,
    mode: Cell<Mode>,
    has_lent_seat: Cell<bool>,
    /// Counts searches for work, so that each source is first now and then.
    searches: Cell<usize>,
    restraint: Restraint,
    /// Set by a virtual thread whose turn is not its last.
    pub(crate) will_resume: Cell<bool>,
}

impl Worker {
    /// Runs `body` with the calling thread at one of the pool's desks.
    pub(crate) fn serve<R>(pool: &Arc<Pool>, body: impl FnOnce(&Self) -> R) -> R {
        let this = Rc::new(Self {
            pool: Arc::clone(pool),
            parker: Parker::current(),
            drawers: pool.occupy_desk(),
            mode: Cell::new(Mode::Idle),
            has_lent_seat: Cell::new(false),
            searches: Cell::new(0),
            restraint: Restraint::default(),
            will_resume: Cell::new(false),
        });
        let as_host = || worker::serve_as(this.clone(), || body(&this));
        let result = (pool.parts.context).enter(|| current::enter(&this, as_host));
        if let Some(this) = Rc::into_inner(this) {
            pool.desks.vacate(this.drawers);
        }
        result
    }

    #[inline]
    pub(crate) fn desk(&self) -> &Desk {
        &self.drawers.desk
    }

    #[inline]
    pub(crate) fn offers(&self) -> &Offers {
        &self.drawers.offers
    }

    #[inline]
    pub(crate) fn mode(&self) -> Mode {
        self.mode.get()
    }

    #[inline]
    pub(crate) fn set_mode(&self, mode: Mode) {
        let before = self.mode.replace(mode);
        if before != mode {
            self.pool.seats.change_mode(before, mode);
        }
    }

    /// Queues a task on this thread's own deque.
    #[inline]
    pub(crate) fn push(&self, task: Task, kind: Kind) {
        self.push_slim(Slim::Other(Recycled::new(Entry { task, kind })));
    }

    #[inline]
    pub(crate) fn push_slim(&self, entry: Slim) {
        self.desk().pushes.increment();
        self.drawers.tasks.push(entry);
        self.pool.signal();
    }

    /// Runs a task that has been taken from a queue, with hooks and counts.
    #[inline]
    pub(crate) fn run_task(&self, Entry { task, kind }: Entry) {
        self.set_mode(Mode::Running);
        match kind {
            Kind::Outside => self.pool.inbox.depart(),
            // It was forked after `shutdown_now` had been through the queues.
            Kind::Awaited if self.pool.stop.is_set() => _ = task.raw().map(|raw| raw.cancel()),
            _ => {}
        }
        self.count(|| self.pool.parts.context.run(task));
    }

    #[inline]
    fn count(&self, run: impl FnOnce() -> RunOutcome) {
        self.drawers.tally.start();
        let outcome = run();
        // A virtual thread counts as completed once, however many turns it takes.
        self.drawers.tally.finish(match self.will_resume.take() {
            true => RunOutcome::Skipped,
            false => outcome,
        });
    }

    /// Gives up the seat. The caller must then settle, and look for work or have somebody do so.
    pub(crate) fn stand_up(&self) {
        self.set_mode(Mode::Idle);
        self.pool.seats.give_up();
    }

    pub(crate) fn sees_work(&self) -> bool {
        let desks = self.pool.desks.seen_from(&self.drawers);
        !self.pool.inbox.line.is_empty() || desks.iter().any(|desk| desk.has_work())
    }

    /// Tries the other threads' desks. The first varies, so that thieves spread out.
    pub(crate) fn search_desks<T>(&self, take: impl Fn(&Desk) -> Option<T>) -> Option<T> {
        let (desks, own) = (self.pool.desks.seen_from(&self.drawers), self.desk().number);
        let scrambled = (self.searches.get().wrapping_add(own)).wrapping_mul(0x9E37_79B9) >> 16;
        let (before, from) = desks.split_at(scrambled % desks.len());
        let mut others = from.iter().chain(before).filter(|desk| desk.number != own);
        others.find_map(|desk| take(desk))
    }
}
