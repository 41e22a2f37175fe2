//! What can be known of a task without holding it: its description and its outcome.

use std::borrow::Cow;

/// How [`Task::run`](crate::Task::run) ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RunOutcome {
    /// The body returned.
    Completed,
    /// The body panicked.
    Panicked,
    /// The task had been cancelled, so the body did not run.
    Skipped,
    /// The task had [expired](crate::TaskError::Expired), so the body did not run.
    Expired,
    /// The task had been [shed](crate::TaskError::Shed), so the body did not run.
    Shed,
}

impl RunOutcome {
    /// Whether the body ran.
    #[inline]
    pub fn has_run(self) -> bool {
        matches!(self, Self::Completed | Self::Panicked)
    }
}

/// A description of a task, for hooks and for looking into a queue.
///
/// ```
/// use executor_core::Task;
///
/// let info = Task::new(|| ()).with_name("backup").with_priority(3).info();
/// assert_eq!((info.name(), info.priority()), (Some("backup"), 3));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TaskInfo {
    pub(super) name: Option<Cow<'static, str>>,
    pub(super) priority: i16,
    pub(super) cancelled: bool,
}

impl TaskInfo {
    /// The task's name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The task's priority.
    pub fn priority(&self) -> i16 {
        self.priority
    }

    /// Whether the task had been cancelled when this description was made.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled
    }
}
