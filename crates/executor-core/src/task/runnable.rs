//! The things that a [`Task`] can hold.

use super::{RunOutcome, Task, frame};
use crate::future::RawTask;
use crate::sync::Recycled;

/// The contents of a [`Task`].
pub trait Runnable: Send + Sized + 'static {
    /// False if [`raw`](Self::raw) always returns `None`.
    const MAY_HAVE_RAW: bool = true;

    /// Does the work of the task called `name`. Must not unwind.
    fn run(self, name: Option<&str>) -> RunOutcome;

    /// Like [`run`](Self::run), with `_stand_in` for the interrupt flag if it has no link.
    #[inline]
    fn run_under(self, name: Option<&str>, _stand_in: Option<&RawTask>) -> RunOutcome {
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

    fn run_under(self, name: Option<&str>, stand_in: Option<&RawTask>) -> RunOutcome {
        self.into_inner().run_under(name, stand_in)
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
        self.run_under(name, None)
    }

    #[inline]
    fn run_under(self, name: Option<&str>, stand_in: Option<&RawTask>) -> RunOutcome {
        match frame::run(stand_in, name, self.0) {
            Ok(()) => RunOutcome::Completed,
            Err(_unclaimed) => RunOutcome::Panicked,
        }
    }

    fn raw(&self) -> Option<&RawTask> {
        None
    }
}

/// A task and the closure that decides how to run it.
pub(super) struct Wrapped<F> {
    pub(super) inner: Task,
    pub(super) around: F,
}

impl<F: FnOnce(Task) -> RunOutcome + Send + 'static> Runnable for Wrapped<F> {
    fn run(self, name: Option<&str>) -> RunOutcome {
        self.run_under(name, None)
    }

    fn run_under(self, name: Option<&str>, stand_in: Option<&RawTask>) -> RunOutcome {
        let raw = self.raw().or(stand_in).cloned();
        let Self { mut inner, around } = self;
        if stand_in.is_some() {
            inner.labels.get_or_insert_default().stand_in = stand_in.cloned();
        }
        frame::run(raw.as_ref(), name, || around(inner)).unwrap_or(RunOutcome::Panicked)
    }

    fn raw(&self) -> Option<&RawTask> {
        self.inner.raw()
    }
}
