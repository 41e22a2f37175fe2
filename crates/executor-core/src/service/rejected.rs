//! A refusal, with the task inside.

use super::metrics::RefusalSource;
use super::run_state::RunState;
use super::stats::Stats;
use crate::context;
use crate::error::Sealed;
use crate::sync::Arc;
use crate::task::Task;
use std::error::Error;
use std::{fmt, io};

/// An executor refused a task. The task is inside, whole and unrun.
///
/// The message names the executor, its state and its counts at the refusal. Only `completed` is
/// read later, when the message is written: it is a sum over all workers, and a refusal must be cheap.
///
/// If no thread could be started, the system's or the thread factory's error ends the message and
/// is also the [`source`](Error::source), so a report of the whole chain has it twice.
///
/// ```
/// use executor_core::{RejectReason, Rejected, RunOutcome, Task};
///
/// let rejected = Rejected::new(Task::new(|| ()), RejectReason::Saturated);
/// assert_eq!(rejected.reason(), RejectReason::Saturated);
/// assert_eq!(rejected.into_task().run(), RunOutcome::Completed);
/// ```
#[doc(alias = "RejectedExecutionException")]
pub struct Rejected(Box<Refusal>);

struct Refusal {
    task: Sealed<Task>,
    reason: RejectReason,
    executor: Option<(Source, RunState, Stats)>,
    /// What the message adds to the reason.
    detail: Option<String>,
    cause: Option<Arc<io::Error>>,
    is_order_strict: bool,
}

/// The executor that refused.
enum Source {
    Named(String),
    /// It has the name, and the count of completed tasks.
    Shared(Arc<RefusalSource>),
}

/// Why a task was refused: see [`Rejected`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RejectReason {
    /// There was no room for it.
    Saturated,
    /// The executor has been shut down.
    Shutdown,
    /// There was no worker, and none could be started. [`Error::source`] has the cause.
    SpawnFailed,
    /// The submitting task was interrupted while it waited for room.
    Interrupted,
    /// A worker would have had to wait for room in its own pool, whose order is strict.
    WouldDeadlock,
    /// A periodic task was given a period of zero.
    ZeroPeriod,
}

impl Rejected {
    /// For your own executors and rejection handlers.
    #[cold]
    pub fn new(task: Task, reason: RejectReason) -> Self {
        Self(Box::new(Refusal {
            task: Sealed::new(task),
            reason,
            executor: None,
            detail: None,
            cause: None,
            is_order_strict: false,
        }))
    }

    /// Names the executor and its condition in the message.
    #[must_use]
    pub fn with_executor(mut self, name: &str, state: RunState, stats: Stats) -> Self {
        self.0.executor = Some((Source::Named(name.to_owned()), state, stats));
        self
    }

    pub(crate) fn with_source(
        mut self,
        by: Arc<RefusalSource>,
        state: RunState,
        stats: Stats,
    ) -> Self {
        self.0.executor = Some((Source::Shared(by), state, stats));
        self
    }

    fn executor(&self) -> Option<(&str, RunState, Stats)> {
        let (source, state, mut stats) = self
            .0
            .executor
            .as_ref()
            .map(|it| (&it.0, it.1, it.2.clone()))?;
        let name: &str = match source {
            Source::Named(name) => name,
            Source::Shared(shared) => {
                stats.completed = shared.metrics.stats().completed;
                &shared.name
            }
        };
        Some((name, state, stats))
    }

    /// Adds the operating system's or the thread factory's error, as the [`source`](Error::source).
    #[must_use]
    pub fn with_cause(mut self, cause: io::Error) -> Self {
        self.0.cause = Some(Arc::new(cause));
        self
    }

    pub(crate) fn with_detail(mut self, detail: String) -> Self {
        self.0.detail = Some(detail);
        self
    }

    /// The refusal of `task` that follows from this one, by the executor underneath.
    pub(crate) fn passed_on(&self, task: Task) -> Self {
        let mut refused = Self::new(task, self.reason()).with_detail(self.summary());
        refused.0.cause.clone_from(&self.0.cause);
        refused
    }

    /// The message without the source, for an error that holds this one and passes the source on.
    pub(crate) fn summary(&self) -> String {
        let by =
            (self.executor()).map(|(name, state, stats)| format!(" by {name} [{state}, {stats}]"));
        let detail = self.0.detail.as_ref().map(|detail| format!(" ({detail})"));
        let [by, detail] = [by, detail].map(Option::unwrap_or_default);
        format!("task rejected{by}: {}{detail}", self.0.reason)
    }

    /// Says whether the executor promises an order, which a batch that ran the task would break.
    #[doc(hidden)]
    #[must_use]
    pub fn with_strict_order(mut self, is_strict: bool) -> Self {
        self.0.is_order_strict = is_strict;
        self
    }

    pub(crate) fn is_order_strict(&self) -> bool {
        self.0.is_order_strict
    }

    /// Drops the task, and puts `task` in its place.
    #[doc(hidden)]
    #[must_use]
    pub fn with_task(mut self, task: Task) -> Self {
        self.0.task = Sealed::new(task);
        self
    }

    /// Why the task was refused.
    pub fn reason(&self) -> RejectReason {
        self.0.reason
    }

    /// The task, to run or to offer again.
    pub fn into_task(self) -> Task {
        self.0.task.into_inner()
    }
}

/// Makes a try that will be repeated if the executor is full, and so is no refusal in its counts.
pub(crate) fn uncounted<R>(try_submit: impl FnOnce() -> R) -> R {
    // A task that runs meanwhile is nested deeper, so its own refusals count.
    let depth = context::get(|it| &it.depth);
    let _outer = context::replace(|it| &it.uncounted_at, Some(depth));
    try_submit()
}

/// Whether a refusal that is made now is to be counted: see [`uncounted`].
pub(crate) fn is_counted(reason: RejectReason) -> bool {
    reason != RejectReason::Saturated
        || context::get(|it| &it.uncounted_at) != Some(context::get(|it| &it.depth))
}

impl fmt::Display for Rejected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary())?;
        match &self.0.cause {
            Some(cause) => write!(f, " ({cause})"),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Rejected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let executor =
            (self.executor()).map(|(name, state, stats)| format!("{name} [{state}, {stats}]"));
        f.debug_struct("Rejected")
            .field("reason", &self.0.reason)
            .field("executor", &executor)
            .field("detail", &self.0.detail)
            .field("cause", &self.0.cause)
            .finish_non_exhaustive()
    }
}

impl Error for Rejected {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.0.cause.as_deref().map(|cause| cause as _)
    }
}

impl fmt::Display for RejectReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Saturated => "the executor is full; try later, or raise its bound",
            Self::Shutdown => "the executor is shut down",
            Self::SpawnFailed => "there is no worker thread, and none could be started",
            Self::Interrupted => "the submitter was interrupted while it waited for room",
            Self::WouldDeadlock => "a worker cannot wait for room in its own strictly ordered pool",
            Self::ZeroPeriod => "the period is zero; it must be at least a nanosecond",
        })
    }
}

/// The kind is `Other`.
impl From<Rejected> for std::io::Error {
    fn from(error: Rejected) -> Self {
        Self::other(error)
    }
}
