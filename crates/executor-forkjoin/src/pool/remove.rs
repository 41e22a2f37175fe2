//! Taking one task out of the middle of its queue: to run it for a joiner, or after a cancel.

use super::state::Pool;
use crate::queue::{Entry, Kind};
use executor_core::runtime::{CancelListener, RawTask, contain};
use executor_core::sync::Arc;
use executor_core::sync::Ordering::SeqCst;

/// The values of [`RawTask::position`], which says in which queue a task is.
pub(crate) mod position {
    /// In the submission queue, for the first time.
    pub(crate) const SUBMITTED: u32 = 0;
    /// A virtual thread that is running or suspended.
    pub(crate) const NOT_QUEUED: u32 = 1;
    /// A virtual thread that is back in the submission queue.
    pub(crate) const RESUMED: u32 = 2;
    /// In the deque of worker 0. The other workers follow.
    pub(crate) const LOCAL: u32 = 3;
}

impl Pool {
    /// Takes `task` out of its queue, if it is still there.
    #[cold]
    pub(crate) fn remove(self: &Arc<Self>, task: &RawTask) -> Option<Entry> {
        self.remove_then(task, |_| ())
    }

    /// `if_submitted` is called under the submission queue's lock, if the task was there.
    fn remove_then(
        self: &Arc<Self>,
        task: &RawTask,
        if_submitted: impl FnOnce(&Entry),
    ) -> Option<Entry> {
        let found = match task.position() {
            position::NOT_QUEUED => return None,
            position::SUBMITTED | position::RESUMED => {
                self.submissions.tasks.remove_then(task, if_submitted)
            }
            local => {
                let number = (local - position::LOCAL) as usize;
                self.workers.all().get(number)?.tasks.remove(task)
            }
        };
        self.signal_if_work(|| self.has_work());
        found
    }

    /// Takes `task` out of its queue and drops it, which cancels it. One that has started runs on.
    pub(crate) fn discard(self: &Arc<Self>, task: &RawTask) {
        // A submitter that finds an expired task gone must find its room free.
        let free_room = |entry: &Entry| {
            if entry.kind == Kind::External {
                self.submissions.count_departure();
            }
        };
        let Some(entry) = self.remove_then(task, free_room) else {
            return;
        };
        if entry.kind == Kind::External {
            self.submissions.notify_room();
        }
        (self.lifecycle.context()).enter(|| contain(|| drop(entry)));
        self.counts.removed.fetch_add(1, SeqCst);
        self.check_drained();
    }

    /// Has tasks that expire or are shed taken out of their queue, as cancelled ones are.
    pub(crate) fn remove_late_tasks(self: &Arc<Self>) {
        let this = Arc::downgrade(self);
        let remove = move |task: &RawTask| this.upgrade().iter().for_each(|it| it.cancelled(task));
        self.lifecycle.queue_watch().set_remover(remove);
    }
}

/// A cancelled task gives back its memory and its room at once.
impl CancelListener for Pool {
    fn cancelled(&self, task: &RawTask) {
        // A virtual thread that has begun must be run once more, to leave the registry.
        let has_begun = matches!(task.position(), position::NOT_QUEUED | position::RESUMED);
        if let Some(pool) = self.this.upgrade().filter(|_| !has_begun) {
            pool.discard(task);
        }
    }
}
