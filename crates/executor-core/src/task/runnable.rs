//! The things that a `Task` can hold.

use super::frame;
use super::info::RunOutcome;
use super::raw::{Access, RawTask};
use super::refs::RunRef;
use crate::sync::Recycled;

/// The contents of a [`Task`](crate::Task).
pub trait Runnable: Send + Sized + 'static {
    /// False if [`raw`](Self::raw) always returns `None`.
    const MAY_HAVE_RAW: bool = true;

    /// Does the work of the task called `name`. Must not unwind.
    fn run(self, name: Option<&str>) -> RunOutcome;

    /// Like [`run`](Self::run), with `_flag` as the interrupt flag if it has no cell of its own.
    #[inline]
    fn run_with_flag(self, name: Option<&str>, _flag: Option<&RawTask>) -> RunOutcome {
        self.run(name)
    }

    /// The state that the task shares with its handle, if it has one.
    fn raw(&self) -> Option<&RawTask>;
}

impl<R: Runnable> Runnable for Recycled<R> {
    const MAY_HAVE_RAW: bool = R::MAY_HAVE_RAW;

    fn run(self, name: Option<&str>) -> RunOutcome {
        self.into_inner().run(name)
    }

    fn run_with_flag(self, name: Option<&str>, flag: Option<&RawTask>) -> RunOutcome {
        self.into_inner().run_with_flag(name, flag)
    }

    fn raw(&self) -> Option<&RawTask> {
        R::raw(self)
    }
}

/// A closure without a handle.
pub(super) struct Plain<F>(pub(super) F);

impl<F: FnOnce() + Send + 'static> Runnable for Plain<F> {
    const MAY_HAVE_RAW: bool = false;

    #[inline]
    fn run(self, name: Option<&str>) -> RunOutcome {
        self.run_with_flag(name, None)
    }

    #[inline]
    fn run_with_flag(self, name: Option<&str>, flag: Option<&RawTask>) -> RunOutcome {
        match frame::run(flag, name, self.0) {
            Ok(()) => RunOutcome::Completed,
            Err(_unclaimed) => RunOutcome::Panicked,
        }
    }

    fn raw(&self) -> Option<&RawTask> {
        None
    }
}

/// As a task, a cell gets one step. A body that wants more is cancelled.
impl<S: 'static> Runnable for RunRef<S> {
    #[inline]
    fn run(self, name: Option<&str>) -> RunOutcome {
        RunRef::run(self, name).into_outcome()
    }

    /// Only `Task::run` calls this, and it has already counted this level of nesting.
    #[inline]
    fn run_with_flag(self, name: Option<&str>, _: Option<&RawTask>) -> RunOutcome {
        self.step(name, Access::Shared).into_outcome()
    }

    #[inline]
    fn raw(&self) -> Option<&RawTask> {
        Some(RunRef::raw(self).erased())
    }
}
