//! Reading a future's outcome, or subscribing to it.

use super::dependents::Key;
use super::graph::{Chain, Dependent, RawFuture, Slot, Source, Subscription, Target, Trampoline};
use super::outcome::Outcome;
use executor_core::runtime::{RawTask, contain};
use executor_core::sync::RecycledArc;
use std::mem;
use std::task::Waker;

const SPENT: &str = "the future has already given its result";

/// What came of [`RawFuture::attach`].
pub(super) enum Attached {
    Waiting(Subscription),
    /// The chain had already ended.
    Late(Outcome),
}

impl RawFuture {
    /// A future that its target has counted.
    #[inline]
    pub(super) fn new(target: Target) -> Self {
        let waker = None;
        Self { target, waker }
    }

    pub(crate) fn ended(outcome: Outcome) -> Self {
        let [chain] = RecycledArc::share(Chain::new(Source::Unknown, Some(outcome)));
        Self::new(Target::Chain(chain))
    }

    /// The chain, which is made now if the future was only a task.
    #[inline]
    pub(crate) fn chain(&self) -> &RecycledArc<Chain> {
        match &self.target {
            Target::Chain(chain) => chain,
            Target::Task(task) => chain_of(task.raw()),
            Target::Spent => panic!("{SPENT}"),
        }
    }

    /// Takes the outcome, if there is one.
    #[inline]
    pub(crate) fn try_take(&mut self) -> Option<Outcome> {
        let outcome = match &self.target {
            // SAFETY: we are the task's only future, and borrowed exclusively. Anybody else makes a
            // chain only for a task that will never run.
            #[expect(unsafe_code)]
            Target::Task(task) if !task.raw().shared().is_chained() => unsafe {
                task.raw().shared().take()?
            },
            _ => self.chain().is_done().then(|| self.chain().read())?,
        };
        self.target = Target::Spent;
        Some(outcome)
    }

    /// Makes a dependent of the future, or takes the outcome if there is one.
    pub(super) fn attach(mut self, dependent: Dependent, jobs: &mut Trampoline) -> Attached {
        self.forget_waker();
        if let Some(outcome) = self.try_take() {
            return Attached::Late(outcome);
        }
        let chain = RecycledArc::clone(self.chain());
        self.target = Target::Spent;
        let mut state = chain.lock();
        if chain.is_done() {
            drop(state);
            return Attached::Late(chain.read());
        }
        state.futures -= 1;
        let key = state.dependents.add(dependent);
        let is_shared = state.cloner.is_some() || state.source.is_shared();
        chain.prune(state, jobs);
        Attached::Waiting(Subscription {
            chain,
            key,
            is_shared,
        })
    }

    /// Has `waker` woken at the end. Returns `None`, and keeps nothing, if that is past.
    pub(super) fn watch(&self, waker: Waker) -> Option<Key> {
        let mut state = self.chain().lock();
        if state.outcome.is_some() {
            drop(state);
            return None;
        }
        Some(state.dependents.add(Dependent::Watcher(waker)))
    }

    pub(super) fn unwatch(&self, key: Option<Key>) {
        if let Some(key) = key.filter(|_| !matches!(self.target, Target::Spent)) {
            let removed = self.chain().lock().dependents.remove(key);
            contain(|| drop(removed));
        }
    }

    #[inline]
    pub(super) fn forget_waker(&mut self) {
        if self.waker.is_some() {
            let key = mem::take(&mut self.waker);
            self.unwatch(key);
        }
    }
}

impl Chain {
    /// Gives up one future of a chain that has ended, in return for the outcome.
    fn read(&self) -> Outcome {
        let mut state = self.lock();
        state.futures -= 1;
        let outcome = state.outcome.take().expect("the chain has ended");
        if state.futures == 0 {
            return outcome;
        }
        let (kept, ours) = outcome.split(state.cloner.as_ref());
        state.outcome = Some(kept);
        ours
    }
}

pub(super) fn chain_of(task: &RawTask<Slot>) -> &RecycledArc<Chain> {
    task.shared().chain_or_init(|outcome| {
        let source = match outcome {
            Some(_) => Source::Unknown,
            None => Source::Adopted(task.erased().clone()),
        };
        let [chain] = RecycledArc::share(Chain::new(source, outcome));
        chain
    })
}
