//! What a task of a share sees of its worker.
//!
//! It is the worker underneath, except that a join can also find a task in the shares' queues.

use crate::notify::latch::Latch;
use crate::notify::subscribers::Subscription;
use crate::task::{RawTask, Task};
use crate::time::{Clock, Moment};
use crate::wait::worker;
use crate::wait::worker::{CurrentWorker, Help};
use std::cell::OnceCell;
use std::rc::Rc;
use std::task::Waker;

/// The share whose task is running.
pub(super) trait CurrentShare: 'static {
    /// The executor id of the shares' tasks.
    fn id(&self) -> u32;

    /// Runs `task`, which has that id, if it is waiting and may start.
    fn help(&self, task: &RawTask) -> Help;

    /// Whether tasks are waiting that a free worker would not start.
    fn holds_tasks_back(&self) -> bool;
}

struct ShareWorker<S> {
    share: S,
    worker: Option<Rc<dyn CurrentWorker>>,
    /// The stop latch where no worker is underneath.
    never_set: OnceCell<Latch>,
}

/// Calls `run` with this thread as a worker of `share`.
pub(super) fn run_in_share<R>(share: impl CurrentShare, run: impl FnOnce() -> R) -> R {
    let share_worker = Rc::new(ShareWorker {
        share,
        worker: worker::current(),
        never_set: OnceCell::new(),
    });
    worker::enter(share_worker, run)
}

impl<S: CurrentShare> CurrentWorker for ShareWorker<S> {
    fn executor(&self) -> u32 {
        (self.worker.as_deref()).map_or(self.share.id(), CurrentWorker::executor)
    }

    fn stop(&self) -> &Latch {
        match &self.worker {
            Some(worker) => worker.stop(),
            None => self.never_set.get_or_init(Latch::new),
        }
    }

    fn help(&self, task: &RawTask) -> Help {
        let is_ours = task.executor_id() == self.share.id();
        match (is_ours.then(|| self.share.help(task)), &self.worker) {
            (None | Some(Help::Unable), Some(worker)) => worker.help(task),
            (help, _) => help.unwrap_or(Help::Unable),
        }
    }

    fn wait_for(&self, task: &RawTask) {
        if let Some(worker) = &self.worker {
            worker.wait_for(task);
        }
    }

    fn alarm_for(&self, task: &RawTask) -> Option<(Clock, Moment)> {
        self.worker.as_ref()?.alarm_for(task)
    }

    fn watch_free_workers(&self, waker: Waker) -> Option<Subscription> {
        let subscription = self.worker.as_ref()?.watch_free_workers(waker);
        subscription.filter(|_| !self.share.holds_tasks_back())
    }

    fn run_nested(&self, task: Task) {
        match &self.worker {
            Some(worker) => worker.run_nested(task),
            None => _ = task.run(),
        }
    }
}
