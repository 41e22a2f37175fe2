//! Caught panics, which report themselves unless somebody takes them.

use super::Sealed;
use crate::runtime::ExecutorContext;
use crate::sync::Arc;
use std::any::Any;
use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{fmt, mem};

type Payload = Box<dyn Any + Send>;

/// A panic that was caught.
///
/// A task's panic goes to its handle. If there is none, or it is dropped unread, the panic goes
/// to [`Hooks::on_panic`](crate::Hooks::on_panic) and to `tracing`.
///
/// ```
/// use executor_core::{FutureTask, TaskError};
///
/// let (task, handle) = FutureTask::new(|| panic!("out of tea")).split();
/// task.run();
/// let Err(TaskError::Panicked(panic)) = handle.join() else { unreachable!() };
/// assert_eq!(panic.message(), Some("out of tea"));
/// ```
pub struct Panic(Box<Caught>);

struct Caught {
    message: Option<String>,
    task_name: Option<String>,
    /// Present until `into_payload` or the drop.
    payload: Option<Sealed<Payload>>,
    /// The executor that was running the code, until the panic is claimed.
    context: Option<Arc<ExecutorContext>>,
    claimed: bool,
}

impl Panic {
    /// Counts a panic against the executor that this thread works for.
    #[doc(hidden)]
    #[cold]
    pub fn caught(payload: Payload, task_name: Option<&str>) -> Self {
        Self::under(ExecutorContext::current(), payload, task_name)
    }

    fn under(context: Option<Arc<ExecutorContext>>, payload: Payload, task: Option<&str>) -> Self {
        if let Some(context) = &context {
            context.count_panic();
        }
        Self(Box::new(Caught {
            message: text_of(&payload).map(str::to_owned),
            task_name: task.map(str::to_owned),
            payload: Some(Sealed::new(payload)),
            context,
            claimed: false,
        }))
    }

    /// Marks it as delivered, so that dropping it reports nothing.
    #[doc(hidden)]
    #[must_use]
    pub fn claim(mut self) -> Self {
        self.0.claimed = true;
        self.0.context = None;
        self
    }

    /// Reports it now, and not again.
    pub(crate) fn report_now(self) -> Self {
        self.report();
        self.claim()
    }

    /// The text given to `panic!`, or `None` if the payload is of another type.
    pub fn message(&self) -> Option<&str> {
        self.0.message.as_deref()
    }

    /// The name of the task that panicked, if it had one.
    pub fn task_name(&self) -> Option<&str> {
        self.0.task_name.as_deref()
    }

    /// The payload, for [`std::panic::resume_unwind`] or a downcast.
    pub fn into_payload(self) -> Box<dyn Any + Send> {
        let payload = self.claim().0.payload.take();
        payload
            .expect("only this and the drop take it")
            .into_inner()
    }

    fn report(&self) {
        let context = self.0.context.as_ref();
        // A subscriber is user code too, but there is nowhere left to report its panic.
        let logged = catch_unwind(AssertUnwindSafe(|| {
            let pool = context.map(|context| context.name());
            tracing::error!(pool, task = self.task_name(), "{self}");
        }));
        drop(logged.map_err(defuse));

        for hooks in context.iter().flat_map(|context| context.hooks()) {
            if let Err(payload) = catch_unwind(AssertUnwindSafe(|| hooks.on_panic(self))) {
                // Telling the hook of its own panic would never end.
                let mut own = Self::under(context.cloned(), defuse(payload), None);
                own.0.context = None;
            }
        }
    }
}

impl Drop for Panic {
    fn drop(&mut self) {
        if !self.0.claimed {
            self.report();
        }
        let payload = self.0.payload.take();
        if let Err(second) = catch_unwind(AssertUnwindSafe(|| drop(payload))) {
            let context = self.0.context.take().or_else(ExecutorContext::current);
            drop(Self::under(context, defuse(second), self.task_name()));
        }
    }
}

fn text_of(payload: &Payload) -> Option<&str> {
    let literal = payload.downcast_ref::<&str>().copied();
    literal.or_else(|| payload.downcast_ref::<String>().map(String::as_str))
}

/// Keeps text and leaks any other payload, whose destructor might panic with yet another.
fn defuse(payload: Payload) -> Payload {
    if text_of(&payload).is_some() {
        return payload;
    }
    mem::forget(payload);
    Box::new(())
}

/// Runs user code that has no handle, such as a hook, a waker or a destructor. Never unwinds.
#[inline]
pub fn contain(user_code: impl FnOnce()) {
    contain_for(|| 0, user_code);
}

/// Like [`contain`], but a panic goes to the executor with that id, if there is one.
#[inline]
pub(crate) fn contain_for(executor: impl FnOnce() -> u32, user_code: impl FnOnce()) {
    if let Err(payload) = catch_unwind(AssertUnwindSafe(user_code)) {
        let context = ExecutorContext::with_id(executor()).or_else(ExecutorContext::current);
        drop(Panic::under(context, payload, None));
    }
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = self.task_name() {
            write!(f, "task {name:?} ")?;
        }
        match self.message() {
            Some(message) => write!(f, "panicked: {message}"),
            None => f.write_str("panicked with a payload that is not text"),
        }
    }
}

impl fmt::Debug for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Panic")
            .field("message", &self.message())
            .field("task_name", &self.task_name())
            .finish_non_exhaustive()
    }
}

impl Error for Panic {}
