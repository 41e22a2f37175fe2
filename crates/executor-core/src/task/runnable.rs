//! The things that a [`Task`] can hold.

use super::{RunOutcome, Task, frame};
use crate::future::Link;

/// The contents of a [`Task`].
pub trait Runnable: Send + Sized + 'static {
    /// False if [`link`](Self::link) always returns `None`.
    const MAY_BE_LINKED: bool = true;

    /// Does the work of the task called `name`. Must not unwind.
    fn run(self, name: Option<&str>) -> RunOutcome;

    /// The state that the task shares with its handle, if it has one.
    fn link(&self) -> Option<&Link>;
}

impl<R: Runnable> Runnable for Box<R> {
    const MAY_BE_LINKED: bool = R::MAY_BE_LINKED;

    fn run(self, name: Option<&str>) -> RunOutcome {
        R::run(*self, name)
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
        match frame::run(None, name, self.0) {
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
        let link = self.link().cloned();
        let Self { inner, around } = self;
        frame::run(link.as_ref(), name, || around(inner)).unwrap_or(RunOutcome::Panicked)
    }

    fn link(&self) -> Option<&Link> {
        self.inner.link()
    }
}
