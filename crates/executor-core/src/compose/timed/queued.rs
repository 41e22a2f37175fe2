//! A task that waits in front of an executor, and leaves at once if it is cancelled or expires.

use crate::notify::subscribers::waker_calling;
use crate::task::{Task, TaskSubscription};
use std::collections::BTreeMap;
// Not the facade's: it orders nothing.
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Oldest first.
pub(super) type Queue = BTreeMap<u64, Queued>;

pub(super) struct Queued {
    pub(super) on_end: Option<TaskSubscription>,
    pub(super) task: Task,
}

impl Queued {
    /// Gives the task its key in a [`Queue`], and has `remove` called with that if the task ends.
    ///
    /// That may happen before it is inserted, so look whether it is cancelled under the queue's lock.
    pub(super) fn new(task: Task, remove: impl FnOnce(u64) + Send + 'static) -> (u64, Self) {
        static NEXT_KEY: AtomicU64 = AtomicU64::new(0);
        let key = NEXT_KEY.fetch_add(1, Relaxed);
        let on_end = (task.raw()).and_then(|raw| raw.subscribe(waker_calling(move || remove(key))));
        (key, Self { on_end, task })
    }

    pub(super) fn into_task(self) -> Task {
        self.task
    }
}
