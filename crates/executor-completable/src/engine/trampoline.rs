//! The work that follows from a change, done in a loop so that no length of chain recurses.
//!
//! User code can still nest: a closure completes another future, or adds a stage to one that has
//! ended. That runs at once, up to [`MAX_DEPTH`]. Any deeper, it is deferred until the closure
//! returns or waits for a future.

use super::graph::{Dependent, Job, Promise, Returned, Trampoline};
use super::promise::Advance;
use executor_core::runtime::{callback_depth as depth, contain, set_callback_depth as set_depth};
use std::cell::RefCell;

const MAX_DEPTH: u32 = 16;

executor_core::per_thread! {
    /// What the innermost job has deferred, oldest first.
    static DEFERRED: RefCell<Vec<Trampoline>> = RefCell::new(Vec::new());
}

/// Makes a change, then does all that follows from it.
#[inline]
pub(crate) fn with_trampoline<R>(change: impl FnOnce(&mut Trampoline) -> R) -> R {
    let mut jobs = Trampoline::default();
    let result = change(&mut jobs);
    if jobs.top.is_some() {
        jobs.run_or_defer();
    }
    result
}

/// Does what this thread has deferred, because it is about to wait and may be waiting for that.
pub(super) fn run_deferred() {
    if depth() >= MAX_DEPTH {
        Trampoline::default().run_after(|_| ());
    }
}

impl Promise {
    /// Goes on with what a task's closure returned. A value skips the stack, to save copying it.
    #[inline]
    pub(super) fn carry_on(mut self, returned: Returned) {
        match returned {
            Returned::Outcome(outcome) if depth() < MAX_DEPTH => {
                let carried = &mut Some(outcome);
                Trampoline::default().run_after(|jobs| {
                    if let Advance::To(step) = self.advance(carried, jobs) {
                        self.run(step, carried, jobs);
                    }
                });
            }
            returned => with_trampoline(|jobs| self.resume(returned, jobs)),
        }
    }
}

impl Trampoline {
    fn run_or_defer(&mut self) {
        let defer = |deferred: &RefCell<Vec<_>>| deferred.borrow_mut().push(std::mem::take(self));
        if depth() < MAX_DEPTH || DEFERRED.try_with(defer).is_err() {
            self.run_after(|_| ());
        }
    }

    /// Does `first` as if it were a job, and then all the jobs.
    #[inline]
    fn run_after(&mut self, first: impl FnOnce(&mut Self)) {
        let depth = depth() + 1;
        set_depth(depth);
        self.is_too_deep = depth >= MAX_DEPTH;
        first(self);
        loop {
            if self.is_too_deep {
                self.adopt_deferred();
            }
            if self.top.is_none() && self.below.is_empty() {
                break;
            }
            self.run_one();
        }
        set_depth(depth - 1);
    }

    fn run_one(&mut self) {
        match self.top.take().or_else(|| self.below.pop()) {
            Some(Job::Run(step, promise, input)) => promise.run(step, &mut Some(input), self),
            Some(Job::Deliver(dependent, outcome)) => match (dependent, outcome) {
                (Dependent::Chain(promise), Some(outcome)) => _ = promise.feed(outcome, self),
                (Dependent::Chain(promise), None) => promise.never(self),
                (Dependent::FanIn(fan_in, index), outcome) => fan_in.arrive(index, outcome, self),
                (Dependent::Watcher(waker), _) => contain(|| drop(waker)),
            },
            Some(Job::Release(source, how)) => source.release(how, self),
            Some(Job::Discard(steps)) => steps.into_iter().for_each(|it| contain(|| drop(it))),
            None => {}
        }
    }

    #[cold]
    fn adopt_deferred(&mut self) {
        let deferred = DEFERRED.try_with(RefCell::take).unwrap_or_default();
        for Self { top, below, .. } in deferred.into_iter().rev() {
            below.into_iter().chain(top).for_each(|job| self.push(job));
        }
    }
}
