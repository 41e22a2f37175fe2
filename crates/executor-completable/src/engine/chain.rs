//! A run of stages of which only the last can be observed.
//!
//! One lock guards the state. No two chains are ever locked together, and user code, destructors
//! included, never runs under the lock: it is put on the [`Agenda`].
//!
//! 1. The chain waits for one thing at a time, and `turn` numbers these waits. Only an
//!    [`Inlet`](super::Inlet) of the current turn can feed it, and feeding ends the turn.
//! 2. The outcome is set once: by feeding a chain that has no steps left, or by hand.
//! 3. Ending it by hand ends the last stage only. The steps before it still run, for nobody.
//! 4. Steps are added only by the sole handle of a pending chain that has no dependents.
//!
//! A chain and the chains that it waits for point to each other. Every source feeds its inlet
//! sooner or later, if only by being dropped, and that breaks the cycle.

use super::agenda::{Agenda, Job};
use super::dependents::Dependents;
use super::outcome::{Cloner, Outcome};
use super::source::Source;
use super::step::Step;
use executor_core::sync::Ordering::{Acquire, Release};
use executor_core::sync::{AtomicBool, Mutex, MutexGuard};
use std::collections::VecDeque;
use std::mem;

pub(crate) struct Chain {
    /// Written under the lock, so that waiters can look without it.
    is_done: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) turn: u64,
    /// What this turn waits for, or what fed the steps that are running.
    pub(super) source: Source,
    /// Those that have not begun.
    pub(super) steps: VecDeque<Step>,
    /// Present from the end until the last handle has gone.
    pub(super) outcome: Option<Outcome>,
    pub(super) handles: usize,
    pub(super) dependents: Dependents,
    pub(super) cloner: Option<Cloner>,
    /// How it was ended by hand, which also applies to work that was just being started.
    pub(super) reach: Reach,
    /// A timer will end it if nothing else does.
    pub(super) is_timed: bool,
}

/// What ending a stage by hand does to the work that leads to it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Its own closure is dropped if it has not begun.
    #[default]
    LastStage,
    /// So are those of all the inputs that nobody else wants, and running ones are interrupted.
    Upstream,
}

impl Chain {
    /// A chain with one handle.
    #[inline]
    pub(super) fn new(outcome: Option<Outcome>) -> Self {
        Self {
            is_done: AtomicBool::new(outcome.is_some()),
            state: Mutex::new(State {
                outcome,
                handles: 1,
                ..State::default()
            }),
        }
    }

    #[inline]
    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    #[inline]
    pub(crate) fn is_done(&self) -> bool {
        self.is_done.load(Acquire)
    }

    /// Ends the last stage by hand. Returns `false` if it had already ended.
    pub(crate) fn end(&self, outcome: Outcome, reach: Reach, agenda: &mut Agenda) -> bool {
        let mut state = self.lock();
        if self.is_done() {
            drop(state);
            return false;
        }
        let (unwanted, is_under_way) = match reach {
            Reach::Upstream => (mem::take(&mut state.steps), true),
            Reach::LastStage => match state.steps.pop_back() {
                Some(last) => ([last].into(), false),
                None => (VecDeque::new(), true),
            },
        };
        state.reach = reach;
        state.turn += u64::from(is_under_way);
        let feeds_nothing = state.steps.is_empty() && state.source.is_other_chains();
        let source = (is_under_way || feeds_nothing).then(|| mem::take(&mut state.source));

        self.publish(state, outcome, agenda);
        // The agenda is a stack, so the work is stopped before any dependent runs.
        if !unwanted.is_empty() {
            agenda.push(Job::Discard(unwanted));
        }
        if let Some(source) = source {
            agenda.push(Job::Release(source, reach));
        }
        true
    }

    /// Sets the outcome, wakes those who wait, and puts the dependents on the agenda.
    pub(super) fn publish(
        &self,
        mut state: MutexGuard<'_, State>,
        outcome: Outcome,
        agenda: &mut Agenda,
    ) {
        let (dependents, cloner) = (mem::take(&mut state.dependents), state.cloner.clone());
        let passed_on;
        (state.outcome, passed_on) = match (state.handles > 0, dependents.has_reader()) {
            (false, _) => (None, Some(outcome)),
            (true, false) => (Some(outcome), None),
            (true, true) => {
                let (kept, passed_on) = outcome.split(cloner.as_ref());
                (Some(kept), Some(passed_on))
            }
        };
        // A task is freed here, while it is in the cache, and a row of chains never by recursion.
        // Steps that are left still need their source, and the inlet lets go of it after them.
        let input = state.steps.is_empty().then(|| mem::take(&mut state.source));
        self.is_done.store(true, Release);
        drop(state);
        drop(input);
        dependents.notify(passed_on, cloner.as_ref(), agenda);
    }
}
