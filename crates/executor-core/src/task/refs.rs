//! The runner's and the joiner's references to a cell. The rules are those of [`super::state`].
#![allow(unsafe_code)]

use super::info::RunOutcome;
use super::listeners::Event;
use super::nesting;
use super::raw::{Access, RawTask, Step};
use crate::error::{ContainedWaker, Panic, TaskError};
use crate::propagate::without_inherited;
use std::fmt;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::task::{Context, Poll};

/// The right to run a task. Dropping it cancels the task.
#[derive(Debug)]
pub struct RunRef<S = ()>(pub(super) RawTask<S>);

impl<S> RunRef<S> {
    /// The task's state.
    #[inline]
    pub fn raw(&self) -> &RawTask<S> {
        &self.0
    }

    /// Runs one step of the body, unless the task has been cancelled. Never unwinds.
    #[inline]
    pub fn run(self, name: Option<&str>) -> Step<Self> {
        nesting::run(|| self.step(name, Access::Shared))
    }

    /// Runs the task, in one step, on the thread that is joining it. If there is no third
    /// reference, nobody else can see the task, and this takes no atomic read-modify-write.
    #[inline]
    pub fn run_for(self, joiner: Joiner<'_>) -> RunOutcome {
        let access = match self.0.is(joiner.0) {
            true => Access::Exclusive,
            false => Access::Shared,
        };
        nesting::run(move || without_inherited(|| self.step(None, access).into_outcome()))
    }

    #[inline]
    pub(super) fn step(self, name: Option<&str>, access: Access) -> Step<Self> {
        let this = ManuallyDrop::new(self);
        let run = this.0.header().vtable.run;
        // SAFETY: we give up our reference, and use it again only if it is handed back.
        match unsafe { run(this.0.0, name, access) } {
            Step::Last(outcome) => Step::Last(outcome),
            Step::Again((), outcome) => Step::Again(ManuallyDrop::into_inner(this), outcome),
        }
    }
}

impl<S> Drop for RunRef<S> {
    #[inline]
    fn drop(&mut self) {
        if !self.0.is_done() {
            self.0.cancel_if_pending();
        }
    }
}

/// An exclusive borrow of a [`JoinRef`]: the proof that no other thread is using it.
#[derive(Debug)]
pub struct Joiner<'a>(&'a RawTask);

impl Joiner<'_> {
    /// The task that is being joined.
    #[inline]
    pub fn raw(&self) -> &RawTask {
        self.0
    }
}

/// The right to a task's output. It is invariant in `T` and, like a mutex, `Sync` for `T: Send`.
pub struct JoinRef<T, S = ()>(
    pub(super) RawTask<S>,
    pub(super) PhantomData<std::sync::Mutex<T>>,
);

impl<T, S> JoinRef<T, S> {
    /// The task's state.
    #[inline]
    pub fn raw(&self) -> &RawTask<S> {
        &self.0
    }

    #[inline]
    pub(crate) fn joiner(&mut self) -> Joiner<'_> {
        Joiner(self.0.erased())
    }

    /// The same reference, without the knowledge of `S`.
    pub fn erase(self) -> JoinRef<T> {
        // SAFETY: `self` is neither used again nor dropped, and any `S` may be erased.
        let raw = unsafe { RawTask::from_ptr(ManuallyDrop::new(self).0.as_ptr()) };
        JoinRef(raw, PhantomData)
    }

    /// Like [`take_result`](Self::take_result). In the usual case one call also frees the cell.
    #[inline(always)]
    pub(crate) fn into_result(self) -> Result<T, TaskError> {
        // Freeing the cell may unwind, and the reference must not then be dropped a second time.
        let this = ManuallyDrop::new(self);
        let (cell, header) = (this.0.0, this.0.header());
        let (into_value, mut value) = (header.vtable.into_value, MaybeUninit::<T>::uninit());
        // SAFETY: the slot is ours (rule 3), nobody can copy the only reference, and `T` is the
        // body's output type. If the call succeeds it has written `value` and used the reference.
        unsafe {
            if header.state.load().is_sole_success() && into_value(cell, value.as_mut_ptr().cast())
            {
                return Ok(value.assume_init());
            }
        }
        ManuallyDrop::into_inner(this).into_shared_result()
    }

    #[inline(never)]
    fn into_shared_result(mut self) -> Result<T, TaskError> {
        self.take_result()
    }

    /// The result, or else has the context's waker woken when there is one.
    pub(crate) fn poll(&mut self, context: &Context<'_>) -> Poll<Result<T, TaskError>> {
        if !self.0.is_done() {
            self.forget_waker();
            if (self.0).listen(Event::Ready, ContainedWaker::cloned(context.waker())) {
                return Poll::Pending;
            }
        }
        Poll::Ready(self.take_result())
    }

    /// Drops the waker of the last poll, so that a long task does not keep its poller alive.
    #[inline]
    fn forget_waker(&self) {
        let header = self.0.header();
        if header.state.load().is_listened() {
            header.listeners.remove(|event, _| event == Event::Ready);
        }
    }

    /// The result of a task that is done.
    #[inline]
    pub(crate) fn take_result(&mut self) -> Result<T, TaskError> {
        self.take_unclaimed().map_err(|error| match error {
            TaskError::Panicked(panic) => TaskError::Panicked(panic.claim()),
            other => other,
        })
    }

    /// The same, but a panic in it still reports itself when it is dropped.
    #[inline]
    pub(crate) fn take_unclaimed(&mut self) -> Result<T, TaskError> {
        let header = self.0.header();
        let state = header.state.load();
        if state.is_cancelled() {
            return Err(state.cancel_error());
        }
        let mut output = None::<Result<T, Panic>>;
        if state.is_done() {
            // SAFETY: the task finished while this reference existed, so the slot is ours (rule 3).
            // `T` is the body's output type.
            unsafe { (header.vtable.take_output)(self.0.0, (&raw mut output).cast()) };
        }
        let output = output.expect("the handle has already given its result");
        output.map_err(TaskError::Panicked)
    }
}

impl<T, S> Drop for JoinRef<T, S> {
    #[inline]
    fn drop(&mut self) {
        let header = self.0.header();
        match header.state.drop_handle() {
            // SAFETY: the slot is ours, by rule 3.
            true => unsafe { (header.vtable.empty_slot)(self.0.0) },
            false => self.forget_waker(),
        }
    }
}

impl<T, S> fmt::Debug for JoinRef<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
