//! The queue that turns a thread pool into a scheduler.

use crate::agenda::Agenda;
use crate::slack;
use executor_core::Task;
use executor_core::runtime::Wait;
use executor_core::sync::Arc;
use executor_pool::queue::leader::take_when_due;
use executor_pool::queue::locked::Locked;
use executor_pool::queue::{BlockingQueue, OfferError, TakeError};

/// The pool's view of the [`Agenda`]: a queue that gives a task out only when it is due.
///
/// One idle worker, the leader, sleeps until the first deadline, and the others until they are
/// summoned: see [`take_when_due`].
pub(crate) struct DelayedWorkQueue(pub(crate) Arc<Locked<Agenda>>);

impl BlockingQueue<Task> for DelayedWorkQueue {
    fn offer(&self, task: Task) -> Result<(), OfferError<Task>> {
        self.0.offer(task)
    }

    fn take_within(&self, wait: &mut Wait<'_>) -> Result<Task, TakeError> {
        slack::tighten();
        take_when_due(&self.0, wait)
    }

    fn owed(&self) -> u64 {
        self.0.edit(|state| state.store.owed())
    }

    executor_pool::forward_queue!(@storage Task, 0);
}
