//! The scoped values and the deadline of the running code, which every executor passes on.
#![allow(unsafe_code)]

use super::deadline::Deadline;
use crate::context;
use crate::error::contain;
use std::any::Any;
use std::sync::Arc;

/// The address of a `ScopedValue`, and what it is bound to.
pub(super) type Binding = (usize, Arc<dyn Any + Send + Sync>);

/// All the values that are bound. It is a flat list, so binding one again frees its old value.
pub(super) struct Bindings(pub(super) Vec<Binding>);

impl Drop for Bindings {
    fn drop(&mut self) {
        (self.0.drain(..)).for_each(|binding| contain(|| drop(binding)));
    }
}

#[derive(Clone, Default)]
pub(super) struct Inherited {
    pub(super) bindings: Option<Arc<Bindings>>,
    pub(super) deadline: Option<Deadline>,
    /// Whether what is submitted here gets the deadline.
    pub(super) passes_deadline: bool,
}

impl Inherited {
    pub(super) fn with_current<R>(look: impl FnOnce(Option<&Self>) -> R) -> R {
        // SAFETY: only `enter` sets the field to a pointer, and it is still on the stack. `look`
        // cannot keep the reference.
        look(context::get(|it| &it.inherited).map(|it| unsafe { it.cast().as_ref() }))
    }

    pub(super) fn current() -> Self {
        Self::with_current(|current| current.cloned().unwrap_or_default())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.bindings.is_none() && self.deadline.is_none()
    }

    pub(super) fn enter<R>(&self, body: impl FnOnce() -> R) -> R {
        let this = context::borrowed(self).filter(|_| !self.is_empty());
        let _outer = context::replace(|it| &it.inherited, this);
        body()
    }
}

/// Whether the running code has a scoped value or a deadline.
#[inline]
pub(crate) fn is_any() -> bool {
    context::get(|it| &it.inherited).is_some()
}

/// Runs `body`, which is somebody else's work, without the caller's scoped values and deadline.
#[inline(always)]
pub fn without_inherited<R>(body: impl FnOnce() -> R) -> R {
    let _outer = context::replace(|it| &it.inherited, None);
    body()
}

/// The deadline that a task gets if it is submitted now.
pub(crate) fn passed_deadline() -> Option<Deadline> {
    Inherited::with_current(|it| it.filter(|it| it.passes_deadline)?.deadline.clone())
}

/// Runs `body` as a task whose deadline that is.
pub(crate) fn with_task_deadline<R>(deadline: Option<Deadline>, body: impl FnOnce() -> R) -> R {
    let passes_deadline = deadline.as_ref().is_some_and(|it| it.is_inherited);
    with_deadline(deadline, passes_deadline, body)
}

fn with_deadline<R>(
    deadline: Option<Deadline>,
    passes_deadline: bool,
    body: impl FnOnce() -> R,
) -> R {
    let inherited = Inherited {
        bindings: Inherited::with_current(|it| it?.bindings.clone()),
        deadline,
        passes_deadline,
    };
    inherited.enter(body)
}

impl Deadline {
    /// The deadline of the running task, or of the [`scope`](Self::scope) around the caller.
    pub fn current() -> Option<Self> {
        Inherited::with_current(|it| it?.deadline.clone())
    }

    /// Runs `body`, and gives this deadline to each task that it submits, by whatever call. If the
    /// caller is passing on an earlier deadline, that one holds. `body` itself is never cut short.
    pub fn scope<R>(&self, body: impl FnOnce() -> R) -> R {
        with_deadline(Some(self.clone().earlier(passed_deadline())), true, body)
    }

    /// Runs `body` with no deadline, for work that must be done even if the caller has left.
    pub fn without<R>(body: impl FnOnce() -> R) -> R {
        with_deadline(None, false, body)
    }
}
