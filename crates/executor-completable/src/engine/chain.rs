//! Ending a chain, and dropping what nobody can read. The rules are those of [`super::graph`].

use super::graph::{Chain, Dependent, Effects, Job, Propagation, Source, State};
use super::graph::{Subscription, Trampoline};
use super::outcome::Outcome;
use crate::error::StageError;
use executor_core::runtime::{RawTask, contain};
use executor_core::sync::Ordering::{Acquire, Release};
use executor_core::sync::{AtomicBool, Mutex, MutexGuard, RecycledArc};
use std::collections::VecDeque;
use std::mem;

pub(super) type Locked<'a> = MutexGuard<'a, State>;

impl Chain {
    /// A chain that has counted one future.
    #[inline]
    pub(super) fn new(source: Source, outcome: Option<Outcome>) -> Self {
        Self {
            is_done: AtomicBool::new(outcome.is_some()),
            is_joined: AtomicBool::new(false),
            state: Mutex::new(State {
                source,
                outcome,
                futures: 1,
                ..State::default()
            }),
        }
    }

    #[inline]
    pub(super) fn lock(&self) -> Locked<'_> {
        self.state.lock()
    }

    #[inline]
    pub(crate) fn is_done(&self) -> bool {
        self.is_done.load(Acquire)
    }

    /// Ends the last stage by hand. Returns `false` if it had already ended.
    pub(crate) fn end(&self, outcome: Outcome, how: Propagation, jobs: &mut Trampoline) -> bool {
        let mut state = self.lock();
        if self.is_done() {
            drop(state);
            return false;
        }
        let is_under_way = how == Propagation::All || state.steps.is_empty();
        let mut unwanted = match how {
            Propagation::All => mem::take(&mut state.steps),
            _ => VecDeque::from_iter(state.steps.pop_back()),
        };
        state.given_up = state.given_up.max(how);
        let feeds_nothing = state.steps.is_empty() && !state.source.inputs().is_empty();
        let mut source = Source::Unknown;
        if is_under_way || feeds_nothing || state.is_prunable() {
            state.generation += 1;
            unwanted.append(&mut state.steps);
            source = mem::take(&mut state.source);
        }
        let how = state.given_up;
        self.publish(state, outcome, jobs);
        // The trampoline is a stack, so the work is stopped before any dependent runs.
        if !unwanted.is_empty() {
            jobs.push(Job::Discard(unwanted));
        }
        if !matches!(source, Source::Unknown) {
            jobs.push(Job::Release(source, how));
        }
        true
    }

    /// Sets the outcome, wakes those who wait, and leaves the readers to the trampoline.
    pub(super) fn publish(&self, mut state: Locked<'_>, outcome: Outcome, jobs: &mut Trampoline) {
        if let Some(task) = state.source.task() {
            task.announce_result();
        }
        let (has_reader, cloner) = (state.has_reader(), state.cloner.clone());
        let dependents = mem::take(&mut state.dependents);
        let mut passed_on;
        (state.outcome, passed_on) = match (state.futures > 0, has_reader) {
            (false, _) => (None, Some(outcome)),
            (true, false) => (Some(outcome), None),
            (true, true) => {
                let (kept, passed_on) = outcome.split(cloner.as_ref());
                (Some(kept), Some(passed_on))
            }
        };
        // A task is freed here, while it is in the cache, and a row of chains never by recursion.
        // Steps that are left still need their source, and the promise lets go of it after them.
        let spent = (state.steps.is_empty())
            .then(|| (mem::take(&mut state.source), mem::take(&mut state.steps)));
        self.is_done.store(true, Release);
        drop(state);
        drop(spent);

        let mut oldest = None;
        dependents.for_each_newest_first(|dependent| match dependent {
            // At once, so that no slow stage holds them up.
            Dependent::Watcher(waker) => contain(|| waker.wake()),
            reader => {
                if let Some(newer) = oldest.replace(reader) {
                    let outcome = passed_on.take().expect("readers get an outcome");
                    let (share, rest) = outcome.split(cloner.as_ref());
                    passed_on = Some(rest);
                    jobs.push(Job::Deliver(newer, Some(share)));
                }
            }
        });
        if let Some(reader) = oldest {
            jobs.push(Job::Deliver(reader, passed_on));
        }
    }

    /// Lets go of what can no longer matter. Call it when a reader has left or the source is new.
    ///
    /// If nobody can read the outcome, a chain that waits for a shared future leaves it, as far as
    /// its steps allow: otherwise each lost race would stay on a long-lived future. Any other
    /// source is the chain's own, so nothing piles up there, and the steps run.
    pub(super) fn prune(&self, mut state: Locked<'_>, jobs: &mut Trampoline) {
        let is_done = self.is_done();
        if matches!(state.source, Source::Never) {
            if is_done || (state.futures == 0 && state.timer.is_none()) {
                jobs.push(Job::Discard(mem::take(&mut state.steps)));
                (mem::take(&mut state.dependents))
                    .for_each_newest_first(|dependent| jobs.push(Job::Deliver(dependent, None)));
            }
            return;
        }
        // A timer that interrupts still has that to do.
        let is_wanted = || state.is_read() || state.timer == Some(Propagation::All);
        if (is_done || !is_wanted()) && state.is_prunable() {
            state.generation += 1;
            jobs.push(Job::Discard(mem::take(&mut state.steps)));
            jobs.push(Job::Release(mem::take(&mut state.source), state.given_up));
            if !is_done {
                self.publish(state, Outcome::error(StageError::Cancelled), jobs);
            }
        }
    }
}

/// Has the workers that join `chain` look at it again.
pub(super) fn wake_joiners(chain: &RecycledArc<Chain>, state: Locked<'_>) {
    let joiners = state.joiners.clone();
    drop(state);
    for (joiner, is_in_race) in joiners.into_iter().flat_map(|joiners| *joiners) {
        let Some(joiner) = joiner.upgrade() else {
            continue;
        };
        let mut changes = joiner.changes.lock();
        changes.0.push((RecycledArc::clone(chain), is_in_race));
        let waker = changes.1.take();
        drop(changes);
        waker.into_iter().for_each(std::task::Waker::wake);
    }
}

impl State {
    #[inline]
    pub(super) fn has_reader(&self) -> bool {
        (self.dependents.iter()).any(|dependent| !matches!(dependent, Dependent::Watcher(_)))
    }

    /// Whether anybody can read the outcome. Once false it stays so: a new reader takes a future.
    fn is_read(&self) -> bool {
        self.futures > 0 || self.has_reader()
    }

    fn is_prunable(&self) -> bool {
        self.source.is_shared()
            && self.steps.iter().rev().all(|step| match step.effects() {
                Effects::Unlikely => self.given_up >= Propagation::Captureless,
                Effects::Possible => self.given_up >= Propagation::Mapping,
                Effects::Certain => false,
            })
    }
}

impl Source {
    pub(super) fn task(&self) -> Option<&RawTask> {
        match self {
            Self::Task(task) => Some(task.raw()),
            Self::Adopted(task) => Some(task),
            _ => None,
        }
    }

    pub(super) fn inputs(&self) -> &[Subscription] {
        match self {
            Self::Input(input) => std::slice::from_ref(input),
            Self::Inputs(inputs) => &inputs.subscriptions,
            _ => &[],
        }
    }

    /// Whether it is still waiting for a future that has been cloned.
    #[inline]
    pub(super) fn is_shared(&self) -> bool {
        match self {
            Self::Input(input) => input.is_shared && !input.chain.is_done(),
            Self::Inputs(inputs) => inputs.is_shared,
            _ => false,
        }
    }

    /// Says that its outcome is no longer wanted.
    pub(super) fn release(self, how: Propagation, jobs: &mut Trampoline) {
        match (self.task(), how) {
            (Some(task), Propagation::All) => _ = task.cancel_and_interrupt(),
            (Some(task), _) => _ = task.cancel(),
            (None, _) => (self.inputs().iter()).for_each(|input| input.release(how, jobs)),
        }
    }
}

impl Subscription {
    fn release(&self, how: Propagation, jobs: &mut Trampoline) {
        if self.chain.is_done() {
            return;
        }
        let mut state = self.chain.lock();
        let _dropped_after_the_lock = state.dependents.remove(self.key);
        if how == Propagation::All && !state.is_read() {
            drop(state);
            (self.chain).end(Outcome::error(StageError::Cancelled), how, jobs);
        } else {
            state.given_up = state.given_up.max(how.min(Propagation::Mapping));
            self.chain.prune(state, jobs);
        }
    }
}
