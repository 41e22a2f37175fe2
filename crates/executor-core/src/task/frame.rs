//! Which task this thread is running. It is what ties an interrupt to one task.
#![allow(unsafe_code)]

use crate::Panic;
use crate::future::RawTask;
use crate::runtime::{Latch, worker};
use std::cell::Cell;
use std::iter;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

/// Where a task's interrupts come from, besides the executor that this thread works for.
#[derive(Debug, Clone, Copy)]
struct Sources<'a> {
    /// The task's handle, if it has one.
    raw: Option<&'a RawTask>,
    origin: Option<&'a Origin<'a>>,
}

/// An executor whose task has handed a part of itself to another executor.
#[derive(Debug)]
struct Origin<'a> {
    stop: &'a Latch,
    earlier: Option<&'a Origin<'a>>,
}

/// `None` outside any task. It is not really `'static`: see `CURRENT`.
type Frame = Option<NonNull<Sources<'static>>>;

crate::per_thread! {
    /// Invariant: a pointer in here is borrowed by a call, still on the stack, that put it there.
    static CURRENT: Cell<Frame> = Cell::new(None);
}

/// Puts the outer frame back, on unwinding too.
struct Restore(Frame);

impl Restore {
    #[inline]
    fn after_entering(sources: Option<&Sources<'_>>) -> Self {
        let frame = sources.map(|sources| NonNull::from(sources).cast());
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
    raw: Option<&RawTask>,
    name: Option<&str>,
    body: impl FnOnce() -> R,
) -> Result<R, Panic> {
    let sources = Sources { raw, origin: None };
    let _outer = Restore::after_entering(Some(&sources));
    catch_unwind(AssertUnwindSafe(body)).map_err(|payload| Panic::caught(payload, name))
}

/// Runs `body` as the last act of that task.
pub(crate) fn inside(raw: &RawTask, body: impl FnOnce()) {
    let sources = Sources {
        raw: Some(raw),
        origin: None,
    };
    let _outer = Restore::after_entering(Some(&sources));
    body();
}

/// Runs `body` as if outside any task, where no interrupt reaches it.
pub(crate) fn outside<R>(body: impl FnOnce() -> R) -> R {
    let _outer = Restore::after_entering(None);
    body()
}

/// Shows `look` the running task's link. Outside any task it returns `None`.
#[inline]
pub(crate) fn inspect<R>(look: impl FnOnce(Option<&RawTask>) -> R) -> Option<R> {
    TaskFrame::with_current(|frame| Some(look(frame.0?.raw)))
}

/// Shows `look` the stop of each executor whose `shutdown_now` interrupts the running task.
pub(crate) fn for_each_stop(mut look: impl FnMut(&Latch)) {
    TaskFrame::with_current(|frame| {
        let latest = frame.0.and_then(|sources| sources.origin);
        iter::successors(latest, |origin| origin.earlier).for_each(|origin| look(origin.stop));
    });
    worker::with_host(|host| look(host.stop()));
}

/// The task that a thread is running, so that another thread can do a part of it.
#[derive(Debug, Clone, Copy)]
pub struct TaskFrame<'task>(Option<&'task Sources<'task>>);

impl TaskFrame<'_> {
    /// Lends `borrower` this thread's frame, for a part that stays in the same executor.
    #[inline]
    pub fn with_current<R>(borrower: impl FnOnce(TaskFrame<'_>) -> R) -> R {
        let frame = CURRENT.try_with(Cell::get).unwrap_or(None);
        // SAFETY: by the invariant the sources outlive this call, and `borrower` cannot keep them.
        borrower(TaskFrame(frame.map(|sources| unsafe { sources.as_ref() })))
    }

    /// The same for a part that goes to another executor, where this one's stop still reaches it.
    #[inline]
    pub fn with_current_abroad<R>(borrower: impl FnOnce(TaskFrame<'_>) -> R) -> R {
        Self::with_current(|frame| match (frame.0, worker::host()) {
            (Some(&Sources { raw, origin }), Some(host)) => {
                let origin = Some(&Origin {
                    stop: host.stop(),
                    earlier: origin,
                });
                borrower(TaskFrame(Some(&Sources { raw, origin })))
            }
            _ => borrower(frame),
        })
    }

    /// Runs `part` with that task's interrupt flag. If there was no task, nothing changes.
    #[inline]
    pub fn enter<R>(self, part: impl FnOnce() -> R) -> R {
        let _outer = self.0.is_some().then(|| Restore::after_entering(self.0));
        part()
    }
}
