//! The things that a [`Task`] can hold.

use super::{RunOutcome, Task, frame};
use crate::future::Link;
use crate::sync::Recycled;

/// The contents of a [`Task`].
pub trait Runnable: Send + Sized + 'static {
    /// False if [`link`](Self::link) always returns `None`.
    const MAY_BE_LINKED: bool = true;

    /// Does the work of the task called `name`. Must not unwind.
    fn run(self, name: Option<&str>) -> RunOutcome;

    /// Like [`run`](Self::run), with `_stand_in` for the interrupt flag if it has no link.
    #[inline]
    fn run_under(self, name: Option<&str>, _stand_in: Option<&Link>) -> RunOutcome {
        self.run(name)
    }

    /// The state that the task shares with its handle, if it has one.
    fn link(&self) -> Option<&Link>;
}

impl<R: Runnable> Runnable for Recycled<R> {
    const MAY_BE_LINKED: bool = R::MAY_BE_LINKED;

    fn run(self, name: Option<&str>) -> RunOutcome {
        self.into_inner().run(name)
    }

    fn run_under(self, name: Option<&str>, stand_in: Option<&Link>) -> RunOutcome {
        self.into_inner().run_under(name, stand_in)
    }

    fn link(&self) -> Option<&Link> {
        R::link(self)
    }
}

/// A closure without a handle.
pub(super) struct Plain<F>(pub(super) F);

impl<F: FnOnce() + Send + 'static> Runnable for Plain<F> {
    const MAY_BE_LINKED: bool = false;

    #[inline]
    fn run(self, name: Option<&str>) -> RunOutcome {
        self.run_under(name, None)
    }

    #[inline]
    fn run_under(self, name: Option<&str>, stand_in: Option<&Link>) -> RunOutcome {
        match frame::run(stand_in, name, self.0) {
            Ok(()) => RunOutcome::Completed,
            Err(_unclaimed) => RunOutcome::Panicked,
        }
    }

    fn link(&self) -> Option<&Link> {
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

    fn run_under(self, name: Option<&str>, stand_in: Option<&Link>) -> RunOutcome {
        let link = self.link().or(stand_in).cloned();
        let Self { mut inner, around } = self;
        if stand_in.is_some() {
            inner.labels.get_or_insert_default().stand_in = stand_in.cloned();
        }
        frame::run(link.as_ref(), name, || around(inner)).unwrap_or(RunOutcome::Panicked)
    }

    fn link(&self) -> Option<&Link> {
        self.inner.link()
    }
}
