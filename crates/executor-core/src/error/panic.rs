//! Caught panics, which report themselves unless somebody takes them.
#![allow(unsafe_code)]

use super::sealed::Sealed;
use crate::context;
use crate::sync::Ordering::Relaxed;
use crate::sync::{Arc, AtomicU64, Registry};
use crate::time::simulation;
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
    /// That of the executor that was running the code, until the panic is claimed.
    reporter: Option<Arc<PanicReporter>>,
    claimed: bool,
}

impl Panic {
    /// A panic with that message, for testing a hook or other code that is handed one.
    ///
    /// It is neither counted nor reported.
    ///
    /// ```
    /// use executor_core::{Panic, TaskError};
    ///
    /// let error = TaskError::Panicked(Panic::new("out of tea").with_task_name("brew"));
    /// assert_eq!(error.to_string(), r#"task "brew" panicked: out of tea"#);
    /// ```
    pub fn new(message: impl Into<String>) -> Self {
        Self::from_payload(Box::new(message.into()))
    }

    /// Like [`new`](Self::new), with any payload, such as one from [`catch_unwind`].
    pub fn from_payload(payload: Box<dyn Any + Send>) -> Self {
        Self::under(None, payload, None).claim()
    }

    /// Sets what [`task_name`](Self::task_name) returns.
    #[must_use]
    pub fn with_task_name(mut self, name: impl Into<String>) -> Self {
        self.0.task_name = Some(name.into());
        self
    }

    /// Counts a panic against the executor that this thread works for.
    #[doc(hidden)]
    #[cold]
    pub fn caught(payload: Payload, task_name: Option<&str>) -> Self {
        Self::under(PanicReporter::with_current(Arc::clone), payload, task_name)
    }

    fn under(reporter: Option<Arc<PanicReporter>>, payload: Payload, task: Option<&str>) -> Self {
        if let Some(reporter) = &reporter {
            reporter.count.fetch_add(1, Relaxed);
        }
        Self(Box::new(Caught {
            message: text_of(&payload).map(str::to_owned),
            task_name: task.map(str::to_owned),
            payload: Some(Sealed::new(payload)),
            reporter,
            claimed: false,
        }))
    }

    /// Marks it as delivered, so that dropping it reports nothing.
    #[doc(hidden)]
    #[must_use]
    pub fn claim(mut self) -> Self {
        self.0.claimed = true;
        self.0.reporter = None;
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
        let reporter = self.0.reporter.as_ref();
        // A subscriber is user code too, but there is nowhere left to report its panic.
        let logged = catch_unwind(AssertUnwindSafe(|| {
            let pool = reporter.map(|reporter| reporter.name());
            tracing::error!(pool, task = self.task_name(), "{self}");
        }));
        drop(logged.map_err(defuse));

        if let Some(fiber) = simulation::current().filter(|_| reporter.is_none()) {
            fiber.report_panic(self);
        }
        for hook in reporter.iter().flat_map(|reporter| &reporter.hooks) {
            if let Err(payload) = catch_unwind(AssertUnwindSafe(|| hook(self))) {
                // Telling the hook of its own panic would never end.
                let mut own = Self::under(reporter.cloned(), defuse(payload), None);
                own.0.reporter = None;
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
            let current = || PanicReporter::with_current(Arc::clone);
            let reporter = self.0.reporter.take().or_else(current);
            drop(Self::under(reporter, defuse(second), self.task_name()));
        }
    }
}

fn text_of(payload: &Payload) -> Option<&str> {
    let literal = payload.downcast_ref::<&str>().copied();
    literal.or_else(|| payload.downcast_ref::<String>().map(String::as_str))
}

/// Keeps text and leaks any other payload, whose destructor might panic with yet another.
pub(super) fn defuse(payload: Payload) -> Payload {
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
        report_to(executor(), payload);
    }
}

#[cold]
fn report_to(executor: u32, payload: Payload) {
    let reporter = (BY_ID.get(executor)).or_else(|| PanicReporter::with_current(Arc::clone));
    drop(Panic::under(reporter, payload, None));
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

/// Is shown each panic that no handle takes.
pub type PanicHook = Box<dyn Fn(&Panic) + Send + Sync>;

/// Counts and reports one executor's panics. It outlives the executor if they do.
pub struct PanicReporter {
    id: u32,
    name: String,
    hooks: Vec<PanicHook>,
    count: AtomicU64,
}

/// Every live reporter, for a panic on a thread that is not the executor's.
static BY_ID: Registry<PanicReporter> = Registry::new();

impl PanicReporter {
    /// The reporter for the executor with that id and name.
    pub fn new(id: u32, name: String, hooks: Vec<PanicHook>) -> Arc<Self> {
        let count = AtomicU64::new(0);
        let reporter = Arc::new(Self {
            id,
            name,
            hooks,
            count,
        });
        BY_ID.insert(id, &reporter);
        reporter
    }

    /// The executor's id.
    #[inline]
    pub fn id(&self) -> u32 {
        self.id
    }

    /// The executor's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many panics have been contained.
    pub fn count(&self) -> u64 {
        self.count.load(Relaxed)
    }

    /// Runs `body` with this thread's panics reporting here.
    #[inline]
    pub fn enter<R>(self: &Arc<Self>, body: impl FnOnce() -> R) -> R {
        let _outer = context::replace(|it| &it.reporter, context::borrowed(self));
        body()
    }

    /// Calls `call` if this thread has [entered](Self::enter) a reporter.
    #[inline]
    pub(crate) fn with_current<R>(call: impl FnOnce(&Arc<Self>) -> R) -> Option<R> {
        // SAFETY: only `enter` sets the field, and it is still on the stack. `call` cannot keep it.
        context::get(|it| &it.reporter).map(|it| call(unsafe { it.cast().as_ref() }))
    }
}

impl Drop for PanicReporter {
    fn drop(&mut self) {
        BY_ID.remove(self.id);
    }
}

impl fmt::Debug for PanicReporter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("PanicReporter").field("name", &self.name)).finish_non_exhaustive()
    }
}
