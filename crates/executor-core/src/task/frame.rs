//! Which task this thread is running. It is what ties an interrupt to one task.
#![allow(unsafe_code)]

use crate::Panic;
use crate::future::Link;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// `None` outside any task; inside, the link to the task's handle if it has one.
type Frame = Option<Option<*const Link>>;

crate::per_thread! {
    /// Invariant: a pointer in here is borrowed by a call, still on the stack, that put it there.
    static CURRENT: Cell<Frame> = Cell::new(None);
}

/// Puts the outer frame back, on unwinding too.
struct Restore(Frame);

impl Restore {
    #[inline]
    fn after_entering(frame: Frame) -> Self {
        Self(
            CURRENT
                .try_with(|current| current.replace(frame))
                .unwrap_or(None),
        )
    }
}

impl Drop for Restore {
    #[inline]
    fn drop(&mut self) {
        _ = CURRENT.try_with(|current| current.set(self.0));
    }
}

/// Runs `body` as a task, with an interrupt flag of its own, and catches its panic.
#[inline]
pub(crate) fn run<R>(
    link: Option<&Link>,
    name: Option<&str>,
    body: impl FnOnce() -> R,
) -> Result<R, Panic> {
    let _outer = Restore::after_entering(Some(link.map(std::ptr::from_ref)));
    catch_unwind(AssertUnwindSafe(body)).map_err(|payload| Panic::caught(payload, name))
}

/// Runs `body` as if outside any task, where no interrupt reaches it.
pub(crate) fn outside<R>(body: impl FnOnce() -> R) -> R {
    let _outer = Restore::after_entering(None);
    body()
}

/// Shows `look` the running task's link. Outside any task it returns `None`.
#[inline]
pub(crate) fn inspect<R>(look: impl FnOnce(Option<&Link>) -> R) -> Option<R> {
    let link = CURRENT.try_with(Cell::get).ok()??;
    // SAFETY: by the invariant the link outlives this call, and `look` cannot keep the borrow.
    Some(look(link.map(|link| unsafe { &*link })))
}

/// The task that a thread is running, so that another thread can do a part of it.
#[derive(Debug, Clone, Copy)]
pub struct TaskFrame<'task>(Option<Option<&'task Link>>);

impl TaskFrame<'_> {
    /// Lends `borrower` this thread's frame.
    #[inline]
    pub fn with_current<R>(borrower: impl FnOnce(TaskFrame<'_>) -> R) -> R {
        let frame = CURRENT.try_with(Cell::get).unwrap_or(None);
        // SAFETY: by the invariant the link outlives this call, and `borrower` cannot keep it.
        borrower(TaskFrame(
            frame.map(|link| link.map(|link| unsafe { &*link })),
        ))
    }

    /// Runs `part` with that task's interrupt flag. If there was no task, nothing changes.
    #[inline]
    pub fn enter<R>(self, part: impl FnOnce() -> R) -> R {
        let entering = |link: Option<&Link>| Some(link.map(std::ptr::from_ref));
        let _outer = self.0.map(entering).map(Restore::after_entering);
        part()
    }
}
