//! What can be known of a task without holding it.

use std::borrow::Cow;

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
