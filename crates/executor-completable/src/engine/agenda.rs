//! The work that follows from a change, done in a loop so that no length of chain recurses.
//!
//! User code can still nest: a closure completes another future, or adds a stage to one that has
//! ended. That runs at once, up to [`MAX_DEPTH`]. Any deeper, it is deferred until the closure
//! returns or waits for a future.

use super::chain::Reach;
use super::dependents::Dependent;
use super::inlet::Inlet;
use super::outcome::Outcome;
use super::source::Source;
use super::step::Step;
use executor_core::runtime::contain;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

const MAX_DEPTH: u32 = 16;

executor_core::per_thread! {
    /// How many agendas this thread is working through, one inside another.
    static DEPTH: Cell<u32> = Cell::new(0);
}

executor_core::per_thread! {
    /// What the innermost job has deferred, oldest first.
    static DEFERRED: RefCell<Vec<Agenda>> = RefCell::new(Vec::new());
}

/// Something to do outside all locks. No job unwinds.
pub(super) enum Job {
    Run(Step, Inlet, Outcome),
    Deliver(Dependent, Outcome),
    Release(Source, Reach),
    Discard(VecDeque<Step>),
}

/// A stack of jobs. It seldom holds two, and allocates only then.
#[derive(Default)]
pub(crate) struct Agenda {
    top: Option<Job>,
    below: Vec<Job>,
}

/// Makes a change, then does all that follows from it.
#[inline]
pub(crate) fn settle<R>(change: impl FnOnce(&mut Agenda) -> R) -> R {
    let mut agenda = Agenda::default();
    let result = change(&mut agenda);
    if agenda.top.is_some() {
        agenda.run_or_defer();
    }
    result
}

/// Does what this thread has deferred, because it is about to wait and may be waiting for that.
pub(super) fn catch_up() {
    if is_too_deep() {
        Agenda::default().run();
    }
}

/// Whether what a closure sets off on this thread is being deferred.
#[inline]
pub(super) fn is_too_deep() -> bool {
    depth() >= MAX_DEPTH
}

#[inline]
fn depth() -> u32 {
    DEPTH.try_with(Cell::get).unwrap_or(0)
}

impl Agenda {
    #[inline]
    pub(super) fn push(&mut self, job: Job) {
        if let Some(older) = self.top.replace(job) {
            self.below.push(older);
        }
    }

    fn run_or_defer(&mut self) {
        let defer = |deferred: &RefCell<Vec<_>>| deferred.borrow_mut().push(std::mem::take(self));
        if !is_too_deep() || DEFERRED.try_with(defer).is_err() {
            self.run();
        }
    }

    fn run(&mut self) {
        self.run_after(|_| ());
    }

    /// Does `first` as if it were a job, and then all the jobs.
    #[inline]
    pub(super) fn run_after(&mut self, first: impl FnOnce(&mut Self)) {
        let depth = depth() + 1;
        _ = DEPTH.try_with(|current| current.set(depth));
        first(self);
        loop {
            if depth >= MAX_DEPTH {
                self.adopt_deferred();
            }
            if self.top.is_none() && self.below.is_empty() {
                break;
            }
            self.run_one();
        }
        _ = DEPTH.try_with(|current| current.set(depth - 1));
    }

    fn run_one(&mut self) {
        match self.top.take().or_else(|| self.below.pop()) {
            Some(Job::Run(step, inlet, input)) => inlet.run(step, &mut Some(input), self),
            Some(Job::Deliver(dependent, outcome)) => dependent.deliver(outcome, self),
            Some(Job::Release(source, reach)) => source.release(reach, self),
            Some(Job::Discard(steps)) => steps.into_iter().for_each(|it| contain(|| drop(it))),
            None => {}
        }
    }

    #[cold]
    fn adopt_deferred(&mut self) {
        let deferred = DEFERRED.try_with(RefCell::take).unwrap_or_default();
        for Self { top, below } in deferred.into_iter().rev() {
            below.into_iter().chain(top).for_each(|job| self.push(job));
        }
    }
}
