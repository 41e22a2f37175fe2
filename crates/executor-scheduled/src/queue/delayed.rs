//! The scheduler's queue as the pool sees it, and its bound.

use super::tasks::Tasks;
use crate::timer_slack;
use executor_core::runtime::{Moment, RawTask, Wait};
use executor_core::{RejectReason, Task};
use executor_pool::queue::leader::take_when_due;
use executor_pool::queue::locked::{Locked, State, Store};
use executor_pool::queue::{BlockingQueue, OfferError, TakeError};
use std::sync::OnceLock;

/// Says how many workers have no task, given how many tasks they have taken from the queue.
type FreeWorkers = Box<dyn Fn(u64) -> usize + Send + Sync>;

/// A queue that gives a task out only when it is due.
///
/// One idle worker, the leader, sleeps until the first deadline, and the others until they are
/// signalled: see [`take_when_due`].
pub(crate) struct DelayedWorkQueue {
    pub(crate) tasks: Locked<Tasks>,
    /// It is set once the pool has been built on this queue.
    pub(crate) free_workers: OnceLock<FreeWorkers>,
}

impl DelayedWorkQueue {
    /// Whether a new task may come in. `is_due` is asked only if the queue is at its bound.
    #[inline]
    pub(crate) fn check_room(
        &self,
        state: &mut State<Tasks>,
        is_due: impl FnOnce() -> bool,
    ) -> Result<(), RejectReason> {
        if state.is_closed() {
            return Err(RejectReason::Shutdown);
        }
        let has_room = state.store.count() < state.capacity() || self.has_worker(state, is_due());
        has_room.then_some(()).ok_or(RejectReason::Saturated)
    }

    /// Whether free workers make room in a full queue. The due tasks that they will take do not
    /// count against the bound, and a due task is welcome while they outnumber all that is queued.
    #[cold]
    fn has_worker(&self, state: &mut State<Tasks>, is_due: bool) -> bool {
        let (queued, taken) = (state.store.count(), state.store.taken);
        let free = self.free_workers.get().map_or(0, |free| free(taken));
        let excess = queued - state.capacity();
        is_due && queued < free || excess < free && state.store.count_due(excess + 1) > excess
    }
}

impl BlockingQueue<Task> for DelayedWorkQueue {
    fn offer(&self, task: Task) -> Result<(), OfferError<Task>> {
        // Either a cancel sees this and takes the lock, or the look under the lock sees the cancel.
        task.raw().into_iter().for_each(RawTask::report_cancel);
        let _dropped_outside_the_lock = self.tasks.edit(|state| {
            match self.check_room(state, || true) {
                Ok(()) => {}
                Err(RejectReason::Saturated) => return Err(OfferError::Full(task)),
                Err(_) => return Err(OfferError::Closed(task)),
            }
            if state.store.options.remove_on_cancel && task.is_cancelled() {
                state.readmit(|_| ());
                return Ok(Some(task));
            }
            state.readmit(|tasks| tasks.push(task));
            Ok(None)
        })?;
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.tasks.edit(|state| self.check_room(state, || true)) == Err(RejectReason::Saturated)
    }

    fn take_within(&self, wait: &mut Wait<'_>) -> Result<Task, TakeError> {
        timer_slack::tighten();
        // This worker may be the room that a submitter waits for.
        self.signals().room_made();
        take_when_due(&self.tasks, wait)
    }

    fn alarm_for(&self, task: &RawTask) -> Option<Moment> {
        self.tasks.edit(|state| {
            let timers = &mut state.store.timers;
            (timers.alarm_for(task)).filter(|alarm| *alarm > timers.clock.moment())
        })
    }

    fn owed(&self) -> u64 {
        (self.tasks).edit(|state| state.store.taken + state.store.count_due(1) as u64)
    }

    executor_pool::forward_queue! { @methods tasks;
        poll() -> Option<Task>;
        remove_if(matches: &mut dyn FnMut(&Task) -> bool) -> Vec<Task>;
        remove_by_lookup(lookup: executor_pool::queue::Lookup<'_, Task>) -> Option<Task>;
        contains_by_lookup(lookup: executor_pool::queue::Lookup<'_, Task>) -> bool;
        rough_counts() -> executor_pool::queue::Counts;
        len() -> usize;
        accepted() -> u64;
        capacity() -> usize;
        set_capacity(capacity: usize) -> Result<(), executor_core::ConfigError>;
        close() -> ();
        is_closed() -> bool;
        signals() -> &executor_pool::queue::Signals;
    }
}
