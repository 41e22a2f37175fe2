//! What an executor does to a new task: it takes the submitter's context, and watches the wait.

use super::lifecycle::Lifecycle;
use crate::propagate::{Captured, ContextKind, inherited};
use crate::sync::Arc;
use crate::task::{QueueWatch, Shedding, Task};
use std::time::Duration;

/// New tasks, and the limits on their wait.
impl Lifecycle {
    /// Marks a new task as this executor's, [captures](Self::capture_context) the caller's context,
    /// and starts its time in the queue. Call it with no lock held.
    #[inline]
    pub fn prepare(&self, task: Task) -> Task {
        let mut task = self.adopt(task);
        task.enter_queue();
        task
    }

    /// The executor's `capture_context`: gives `task` the caller's scoped values and deadline, and
    /// each context that the executor propagates.
    #[inline]
    pub fn capture_context(&self, mut task: Task) -> Task {
        if self.must_capture(&task) {
            task.capture(&self.context_kinds, Some(&self.watch));
        }
        task
    }

    /// How long a task may wait in the queue. `Duration::MAX` is for ever.
    pub fn queue_timeout(&self) -> Duration {
        self.watch.limits().queue_timeout
    }

    /// Sets that for the tasks that are submitted from now on.
    pub fn set_queue_timeout(&self, timeout: Duration) {
        (self.watch).change_limits(|limits| limits.queue_timeout = timeout);
    }

    /// When tasks are shed under overload, if they are.
    pub fn shedding(&self) -> Option<Shedding> {
        self.watch.limits().shedding
    }

    /// Changes that, or turns it off.
    pub fn set_shedding(&self, shedding: Option<Shedding>) {
        (self.watch).change_limits(|limits| limits.shedding = shedding);
    }
}

/// For this workspace's executors. Not stable.
#[doc(hidden)]
impl Lifecycle {
    /// [`prepare`](Self::prepare), for an executor that calls [`Task::enter_queue`] itself.
    #[inline]
    pub fn adopt(&self, task: Task) -> Task {
        let mut task = self.capture_context(task);
        self.context().adopt(&mut task);
        task
    }

    /// [`prepare`](Self::prepare), for a part of work that has begun. That is never too late.
    #[inline]
    pub fn prepare_part(&self, mut task: Task) -> Task {
        self.context().adopt(&mut task);
        match self.capture_part() {
            None => task,
            context => task.sealed_in(context),
        }
    }

    /// The caller's context, for a part of its own work.
    #[inline]
    pub fn capture_part(&self) -> Option<Captured> {
        (self.has_context()).then(|| Captured::for_part(&self.context_kinds))?
    }

    /// The caller's context, for a timer.
    #[inline]
    pub fn capture_for_timer(&self) -> Option<Captured> {
        (self.has_context()).then(|| Captured::for_task(&self.context_kinds))?
    }

    /// Whether there is anything to take from the caller.
    #[inline]
    pub fn has_context(&self) -> bool {
        !self.context_kinds.is_empty() || inherited::is_any()
    }

    /// Whether [`capture_context`](Self::capture_context) has anything to do.
    #[inline]
    pub fn must_capture(&self, task: &Task) -> bool {
        self.has_context() || self.watch.has_limits() || task.is_timed()
    }

    /// The kinds of context that the executor propagates.
    pub fn context_kinds(&self) -> &[ContextKind] {
        &self.context_kinds
    }

    /// The watch on the executor's queue.
    #[inline]
    pub fn queue_watch(&self) -> &Arc<QueueWatch> {
        &self.watch
    }
}
