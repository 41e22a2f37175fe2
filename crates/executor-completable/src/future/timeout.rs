//! Stages that end when their time is up.

use super::base::CompletableFuture;
use crate::engine::{Chain, Outcome, Propagation, unrun_cause, with_trampoline};
use crate::error::StageError;
use executor_core::runtime::{drop_refused, waker_calling, without_blocking};
use executor_core::sync::RecycledArc;
use executor_core::{ScheduledExecutorExt, ScheduledExecutorService};
use std::time::Duration;

/// # Timeouts
///
/// The timer is cancelled as soon as the stage ends. If it fires, the stages that follow run on
/// the scheduler's thread, which hands an async one to its executor as a
/// [`DelayedExecutor`](crate::DelayedExecutor) does, without waiting for room. If the scheduler refuses or drops it, the limit cannot be kept, so the
/// stage fails then with [`StageError::Rejected`] or [`StageError::Cancelled`].
///
/// A scheduler's only worker must not join such a stage, since nobody would fire the timer.
///
/// Unlike on the JDK, the limit holds for the future that is returned and not for earlier clones.
impl<T: Send + 'static> CompletableFuture<T> {
    /// Fails with [`StageError::TimedOut`] unless this stage ends in time. Running work runs on.
    #[doc(alias = "orTimeout")]
    pub fn or_timeout(
        self,
        timer: &(impl ScheduledExecutorService + ?Sized),
        after: Duration,
    ) -> Self {
        self.limit(timer, after, timed_out, Propagation::Mapping)
    }

    /// Like [`or_timeout`](Self::or_timeout), but also stops the work that nobody else is waiting
    /// for, as [`cancel_and_interrupt`](Self::cancel_and_interrupt) does.
    pub fn or_timeout_and_interrupt(
        self,
        timer: &(impl ScheduledExecutorService + ?Sized),
        after: Duration,
    ) -> Self {
        self.limit(timer, after, timed_out, Propagation::All)
    }

    /// Takes `value` unless this stage ends in time. Running work runs on.
    #[doc(alias = "completeOnTimeout")]
    pub fn complete_on_timeout(
        self,
        value: T,
        timer: &(impl ScheduledExecutorService + ?Sized),
        after: Duration,
    ) -> Self {
        self.limit(timer, after, || Outcome::of(value), Propagation::Mapping)
    }

    fn limit(
        self,
        timer: &(impl ScheduledExecutorService + ?Sized),
        after: Duration,
        outcome: impl FnOnce() -> Outcome + Send + 'static,
        how: Propagation,
    ) -> Self {
        if self.is_done() || after == Duration::MAX {
            return self;
        }
        let raw = self.raw.into_private();
        let mut alarm = Alarm(Some(RecycledArc::clone(raw.chain())), how);
        match timer.schedule(after, move || without_blocking(|| alarm.ring(outcome))) {
            Ok(scheduled) => raw.set_timer(how, waker_calling(move || _ = scheduled.cancel())),
            Err(refused) => drop_refused(refused),
        }
        Self::new(raw)
    }
}

fn timed_out() -> Outcome {
    Outcome::error(StageError::TimedOut)
}

/// Ends a chain when it rings, or else when it is dropped.
struct Alarm(Option<RecycledArc<Chain>>, Propagation);

impl Alarm {
    fn ring(&mut self, outcome: impl FnOnce() -> Outcome) {
        if let Some(chain) = self.0.take().filter(|chain| !chain.is_done()) {
            with_trampoline(|jobs| chain.end(outcome(), self.1, jobs));
        }
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        self.ring(|| Outcome::error(unrun_cause()));
    }
}
