//! Where tasks wait: a deque for each worker, and one inbox for the pool.
//!
//! All that this crate takes from `crossbeam-deque` passes through here.

#[cfg_attr(any(executor_loom, executor_shuttle), path = "stand_in.rs")]
#[cfg_attr(not(any(executor_loom, executor_shuttle)), path = "crossbeam.rs")]
mod backend;
mod inbox;
mod line;
mod own;

pub(crate) use backend::{Deque, Injector, Stealer};
pub(crate) use inbox::{Closed, Inbox};
pub(crate) use line::Line;
pub(crate) use own::{OwnTasks, Slim, ThievesEnd};

use executor_core::Task;
use executor_core::runtime::RawTask;

/// The end of a queue at which any thread can take the oldest item.
pub(crate) trait Source<T> {
    /// `None` means that the queue was empty at some moment, never that a race was lost.
    fn take_oldest(&self) -> Option<T>;

    fn is_empty(&self) -> bool;

    fn len(&self) -> usize;
}

/// A queued task.
pub(crate) struct Entry {
    pub(crate) task: Task,
    pub(crate) kind: Kind,
}

/// How a task came to be queued, which decides what `shutdown_now` does with it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Submitted from outside, so it counts towards the bound. It is handed back.
    Outside,
    /// Submitted by one of the pool's own tasks. It is handed back.
    Inside,
    /// A `fork` or an `invoke`. It is cancelled: if it were handed back, its joiner would wait on.
    Awaited,
    /// A scope's fork or a virtual thread's later turn: a part of work that has begun. It stays.
    Part,
}

impl Entry {
    fn is_for(&self, wanted: &RawTask) -> bool {
        self.task.has_raw(wanted)
    }
}
