//! Which task this thread is running. It is what ties an interrupt to one task.
#![allow(unsafe_code)]

use super::raw::RawTask;
use crate::context;
use crate::error::{Panic, contain};
use crate::notify::latch::Latch;
use std::cell::Cell;
use std::iter;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Where a task's interrupts come from, besides the executor that this thread works for.
#[derive(Debug, Clone, Copy)]
struct Frame<'a> {
    /// The cell with the task's interrupt flag, if it has one.
    raw: Option<&'a RawTask>,
    origin: Option<&'a Origin<'a>>,
}

/// An executor whose task has handed a part of itself to another executor.
#[derive(Debug)]
struct Origin<'a> {
    stop: &'a Latch,
    earlier: Option<&'a Origin<'a>>,
}

/// Runs `body` as a task, with an interrupt flag of its own.
#[inline]
pub(super) fn enter<R>(raw: Option<&RawTask>, body: impl FnOnce() -> R) -> R {
    let frame = Frame { raw, origin: None };
    let _outer = context::replace(|it| &it.frame, context::borrowed(&frame));
    body()
}

/// Like [`enter`], and catches the task's panic.
#[inline]
pub(crate) fn run<R>(
    raw: Option<&RawTask>,
    name: Option<&str>,
    body: impl FnOnce() -> R,
) -> Result<R, Panic> {
    let caught = |payload| Panic::caught(payload, name);
    enter(raw, || catch_unwind(AssertUnwindSafe(body)).map_err(caught))
}

/// Runs `body` as if outside any task, where no interrupt reaches it.
pub(crate) fn outside<R>(body: impl FnOnce() -> R) -> R {
    let _outer = context::replace(|it| &it.frame, None);
    body()
}

/// Shows `look` the running task's cell, if it has one. Outside any task it returns `None`.
#[inline]
pub(crate) fn inspect<R>(look: impl FnOnce(Option<&RawTask>) -> R) -> Option<R> {
    TaskFrame::with_current(|frame| Some(look(frame.0?.raw)))
}

/// The task that a thread is running, so that another thread can do a part of it.
#[derive(Debug, Clone, Copy)]
pub struct TaskFrame<'task>(Option<&'task Frame<'task>>);

impl TaskFrame<'_> {
    /// Lends `borrower` this thread's frame, for a part that stays in the same executor.
    #[inline]
    pub fn with_current<R>(borrower: impl FnOnce(TaskFrame<'_>) -> R) -> R {
        let frame = context::get(|it| &it.frame);
        // SAFETY: only this file sets the field, to a `Frame` that a call further up the stack is
        // borrowing. So it outlives this call, and `borrower` cannot keep it.
        borrower(TaskFrame(frame.map(|it| unsafe { it.cast().as_ref() })))
    }

    /// Runs `part` with that task's interrupt flag. If there was no task, nothing changes.
    #[inline]
    pub fn enter<R>(self, part: impl FnOnce() -> R) -> R {
        let enter = |frame| context::replace(|it| &it.frame, context::borrowed(frame));
        let _outer = self.0.map(enter);
        part()
    }

    /// Lends `borrower` the same frame, with `stop` as a further source of interrupts.
    #[inline]
    pub(crate) fn with_stop<R>(self, stop: &Latch, borrower: impl FnOnce(TaskFrame<'_>) -> R) -> R {
        let Some(&Frame { raw, origin }) = self.0 else {
            return borrower(self);
        };
        let earlier = origin;
        let latest = Origin { stop, earlier };
        let origin = Some(&latest);
        borrower(TaskFrame(Some(&Frame { raw, origin })))
    }

    /// Shows `look` each latch that [`with_stop`](Self::with_stop) has added.
    pub(crate) fn for_each_stop(self, look: impl FnMut(&Latch)) {
        let latest = self.0.and_then(|frame| frame.origin);
        let origins = iter::successors(latest, |origin| origin.earlier);
        origins.map(|origin| origin.stop).for_each(look);
    }
}

/// A call to make just before the result of the task at that address is published.
struct BeforeResult<'a> {
    task: *const (),
    callback: Cell<Option<&'a dyn Fn()>>,
}

/// Runs `body`, during which [`RawTask::announce_result`] on `task` calls `callback`.
#[inline]
pub(super) fn before_result<R>(
    task: *const (),
    callback: &dyn Fn(),
    body: impl FnOnce() -> R,
) -> R {
    let callback = Cell::new(Some(callback));
    let request = BeforeResult { task, callback };
    let _outer = context::replace(|it| &it.before_result, context::borrowed(&request));
    body()
}

impl<S> RawTask<S> {
    /// Tells this thread's executor that the task is about to publish its result.
    ///
    /// The cell does this itself. Only a body that publishes a result elsewhere need call it.
    #[inline]
    pub fn announce_result(&self) {
        if let Some(request) = context::get(|it| &it.before_result) {
            // SAFETY: only `before_result` sets the field, and it is still on the stack.
            let request = unsafe { request.cast::<BeforeResult<'_>>().as_ref() };
            if request.task == self.as_ptr() {
                contain(|| request.callback.take().into_iter().for_each(|call| call()));
            }
        }
    }
}
