//! What a submitter does about a full executor.

use std::time::Duration;

/// What happens to a task when a thread-per-task executor or a fork-join pool has no room for it.
///
/// Each means what the thread pool's `RejectionPolicy` of that name does. `try_execute` and
/// `try_submit` never wait, whatever is chosen here.
///
/// ```
/// use executor_core::WhenFull;
///
/// assert_eq!(WhenFull::default(), WhenFull::Abort);
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WhenFull {
    /// Returns the task in a [`Rejected`](crate::Rejected).
    #[default]
    Abort,
    /// Waits for room, or until the submitting task is interrupted.
    Block,
    /// Like `Block`, but refuses after this long.
    BlockFor(Duration),
}

impl WhenFull {
    /// How long a submitter may wait, if at all.
    #[inline]
    pub fn max_wait(self) -> Option<Duration> {
        match self {
            Self::Abort => None,
            Self::Block => Some(Duration::MAX),
            Self::BlockFor(timeout) => Some(timeout),
        }
    }
}
