//! Telling a joiner that a task has reached a queue, from which it can now take it.
//!
//! The joiner listens and then looks in the queue. The executor pushes and then drops its notice.
//! Listening and the drop both write the task's state, so either the joiner's look comes after the
//! push, or the executor sees the listener.

use super::listeners::Event;
use super::raw::RawTask;
use super::task::Task;
use crate::context;
use std::ptr::NonNull;
use std::task::Waker;

impl<S> RawTask<S> {
    /// Has executors give [notice](Task::queue_notice) from now on when they queue this task.
    pub fn announce_queueing(&self) {
        self.header().state.announce_queueing();
    }

    pub(crate) fn announces_queueing(&self) -> bool {
        self.header().state.load().announces_queueing()
    }

    /// Has `waker` woken once, at the task's next notice or at its end. If it has ended, never.
    pub fn wake_when_queued(&self, waker: Waker) {
        self.listen(Event::Queued, waker);
    }
}

/// Is held while a task is put in a queue. Dropping it wakes those who wait for that.
#[derive(Debug)]
#[must_use]
pub struct QueueNotice(Option<RawTask>);

impl Drop for QueueNotice {
    #[inline]
    fn drop(&mut self) {
        if let Some(header) = self.0.as_ref().map(RawTask::header) {
            if header.state.read_by_writing().is_listened() {
                header.listeners.notify_queued();
            }
        }
    }
}

impl Task {
    /// The guard to hold while this task is queued. Unless the task has
    /// [asked for notices](RawTask::announce_queueing) it is empty, and costs one load.
    #[doc(hidden)]
    #[inline]
    pub fn queue_notice(&self) -> QueueNotice {
        let is_wanted = |raw: &&RawTask| {
            raw.announces_queueing() && context::get(|it| &it.unannounced) != Some(raw.0.cast())
        };
        QueueNotice(self.raw().filter(is_wanted).cloned())
    }
}

/// Has `submit` queue `task` with no notice from this thread, when nobody can be waiting yet.
///
/// The task is known by its address, so the caller keeps a reference to it until this returns.
#[inline]
pub fn without_queue_notice<R>(task: Task, submit: impl FnOnce(Task) -> R) -> R {
    let address = task.raw().map(|raw| NonNull::cast(raw.0));
    let _outer = context::replace(|it| &it.unannounced, address);
    submit(task)
}
