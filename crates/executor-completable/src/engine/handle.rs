//! The observer's side of a chain: a future without its type.

use super::agenda::{catch_up, settle};
use super::chain::{Chain, State};
use super::dependents::{Dependent, Key};
use super::fault::Fault;
use super::help::{WouldDeadlock, help_until_done};
use super::inlet::Inlet;
use super::outcome::{Cloner, Outcome};
use super::source::Subscription;
use super::step::Step;
use crate::StageError;
use executor_core::runtime::{Wait, contain, worker};
use executor_core::sync::{Backoff, RecycledArc};
use executor_core::{RejectReason, WaitError};
use std::task::{Poll, Waker};

const SPENT: &str = "the future has already given its result";

/// A counted claim on a chain's outcome.
pub(crate) struct Handle {
    /// `None` once the claim has been used.
    chain: Option<RecycledArc<Chain>>,
    /// Where the last poll left its waker.
    waker: Option<Key>,
}

/// What came of [`Handle::attach`].
pub(super) enum Attached {
    Waiting(Subscription),
    /// The chain had already ended.
    Late(Outcome),
}

impl Handle {
    /// The handle that a new chain has counted.
    #[inline]
    pub(super) fn first(chain: RecycledArc<Chain>) -> Self {
        Self {
            chain: Some(chain),
            waker: None,
        }
    }

    pub(crate) fn ended(outcome: Outcome) -> Self {
        let [chain] = RecycledArc::share(Chain::new(Some(outcome)));
        Self::first(chain)
    }

    #[inline]
    pub(crate) fn chain(&self) -> &RecycledArc<Chain> {
        self.chain.as_ref().expect(SPENT)
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.chain.is_none()
    }

    pub(crate) fn duplicate(&self, cloner: impl FnOnce() -> Cloner) -> Self {
        let mut state = self.chain().lock();
        state.handles += 1;
        state.cloner.get_or_insert_with(cloner);
        Self::first(RecycledArc::clone(self.chain()))
    }

    /// The failure, if it has ended in one.
    pub(crate) fn fault(&self) -> Option<Fault> {
        match &self.chain.as_ref()?.lock().outcome {
            Some(Outcome::Failed(fault)) => Some(fault.clone()),
            _ => None,
        }
    }

    /// Adds a stage: to this chain if nobody else could tell, and otherwise in a new one.
    #[inline]
    pub(crate) fn then(mut self, step: Step) -> Self {
        self.forget_waker();
        let chain = self.chain();
        let mut state = chain.lock();
        if !is_private(&state) {
            drop(state);
            return self.branch(Some(step));
        }
        state.steps.push_back(step);
        // It was for the type of the stage before.
        state.cloner = None;
        drop(state);
        self
    }

    /// A new chain that is fed by this one.
    fn branch(self, step: Option<Step>) -> Self {
        let (inlet, branch) = Inlet::open();
        branch.chain().lock().steps.extend(step);
        settle(|agenda| inlet.follow(self, agenda));
        branch
    }

    /// A handle with the same outcome, which can be ended by hand without affecting any other.
    pub(crate) fn into_private(mut self) -> Self {
        self.forget_waker();
        let is_private = is_private(&self.chain().lock());
        if is_private { self } else { self.branch(None) }
    }

    /// Says that a timer will end the chain, and has `release` woken when it has ended in any way.
    pub(crate) fn set_timer(&self, release: Waker) {
        self.chain().lock().is_timed = true;
        if self.watch(release.clone()).is_none() {
            release.wake();
        }
    }

    /// Passes the claim to a dependent, or uses it now if the chain has ended.
    #[inline]
    pub(super) fn attach(mut self, dependent: impl FnOnce() -> Dependent) -> Attached {
        self.forget_waker();
        let chain = self.chain.take().expect(SPENT);
        let mut state = chain.lock();
        state.handles -= 1;
        match state.outcome.take() {
            Some(outcome) if state.handles == 0 => Attached::Late(outcome),
            Some(outcome) => {
                let (kept, ours) = outcome.split(state.cloner.as_ref());
                state.outcome = Some(kept);
                Attached::Late(ours)
            }
            None => {
                let key = state.dependents.add(dependent());
                drop(state);
                Attached::Waiting(Subscription { chain, key })
            }
        }
    }

    pub(crate) fn join(mut self) -> Outcome {
        if !self.chain().is_done() {
            catch_up();
            let helped = worker::with_host(|host| help_until_done(host, &self));
            if let Some(Err(WouldDeadlock)) = helped {
                return Outcome::error(StageError::Rejected(RejectReason::WouldDeadlock));
            }
            // This wait cannot fail.
            _ = self.wait(&mut Wait::uninterruptible());
        }
        self.take_outcome()
    }

    pub(crate) fn wait(&self, wait: &mut Wait<'_>) -> Result<(), WaitError> {
        let chain = self.chain();
        catch_up();
        if chain.is_done() {
            return Ok(());
        }
        wait.check()?;
        let mut backoff = Backoff::new();
        while backoff.snooze() {
            if chain.is_done() {
                return Ok(());
            }
        }
        let key = self.watch(wait.waker());
        (wait.until(|| chain.is_done())).inspect_err(|_| self.unwatch(key))
    }

    pub(crate) fn poll(&mut self, waker: &Waker) -> Poll<Outcome> {
        catch_up();
        if !self.chain().is_done() {
            self.forget_waker();
            self.waker = self.watch(waker.clone());
            if self.waker.is_some() {
                return Poll::Pending;
            }
        }
        Poll::Ready(self.take_outcome())
    }

    /// Uses the claim on a chain that has ended.
    pub(super) fn take_outcome(&mut self) -> Outcome {
        let claim = Self::first(self.chain.take().expect(SPENT));
        match claim.attach(|| unreachable!("the chain has ended")) {
            Attached::Late(outcome) => outcome,
            Attached::Waiting(_) => unreachable!("the chain has ended"),
        }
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
        if let (Some(chain), Some(key)) = (&self.chain, key) {
            let removed = chain.lock().dependents.remove(key);
            contain(|| drop(removed));
        }
    }

    #[inline]
    fn forget_waker(&mut self) {
        if let key @ Some(_) = self.waker.take() {
            self.unwatch(key);
        }
    }
}

/// Whether the chain is pending, and one handle is all that could observe its end.
#[inline]
fn is_private(state: &State) -> bool {
    state.handles == 1 && state.outcome.is_none() && state.dependents.is_empty() && !state.is_timed
}

impl Drop for Handle {
    #[inline]
    fn drop(&mut self) {
        self.forget_waker();
        if let Some(chain) = &self.chain {
            let mut state = chain.lock();
            state.handles -= 1;
            let _dropped_after_the_lock = (state.handles == 0).then(|| state.outcome.take());
            drop(state);
        }
    }
}
