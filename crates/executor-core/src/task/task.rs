//! The unit of work that executors pass around.

use super::info::{RunOutcome, TaskInfo};
use super::inline::Inline;
use super::labels::{Labels, new_empty_cell};
use super::marks::Marks;
use super::raw::RawTask;
use super::runnable::{Plain, Runnable};
use super::{frame, nesting};
use crate::error::ContainedSpan;
use crate::propagate::{Captured, inherited, without_inherited};
use crate::sync::prefetch_bytes;
use crate::time::Moment;
use std::borrow::Cow;
use std::fmt;
use tracing::Span;

/// Work that runs once: Java's `Runnable`.
///
/// A closure of up to 32 bytes is stored in place, with no allocation. Dropping a task that has
/// not run cancels its handle, so nobody waits for it in vain.
///
/// ```
/// use executor_core::{RunOutcome, Task};
///
/// let task = Task::new(|| println!("hello")).with_name("greeting");
/// assert_eq!(task.name(), Some("greeting"));
/// assert_eq!(task.run(), RunOutcome::Completed);
/// ```
#[must_use = "a task does nothing until it is run or given to an executor"]
#[doc(alias = "Runnable")]
pub struct Task {
    pub(super) work: Inline,
    pub(super) labels: Option<Box<Labels>>,
    marks: Marks,
}

/// How many bytes of a cell are fetched ahead: its header, and a small closure.
const PREFETCHED: usize = 128;

// With a queue's stamp, a task fills one cache line.
const _: () = assert!(size_of::<Task>() <= 56);

impl Task {
    /// A task without a handle. For one with a handle, see [`FutureTask`](crate::FutureTask).
    #[inline]
    pub fn new(f: impl FnOnce() + Send + 'static) -> Self {
        Self::from_runnable(Plain(f))
    }

    #[doc(hidden)]
    #[inline]
    pub fn from_runnable(runnable: impl Runnable) -> Self {
        Self {
            work: Inline::new(runnable),
            labels: None,
            marks: Marks::default(),
        }
    }

    /// An empty, cancelled task, for a refusal whose own task cannot be handed back.
    #[doc(hidden)]
    pub fn placeholder() -> Self {
        let run_ref = new_empty_cell();
        run_ref.raw().cancel();
        Self::from_runnable(run_ref)
    }

    /// Names the task for hooks, panic reports and views of a queue.
    pub fn with_name(mut self, name: impl Into<Cow<'static, str>>) -> Self {
        self.labels.get_or_insert_default().name = Some(name.into());
        self
    }

    /// Higher runs first in a priority queue; equal priorities keep their order. The default is 0.
    #[inline]
    pub fn with_priority(mut self, priority: i16) -> Self {
        self.marks = self.marks.with_priority(priority);
        self
    }

    /// Makes the task run inside `span`.
    pub fn with_span(mut self, span: Span) -> Self {
        self.labels.get_or_insert_default().span = Some(ContainedSpan::new(span));
        self
    }

    /// The name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.labels.as_ref()?.name.as_deref()
    }

    /// The priority.
    #[inline]
    pub fn priority(&self) -> i16 {
        self.marks.priority()
    }

    /// Notes when the task began to wait for a worker.
    #[doc(hidden)]
    #[inline]
    pub fn stamp(&mut self, at: Moment) {
        self.marks = self.marks.stamped(at);
    }

    /// The time from its stamp to `now`, if it has one.
    #[doc(hidden)]
    #[inline]
    pub fn nanos_waited(&self, now: Moment) -> Option<u64> {
        self.marks.age_in_nanos(now)
    }

    /// A reference that can [interrupt](RawTask::interrupt) the task, whether or not it has a handle.
    #[doc(hidden)]
    pub fn interrupter(&mut self) -> RawTask {
        self.raw().cloned().unwrap_or_else(|| {
            let labels = self.labels.get_or_insert_default();
            (labels.interrupt_flag.get_or_insert_with(new_interrupt_flag)).clone()
        })
    }

    /// Whether its handle has been cancelled. If so, running it does nothing.
    pub fn is_cancelled(&self) -> bool {
        self.raw().is_some_and(RawTask::is_cancelled)
    }

    /// Cancels the task if it belongs to a [scope](crate::ExecutorExt::scope) or an `invoke_all`.
    ///
    /// An executor calls this, outside its locks, on each accepted task that it hands back, as in
    /// `shutdown_now`. Otherwise the scope would wait for as long as somebody keeps the task.
    pub fn cancel_if_scoped(&self) {
        if let Some(raw) = self.raw().filter(|raw| raw.is_scoped()) {
            raw.cancel_if_pending();
        }
    }

    /// A description that outlives the task.
    pub fn info(&self) -> TaskInfo {
        TaskInfo {
            name: self.labels.as_ref().and_then(|labels| labels.name.clone()),
            priority: self.priority(),
            cancelled: self.is_cancelled(),
        }
    }

    /// Puts code around the task, keeping its name, its priority, its deadline and its handle.
    ///
    /// ```
    /// use executor_core::{FutureTask, Task};
    /// use std::time::Instant;
    ///
    /// let (task, handle) = FutureTask::new(|| 6 * 7).split();
    /// let timed = task.wrap(|task| {
    ///     let start = Instant::now();
    ///     let outcome = task.run();
    ///     println!("took {:?}", start.elapsed());
    ///     outcome
    /// });
    /// timed.run();
    /// assert_eq!(handle.join().unwrap(), 42);
    /// ```
    #[doc(alias = "decorateTask")]
    pub fn wrap(self, around: impl FnOnce(Task) -> RunOutcome + Send + 'static) -> Self {
        let TaskInfo { name, priority, .. } = self.info();
        let mut inner = self;
        let labels = inner
            .labels
            .as_mut()
            .map(|labels| Box::new(labels.take_context()));
        let mut outer = Self::from_runnable(Wrapped { inner, around }).with_priority(priority);
        outer.labels = labels;
        match name {
            Some(name) => outer.with_name(name),
            None => outer,
        }
    }

    /// Runs the task on this thread. It never unwinds: see [`Panic`](crate::Panic).
    ///
    /// Tasks may run inside each other to any depth. When they have used an eighth of the thread's
    /// stack, or 64 KiB, the next one runs on a fresh stack, still on this thread.
    #[inline]
    pub fn run(mut self) -> RunOutcome {
        let outcome = self.spend();
        std::mem::forget(self);
        outcome
    }

    /// Runs the task in `place` without moving it, and leaves that empty.
    #[inline(always)]
    pub(crate) fn run_from(place: &mut Option<Self>) -> RunOutcome {
        let outcome = place.as_mut().map_or(RunOutcome::Skipped, Self::spend);
        std::mem::forget(place.take());
        outcome
    }

    /// Runs the task, and leaves nothing in it to drop.
    #[inline(always)]
    fn spend(&mut self) -> RunOutcome {
        nesting::run(|| match self.labels {
            None if !inherited::is_any() => self.work.run(None, None),
            _ => run_labelled(self),
        })
    }

    /// A quicker guess at `raw().is_some()`. If it is `false`, so is that.
    #[doc(hidden)]
    #[inline]
    pub fn may_have_cell(&self) -> bool {
        self.work.may_have_raw()
    }

    /// Starts to fetch the task's cell into this core's cache.
    #[doc(hidden)]
    pub fn prefetch_cell(&self) {
        if let Some(raw) = self.raw() {
            prefetch_bytes(raw.as_ptr(), PREFETCHED);
        }
    }

    #[doc(hidden)]
    #[inline]
    pub fn raw(&self) -> Option<&RawTask> {
        self.work.raw()
    }

    /// Whether `raw` refers to this task.
    #[doc(hidden)]
    #[inline]
    pub fn has_raw<S>(&self, raw: &RawTask<S>) -> bool {
        self.raw().is_some_and(|own| own.is(raw))
    }
}

#[inline(never)]
fn run_labelled(Task { work, labels, .. }: &mut Task) -> RunOutcome {
    match labels.take() {
        Some(labels) => labels.run(work),
        None => without_inherited(|| work.run(None, None)),
    }
}

/// A cell that is for ever running, and serves only as an interrupt flag.
fn new_interrupt_flag() -> RawTask {
    let run_ref = new_empty_cell();
    run_ref.raw().header().state.claim();
    run_ref.raw().clone()
}

/// Has `run` run `task`, and calls `callback` on this thread just before its handle gets a result.
///
/// So a worker can count as free by the time that a caller sees the result. There is no call for a
/// task that has no handle or does not run, nor for the tasks that run inside this one.
#[inline]
pub fn before_result<R>(task: Task, callback: &dyn Fn(), run: impl FnOnce(Task) -> R) -> R {
    let address = task.raw().map_or(std::ptr::null(), RawTask::as_ptr);
    frame::before_result(address, callback, || run(task))
}

/// A task and the closure that decides how to run it.
struct Wrapped<F> {
    inner: Task,
    around: F,
}

impl<F: FnOnce(Task) -> RunOutcome + Send + 'static> Runnable for Wrapped<F> {
    fn run(self, name: Option<&str>) -> RunOutcome {
        self.run_with_flag(name, None)
    }

    fn run_with_flag(self, name: Option<&str>, flag: Option<&RawTask>) -> RunOutcome {
        let raw = self.raw().or(flag).cloned();
        let Self { mut inner, around } = self;
        if flag.is_some() {
            inner.labels.get_or_insert_default().interrupt_flag = flag.cloned();
        }
        if inherited::is_any() {
            inner = inner.sealed_in(Captured::for_part(&[]));
        }
        frame::run(raw.as_ref(), name, || around(inner)).unwrap_or(RunOutcome::Panicked)
    }

    fn raw(&self) -> Option<&RawTask> {
        self.inner.raw()
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task")
            .field("name", &self.name())
            .field("priority", &self.priority())
            .field("cancelled", &self.is_cancelled())
            .finish_non_exhaustive()
    }
}
