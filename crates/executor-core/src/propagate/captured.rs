//! A submitter's context, kept for work that runs later.

use super::inherited::{self, Inherited, without_inherited};
use super::task_context::{AnyContext, ContextKind};
use crate::error::contain_subscriber;
use std::any::TypeId;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

type Value = (TypeId, Arc<dyn AnyContext>);

/// Scoped values, perhaps a deadline, and [contexts](super::TaskContext). It can be entered many
/// times, on any threads. Dropping it runs user code.
#[derive(Clone)]
pub struct Captured(Arc<Contents>);

struct Contents {
    inherited: Inherited,
    values: Vec<Value>,
}

impl Captured {
    /// For work with a life of its own, such as a timer. It gets no deadline.
    pub fn for_task(kinds: &[ContextKind]) -> Option<Self> {
        Self::extend(None, kinds.iter().copied())
    }

    /// For a part of the running task, which sees all that the task does.
    pub fn for_part(kinds: &[ContextKind]) -> Option<Self> {
        Self::new(Inherited::current(), Vec::new(), kinds.iter().copied())
    }

    /// For a callback or a stage, which has no executor. It gets every kind of context that any
    /// executor propagates, and the deadline if that is being passed on.
    #[inline]
    pub fn for_callback() -> Option<Self> {
        #[cold]
        fn capture() -> Option<Captured> {
            let mut inherited = Inherited::current();
            inherited.deadline = inherited::passed_deadline();
            Captured::new(inherited, Vec::new(), ContextKind::registered())
        }

        let is_any = inherited::is_any() || ContextKind::registered().next().is_some();
        is_any.then(capture)?
    }

    /// Like [`for_task`](Self::for_task), but what an `earlier` submitter has given is kept.
    pub(crate) fn extend(
        earlier: Option<Self>,
        kinds: impl Iterator<Item = ContextKind>,
    ) -> Option<Self> {
        let (inherited, values) = match earlier {
            Some(Self(earlier)) => (earlier.inherited.clone(), earlier.values.clone()),
            None => {
                let inherited = Inherited {
                    bindings: Inherited::with_current(|it| it?.bindings.clone()),
                    ..Inherited::default()
                };
                (inherited, Vec::new())
            }
        };
        Self::new(inherited, values, kinds)
    }

    fn new(
        inherited: Inherited,
        mut values: Vec<Value>,
        kinds: impl Iterator<Item = ContextKind>,
    ) -> Option<Self> {
        for kind in kinds {
            if values.iter().all(|(id, _)| *id != kind.id) {
                values.extend(contain_subscriber(kind.capture).map(|value| (kind.id, value)));
            }
        }
        let is_empty = inherited.is_empty() && values.is_empty();
        (!is_empty).then(|| Self(Arc::new(Contents { inherited, values })))
    }

    /// Runs `body` in `this` context. With `None` it still hides the caller's scoped values and
    /// deadline. A panic of `body` resumes here, once all has been put back.
    pub fn enter<R>(this: Option<&Self>, body: impl FnOnce() -> R) -> R {
        let Some(Self(contents)) = this else {
            return without_inherited(body);
        };
        let (mut body, mut result) = (Some(body), None);
        let mut call = || result = body.take().map(|it| catch_unwind(AssertUnwindSafe(it)));
        (contents.inherited).enter(|| enter_each(&contents.values, &mut call));
        let result = result.expect("the body is called exactly once");
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }
}

/// Calls `task` once, even if a context panics or forgets to.
fn enter_each(values: &[Value], task: &mut dyn FnMut()) {
    let [(_, first), rest @ ..] = values else {
        return task();
    };
    let mut was_called = false;
    let mut once = || {
        if !std::mem::replace(&mut was_called, true) {
            enter_each(rest, task);
        }
    };
    contain_subscriber(|| first.scope_dyn(&mut once));
    once();
}

impl Drop for Contents {
    fn drop(&mut self) {
        (self.values.drain(..)).for_each(|value| _ = contain_subscriber(|| drop(value)));
    }
}

impl fmt::Debug for Captured {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Captured").finish_non_exhaustive()
    }
}
