//! What a submitter does about a full executor.

use std::time::Duration;

/// What happens to a task when a thread-per-task executor or a fork-join pool has no room for it.
///
/// `try_execute` and `try_submit` never wait, whatever is chosen here.
///
/// ```
/// use executor_core::WhenFull;
///
/// assert_eq!(WhenFull::default(), WhenFull::Refuse);
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum WhenFull {
    /// Returns the task in a [`Rejected`](crate::Rejected).
    #[default]
    Refuse,
    /// Waits for room, or until the submitting task is interrupted.
    Wait,
    /// Like `Wait`, but refuses after this long.
    WaitFor(Duration),
}

impl WhenFull {
    /// How long a submitter may wait, if at all.
    #[doc(hidden)]
    #[inline]
    pub fn patience(self) -> Option<Duration> {
        match self {
            Self::Refuse => None,
            Self::Wait => Some(Duration::MAX),
            Self::WaitFor(timeout) => Some(timeout),
        }
    }
}
