//! Adding to a chain, waiting for it, and leaving it.

use super::chain::Locked;
use super::exception::Exception;
use super::graph::{FanIn, Inputs, Merge, Promise, Propagation, RawFuture, Source, Step};
use super::graph::{Target, Until};
use super::in_context::in_current_context;
use super::outcome::{Cloner, Outcome};
use super::trampoline::{run_deferred, with_trampoline};
use executor_core::runtime::{RawTask, Wait};
use executor_core::sync::{Arc, RecycledArc, SpinWait, prefetch};
use executor_core::{TaskHandle, WaitError};
use std::task::{Poll, Waker};

impl Promise {
    /// Notes that `task` will feed the chain. If that is too late, cancels it and returns `false`.
    pub(crate) fn wait_for_task(&self, task: &RawTask) -> bool {
        task.announce_queueing();
        with_trampoline(|jobs| self.wait_for(Source::Adopted(task.clone()), jobs))
    }
}

impl RawFuture {
    /// A future for a task that somebody else has submitted, or will.
    pub(crate) fn adopt<T: Send + 'static>(task: TaskHandle<T>) -> Self {
        let (promise, future) = Promise::new();
        promise.wait_for_task(task.raw());
        task.relay(|result| {
            with_trampoline(|jobs| promise.feed(Outcome::from_result(result), jobs));
        });
        future
    }

    /// A future that is fed by `inputs`. If there are none, it never is.
    pub(crate) fn gather(
        mut inputs: impl Iterator<Item = Self>,
        until: Until,
        merge: Merge,
    ) -> Self {
        Self::gather_with(|_| inputs.next(), until, merge)
    }

    /// The same for inputs from `next`, which is told whether the outcome has been decided.
    pub(crate) fn gather_with(
        mut next: impl FnMut(bool) -> Option<Self>,
        until: Until,
        merge: Merge,
    ) -> Self {
        let (promise, future) = Promise::new();
        let fan_in = Arc::new(FanIn::new(promise.clone(), until, merge));
        let mut pending = Box::new(Inputs {
            subscriptions: Vec::new(),
            until,
            is_shared: false,
        });
        while let Some(input) = next(fan_in.is_decided()) {
            with_trampoline(|jobs| fan_in.add(input, &mut pending, jobs));
        }
        with_trampoline(|jobs| {
            promise.wait_for(Source::Inputs(pending), jobs);
            fan_in.close(jobs);
        });
        future
    }

    pub(crate) fn is_spent(&self) -> bool {
        matches!(self.target, Target::Spent)
    }

    pub(crate) fn is_done(&self) -> bool {
        self.is_spent() || self.chain().is_done()
    }

    /// Starts to fetch what [`try_take`](Self::try_take) will read from another core's cache.
    #[inline]
    pub(crate) fn prefetch(&self) {
        match &self.target {
            Target::Chain(chain) => prefetch(&**chain),
            Target::Task(task) => prefetch(task.raw().shared()),
            Target::Spent => {}
        }
    }

    pub(crate) fn duplicate(&self, cloner: impl FnOnce() -> Cloner) -> Self {
        let mut state = self.chain().lock();
        state.futures += 1;
        state.cloner.get_or_insert_with(cloner);
        Self::new(Target::Chain(RecycledArc::clone(self.chain())))
    }

    /// The failure, if it has ended in one.
    pub(crate) fn exception(&self) -> Option<Exception> {
        match &(!self.is_spent()).then(|| self.chain())?.lock().outcome {
            Some(Outcome::Failed(exception)) => Some(exception.clone()),
            _ => None,
        }
    }

    /// Adds a stage: to this chain if nobody else could tell, and otherwise in a new one.
    #[inline]
    pub(crate) fn then(mut self, step: Box<dyn Step>) -> Self {
        let step = in_current_context(step);
        self.forget_waker();
        let chain = self.chain();
        let mut state = chain.lock();
        if !is_private(&state) {
            drop(state);
            return self.branch(Some(step));
        }
        state.steps.push_back(step);
        // These were about the stage before.
        (state.cloner, state.given_up) = (None, Propagation::None);
        drop(state);
        self
    }

    /// A new chain that is fed by this one.
    fn branch(self, step: Option<Box<dyn Step>>) -> Self {
        let (promise, branch) = Promise::new();
        branch.chain().lock().steps.extend(step);
        with_trampoline(|jobs| promise.follow(self, jobs));
        branch
    }

    /// A future with the same outcome, which can be ended by hand without affecting any other.
    pub(crate) fn into_private(mut self) -> Self {
        self.forget_waker();
        let is_private = is_private(&self.chain().lock());
        if is_private { self } else { self.branch(None) }
    }

    /// Says how a timer will end the chain, and has `release` woken when it has ended in any way.
    pub(crate) fn set_timer(&self, how: Propagation, release: Waker) {
        self.chain().lock().timer = Some(how);
        self.wake_at_end(release);
    }

    /// Has `release` woken when the chain has ended, which may be now.
    pub(crate) fn wake_at_end(&self, release: Waker) {
        if self.watch(release.clone()).is_none() {
            release.wake();
        }
    }

    pub(crate) fn wait(&self, wait: &mut Wait<'_>) -> Result<(), WaitError> {
        run_deferred();
        self.sleep(wait).inspect_err(|_| self.give_up())
    }

    fn sleep(&self, wait: &mut Wait<'_>) -> Result<(), WaitError> {
        let (chain, mut spin) = (self.chain(), SpinWait::new());
        if !chain.is_done() {
            wait.check()?;
        }
        while !chain.is_done() {
            if !spin.spin() {
                let key = self.watch(wait.waker());
                return (wait.until(|| chain.is_done())).inspect_err(|_| self.unwatch(key));
            }
        }
        Ok(())
    }

    pub(crate) fn poll(&mut self, waker: &Waker) -> Poll<Outcome> {
        run_deferred();
        self.forget_waker();
        if let Some(outcome) = self.try_take() {
            return Poll::Ready(outcome);
        }
        self.waker = self.watch(waker.clone());
        match self.waker {
            Some(_) => Poll::Pending,
            None => Poll::Ready(self.try_take().expect("the chain has ended")),
        }
    }

    /// Notes that somebody wanted the outcome and has stopped waiting for it.
    fn give_up(&self) {
        let mut state = self.chain().lock();
        if state.outcome.is_none() {
            state.given_up = state.given_up.max(Propagation::Mapping);
        }
    }

    fn leave(&mut self) {
        if matches!(&self.target, Target::Task(task) if !task.raw().shared().is_chained()) {
            return drop(self.try_take());
        }
        if self.waker.is_some() {
            self.forget_waker();
            self.give_up();
        }
        let chain = self.chain();
        with_trampoline(|jobs| {
            let mut state = chain.lock();
            state.futures -= 1;
            let _dropped_after_the_lock = (state.futures == 0).then(|| state.outcome.take());
            chain.prune(state, jobs);
        });
    }
}

/// Whether the chain is pending, and one future is all that could observe its end.
#[inline]
fn is_private(state: &Locked<'_>) -> bool {
    let is_watched = !state.dependents.is_empty() || state.timer.is_some();
    state.futures == 1 && state.outcome.is_none() && !is_watched
}

impl Drop for RawFuture {
    #[inline]
    fn drop(&mut self) {
        if !self.is_spent() {
            self.leave();
        }
    }
}
