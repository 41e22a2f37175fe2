//! Thread-local state that an executor carries from a submitter to its task.

use std::any::{TypeId, type_name};
use std::sync::{Arc, OnceLock};
use std::{fmt, iter};
use tracing::Span;

/// Thread-local state that follows work from thread to thread, such as a request's id.
///
/// Name it to a builder's `propagate`. A panic in either method is contained and reported, and the
/// task still runs.
///
/// ```
/// use executor_core::TaskContext;
/// use std::cell::Cell;
///
/// thread_local!(static REQUEST: Cell<Option<u64>> = const { Cell::new(None) });
///
/// struct RequestId(Option<u64>);
///
/// impl TaskContext for RequestId {
///     fn capture() -> Self {
///         Self(REQUEST.get())
///     }
///
///     fn scope(&self, task: impl FnOnce()) {
///         let previous = REQUEST.replace(self.0);
///         task();
///         REQUEST.set(previous);
///     }
/// }
/// ```
#[doc(alias("TaskDecorator", "ThreadLocalAccessor", "MDC"))]
pub trait TaskContext: Send + Sync + Sized + 'static {
    /// Reads the state on the submitting thread. Capture its absence too, so that a task which runs
    /// inside another does not see that one's.
    fn capture() -> Self;

    /// Sets the state, calls `task`, and puts back what was there. `task` never unwinds, even if
    /// the work panics, so this needs no guard.
    fn scope(&self, task: impl FnOnce());
}

/// The case behind `propagate_span`.
impl TaskContext for Span {
    fn capture() -> Self {
        Self::current()
    }

    fn scope(&self, task: impl FnOnce()) {
        match self.is_none() {
            true => outside_any_span(task),
            false => self.in_scope(task),
        }
    }
}

/// `tracing` has no way to enter "no span", so this leaves the thread's spans and enters them again.
fn outside_any_span(task: impl FnOnce()) {
    /// In case a subscriber goes on naming a span that has been left.
    const MAX_SPANS: usize = 256;

    let leave_one = || {
        let span = Span::current();
        span.with_subscriber(|(id, subscriber)| subscriber.exit(id))?;
        Some(span)
    };
    let left: Vec<_> = iter::from_fn(leave_one).take(MAX_SPANS).collect();
    task();
    for span in left.iter().rev() {
        span.with_subscriber(|(id, subscriber)| subscriber.enter(id));
    }
}

/// The submitter's tokio runtime. With `propagate::<TokioRuntime>()`, a task can call `tokio::spawn`.
#[cfg(feature = "tokio")]
#[derive(Debug)]
pub struct TokioRuntime(Option<tokio::runtime::Handle>);

#[cfg(feature = "tokio")]
impl TaskContext for TokioRuntime {
    fn capture() -> Self {
        Self(tokio::runtime::Handle::try_current().ok())
    }

    fn scope(&self, task: impl FnOnce()) {
        let _entered = self.0.as_ref().map(tokio::runtime::Handle::enter);
        task();
    }
}

/// A captured [`TaskContext`] of any type.
pub(super) trait AnyContext: Send + Sync {
    fn scope_dyn(&self, task: &mut dyn FnMut());
}

impl<C: TaskContext> AnyContext for C {
    fn scope_dyn(&self, task: &mut dyn FnMut()) {
        self.scope(task);
    }
}

/// One type of [`TaskContext`].
#[derive(Clone, Copy)]
pub struct ContextKind {
    pub(super) id: TypeId,
    pub(super) capture: fn() -> Arc<dyn AnyContext>,
    name: &'static str,
}

/// A list that only grows, and is read with no lock.
struct Registered(OnceLock<(ContextKind, Box<Registered>)>);

/// Each kind that some executor propagates. A callback has no executor to ask, and carries them all.
static REGISTERED: Registered = Registered(OnceLock::new());

impl ContextKind {
    /// The kind of `C`.
    pub fn of<C: TaskContext>() -> Self {
        Self {
            id: TypeId::of::<C>(),
            capture: || Arc::new(C::capture()),
            name: type_name::<C>(),
        }
    }

    pub(crate) fn register(self) {
        let mut list = &REGISTERED;
        loop {
            let empty = || Box::new(Registered(OnceLock::new()));
            match list.0.get_or_init(|| (self, empty())) {
                (listed, _) if *listed == self => return,
                (_, rest) => list = rest,
            }
        }
    }

    #[inline]
    pub(super) fn registered() -> impl Iterator<Item = Self> {
        iter::successors(REGISTERED.0.get(), |(_, rest)| rest.0.get()).map(|(kind, _)| *kind)
    }
}

impl PartialEq for ContextKind {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for ContextKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
