//! Tasks with a result.
//!
//! Read [`state`] first: it has the states, and the rules on which the rest relies.

mod body;
pub(crate) mod cell;
mod handle;
mod link;
mod listeners;
mod state;

pub use body::Body;
pub(crate) use body::Once;
pub use cell::{Link, Receipt, Step, Ticket, allocate};
pub use handle::{Canceller, TaskHandle};
pub(crate) use listeners::Event;
pub use state::TaskState;

use crate::task::Runnable;
use crate::{RunOutcome, Task};
use std::fmt;

/// A closure and the place for its result, in one allocation.
///
/// `submit` makes one for you. Make it yourself to name the task or give it a priority:
///
/// ```
/// use executor_core::FutureTask;
///
/// let (task, handle) = FutureTask::new(|| 6 * 7).split();
/// let task = task.with_name("answer").with_priority(5);
/// task.run(); // or `executor.execute_task(task)`
/// assert_eq!(handle.join().unwrap(), 42);
/// ```
#[must_use = "a task does nothing until it is run or given to an executor"]
#[doc(alias = "Callable")]
pub struct FutureTask<T>(Ticket, Receipt<T>);

impl<T: Send + 'static> FutureTask<T> {
    /// A pending task that will call `f`.
    #[inline]
    pub fn new(f: impl FnOnce() -> T + Send + 'static) -> Self {
        let (ticket, receipt) = allocate(Once::new(f), ());
        Self(ticket, receipt)
    }

    /// The side that runs and the side that waits.
    #[inline]
    pub fn split(self) -> (Task, TaskHandle<T>) {
        let (ticket, handle) = self.into_ticket();
        (Task::from_runnable(ticket), handle)
    }

    #[doc(hidden)]
    #[inline]
    pub fn into_ticket(self) -> (Ticket, TaskHandle<T>) {
        (self.0, TaskHandle::from_receipt(self.1))
    }
}

impl<T> fmt::Debug for FutureTask<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FutureTask").field(&self.1).finish()
    }
}

/// As a task, a ticket gets one step. A body that wants more is cancelled.
impl<S: 'static> Runnable for Ticket<S> {
    #[inline]
    fn run(self, name: Option<&str>) -> RunOutcome {
        match Ticket::run(self, name) {
            Step::Last(outcome) | Step::Again(_, outcome) => outcome,
        }
    }

    #[inline]
    fn link(&self) -> Option<&Link> {
        Some(Ticket::link(self).erased())
    }
}
