//! What a task takes from its submitter, and from the executor to which it goes.

use super::inline::Inline;
use super::labels::{Timing, WithCell, new_empty_cell};
use super::task::Task;
use super::watch::QueueWatch;
use crate::propagate::{Captured, ContextKind, Deadline, inherited};
use crate::sync::Arc;
use tracing::Span;

impl Task {
    /// Gives the task a [`Deadline`]: an `Instant`, or a `Duration` from now.
    ///
    /// ```
    /// use executor_core::{FutureTask, RunOutcome, TaskError};
    /// use std::time::Duration;
    ///
    /// let (task, handle) = FutureTask::new(|| 42).split();
    /// assert_eq!(task.with_deadline(Duration::ZERO).run(), RunOutcome::Expired);
    /// assert!(matches!(handle.join(), Err(TaskError::Expired)));
    /// ```
    pub fn with_deadline(mut self, deadline: impl Into<Deadline>) -> Self {
        self.timing().deadline = Some(deadline.into());
        self
    }

    /// The deadline that it was given or has inherited. An executor's queue timeout is not one.
    pub fn deadline(&self) -> Option<&Deadline> {
        self.labels.as_ref()?.timing.as_ref()?.deadline.as_ref()
    }

    /// Makes the task run in `context` and take nothing from a submitter. No limit applies to it.
    #[doc(hidden)]
    pub fn sealed_in(mut self, context: Option<Captured>) -> Self {
        let labels = self.labels.get_or_insert_default();
        (labels.context, labels.is_sealed) = (context, true);
        self
    }

    /// Whether it can be too late.
    #[doc(hidden)]
    #[inline]
    pub fn is_timed(&self) -> bool {
        (self.labels.as_ref()).is_some_and(|labels| labels.timing.is_some())
    }

    /// Tells its watch that it is about to be queued. Call it with no lock held.
    #[doc(hidden)]
    #[inline]
    pub fn enter_queue(&mut self) {
        let timing = self.labels.as_mut().and_then(|it| it.timing.as_mut());
        if let Some((timing, raw)) = timing.and_then(|it| Some((it, self.work.raw()?))) {
            timing.enter(raw);
        }
    }

    /// Undoes [`enter_queue`](Self::enter_queue), for a task that is refused or handed back.
    #[doc(hidden)]
    #[inline]
    pub fn leave_queue(&mut self) {
        if let Some(timing) = self.labels.as_mut().and_then(|it| it.timing.as_mut()) {
            timing.leave();
        }
    }

    /// Takes the caller's scoped values and deadline, for an executor that has no settings.
    #[inline]
    pub(crate) fn inherit(mut self) -> Self {
        if inherited::is_any() {
            self.capture(&[], None);
        }
        self
    }

    /// Takes the caller's context, of those `kinds`, and comes under `watch` if it can be too late.
    #[inline(never)]
    pub(crate) fn capture(&mut self, kinds: &[ContextKind], watch: Option<&Arc<QueueWatch>>) {
        let labels = self.labels.get_or_insert_default();
        if labels.is_sealed {
            return;
        }
        let has_span = labels.span.is_some();
        let is_wanted = |kind: &ContextKind| !has_span || *kind != ContextKind::of::<Span>();
        let kinds = kinds.iter().copied().filter(is_wanted);
        labels.context = Captured::extend(labels.context.take(), kinds);
        if let Some(passed) = inherited::passed_deadline() {
            let timing = self.timing();
            let on_clock = |deadline: Deadline| match watch {
                Some(watch) => deadline.on(watch.clock()),
                None => deadline,
            };
            timing.deadline = Some(match timing.deadline.take() {
                Some(own) => on_clock(own).earlier(Some(on_clock(passed))),
                None => passed,
            });
        }
        if let Some(watch) = watch.filter(|watch| watch.has_limits() || self.is_timed()) {
            self.set_watch(watch);
        }
    }

    pub(crate) fn watch(&self) -> Option<&Arc<QueueWatch>> {
        self.labels.as_ref()?.timing.as_ref()?.watch.as_ref()
    }

    pub(crate) fn set_watch(&mut self, watch: &Arc<QueueWatch>) {
        self.timing().set_watch(watch);
    }

    /// Has the next executor give it a watch, even if that has no limits.
    pub(crate) fn make_timed(&mut self) {
        if !(self.labels.as_ref()).is_some_and(|labels| labels.is_sealed) {
            self.timing();
        }
    }

    fn timing(&mut self) -> &mut Timing {
        if self.raw().is_none() {
            self.work = Inline::new(WithCell(self.work.take(), new_empty_cell()));
        }
        (self.labels.get_or_insert_default().timing).get_or_insert_default()
    }
}
