//! A batch, and how its owner waits for it: with a deadline, or by running its queued tasks.

use super::group::{CancelCause, TaskGroup};
use super::room;
use crate::error::WaitError;
use crate::sync::Arc;
use crate::sync::Ordering::Relaxed;
use crate::task::{Event, RawTask, frame};
use crate::time::{Moment, SYSTEM_CLOCK};
use crate::wait::blocking_call::Wait;
use crate::wait::unblocker::forward_interrupt;
use crate::wait::worker;
use std::ptr;
// Not the facade's: they order nothing.
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

/// The tasks of one `invoke_` call, scope or map. Dropping it cancels the unfinished ones.
pub(crate) struct Batch {
    pub(crate) group: Arc<TaskGroup>,
    /// The owner of a batch with a deadline never runs a task, nor lets a policy block it: either
    /// could take any time.
    deadline: Option<Moment>,
    owner: Caller,
    /// The owner has tried to run the tasks below this number.
    helped: AtomicU64,
    /// Tells the executor from others that this thread has used: its id, or else its address.
    executor_key: AtomicUsize,
}

/// Tells one running task from another, by the address of its `RawTask`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Caller(Option<Option<usize>>);

impl Caller {
    pub(crate) fn current() -> Self {
        Self(frame::inspect(|raw| {
            raw.map(|raw| ptr::from_ref(raw).addr())
        }))
    }
}

impl Batch {
    /// Creates an empty batch. The running task, or else the calling thread, is its owner.
    pub(crate) fn new<E: ?Sized>(executor: &E, timeout: Option<Duration>) -> Self {
        Self {
            group: Arc::default(),
            deadline: timeout.map(|timeout| SYSTEM_CLOCK.deadline(timeout)),
            owner: Caller::current(),
            helped: AtomicU64::new(0),
            executor_key: ptr::from_ref(executor).addr().into(),
        }
    }

    /// Like [`new`](Self::new), but a timeout that never ends is the same as none.
    pub(crate) fn for_scope<E: ?Sized>(executor: &E, timeout: Duration) -> Self {
        let mut batch = Self::new(executor, Some(timeout));
        batch.deadline.take_if(|at| *at == Moment::NEVER);
        batch
    }

    /// The executor's key, as far as `task`, which has just been offered to it, tells.
    pub(super) fn identify_executor(&self, task: &RawTask) -> usize {
        let (id, known) = (task.executor_id() as usize, self.executor_key.load(Relaxed));
        if id == 0 || id == known {
            return known;
        }
        self.executor_key.store(id, Relaxed);
        id
    }

    pub(crate) fn is_called_by_owner(&self) -> bool {
        Caller::current() == self.owner
    }

    pub(crate) fn is_timed(&self) -> bool {
        self.deadline.is_some()
    }

    pub(crate) fn time_left(&self) -> Duration {
        let deadline = self.deadline.filter(|at| *at != Moment::NEVER);
        deadline.map_or(Duration::MAX, |at| at.since(SYSTEM_CLOCK.moment()))
    }

    /// Cancels the batch if its deadline has passed. There is no timer thread to do that.
    pub(crate) fn enforce_deadline(&self) {
        if self.time_left().is_zero() {
            self.group.cancel(CancelCause::TimedOut);
        }
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.enforce_deadline();
        self.group.cancel_cause().is_some()
    }

    /// Runs `body`, and cancels the batch if the running task is interrupted meanwhile.
    pub(crate) fn cancel_on_interrupt<R>(&self, body: impl FnOnce() -> R) -> R {
        forward_interrupt(&|| self.group.cancel(CancelCause::Interrupted), body)
    }

    /// A wait that only the deadline ends.
    pub(crate) fn until_deadline(&self) -> Wait<'static> {
        let deadline = self.deadline.unwrap_or(Moment::NEVER);
        Wait::idle(&SYSTEM_CLOCK, deadline, &|| false)
    }

    /// Makes a wait that cannot fail: at the deadline the batch is cancelled, and it is made again.
    pub(crate) fn wait_or_cancel<R>(
        &self,
        mut wait_for: impl FnMut(&mut Wait<'_>) -> Result<R, WaitError>,
    ) -> R {
        wait_for(&mut self.until_deadline()).unwrap_or_else(|_| {
            self.group.cancel(CancelCause::TimedOut);
            wait_for(&mut Wait::uninterruptible()).expect("this wait cannot fail")
        })
    }

    /// Whether the caller might be able to run the batch's tasks itself.
    pub(crate) fn may_help(&self) -> bool {
        !self.is_timed() && worker::with_current(|_| ()).is_some()
    }

    /// Has the owner [run a queued task](TaskGroup::help_from), from where it left off. Others do
    /// not move that mark, since what they cannot reach the owner perhaps can.
    pub(crate) fn help(&self) -> Result<bool, RawTask> {
        if !self.may_help() || !self.is_called_by_owner() {
            return Ok(false);
        }
        let mut next = self.helped.load(Relaxed);
        let helped = self.group.help_from(&mut next);
        self.helped.store(next, Relaxed);
        helped
    }

    /// Has the owner wait until every task has exited, those that tasks add meanwhile included.
    ///
    /// `stuck` is given each task that could run only after the caller, and must cancel it.
    pub(crate) fn await_all(
        &self,
        wait: &mut Wait<'_>,
        mut stuck: impl FnMut(RawTask),
    ) -> Result<(), WaitError> {
        if !self.may_help() {
            return self.group.await_exits(wait);
        }
        let (waker, mut next) = (wait.waker(), 0);
        // A task that is added later may have no worker but this one.
        let _new_tasks = self.group.subscribe(waker.clone());
        loop {
            // Help with all before waiting for any: the first may be waiting for a later one.
            while self.group.help_from(&mut next).map_err(&mut stuck) != Ok(false) {}
            let Some(newest) = self.group.newest_unexited() else {
                return Ok(());
            };
            if newest.listen(Event::Exited, waker.clone()) {
                wait.set_awaited_task(newest.as_ptr());
                let parked = wait.park();
                newest.stop_listening(Event::Exited, &waker);
                parked?;
            }
        }
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        self.group.cancel(CancelCause::Unneeded);
        if self.group.has_accepted_a_task() {
            room::note_batch(
                *self.executor_key.get_mut(),
                self.group.has_cancelled_a_task(),
            );
        }
    }
}
