//! Fitting a batch into any bound: when the executor is full, help, or wait for room.

use super::group::CancelCause;
use super::join::Batch;
use super::room::{self, Retries};
use crate::error::WaitError;
use crate::service::executor::Executor;
use crate::service::rejected::{RejectReason, Rejected};
use crate::task::{RawTask, Task, frame};
use crate::time::Moment;
use crate::wait::blocking_call::Wait;
use crate::wait::worker;

/// Says whether the submitter has a result to deliver, which it should do before it waits for room.
/// One that has this is never subjected to the executor's policy, which might block it.
pub(crate) type HasResult<'a> = Option<&'a dyn Fn() -> bool>;

/// Why a task was not submitted.
pub(crate) enum NotSubmitted {
    Refused(Rejected),
    WaitEnded(WaitError, Task),
    /// The executor is full, and the submitter has a result or is about to have one.
    Postponed(Task),
}

impl Batch {
    /// Offers a task of the group, which `raw` refers to, until it is accepted or cancelled.
    pub(crate) fn submit(
        &self,
        executor: &dyn Executor,
        (mut task, raw): (Task, &RawTask),
        wait: &mut Wait<'_>,
        has_result: HasResult<'_>,
    ) -> Result<(), NotSubmitted> {
        // A policy can wait, or call the user's handler, so it is applied at most once.
        let mut applies_policy =
            !self.is_timed() && has_result.is_none() && !self.is_on_foreign_worker();
        let (mut retries, mut room_watch) = (Retries::default(), None);
        while !raw.is_cancelled() {
            let answer = match std::mem::take(&mut applies_policy) {
                true => executor.execute_task(task),
                false => executor.try_execute_task(task),
            };
            // Only now, or the room that woke us would be offered to the next in line as well.
            drop(room_watch.take());
            let Some(full) = self.if_full(answer, raw)? else {
                break;
            };
            if has_result.is_some_and(|has_result| has_result()) {
                return Err(NotSubmitted::Postponed(full.into_task()));
            }
            if !self.may_wait_for_own_tasks(raw) {
                return self.run_in_place(full, raw);
            }
            match self.help() {
                Ok(true) => {
                    task = full.into_task();
                    continue;
                }
                Ok(false) => {}
                Err(_) => return Err(would_deadlock(full)),
            }

            let _changes = self.group.subscribe(wait.waker());
            room_watch = executor.watch_room(&wait.waker());
            let has_outstanding = self.group.watch_exits();
            let limit = match has_outstanding {
                false if has_result.is_some() => {
                    return Err(NotSubmitted::Postponed(full.into_task()));
                }
                false if !self.is_timed() => retries.end_of_grace(|| {
                    self.group.has_accepted_a_task()
                        || room::may_be_held_by_last_batch(
                            self.identify_executor(raw),
                            room_watch.is_some(),
                        )
                }),
                _ => Some(Moment::NEVER),
            };
            let Some(mut wake_at) = limit else {
                return Err(NotSubmitted::Refused(full));
            };
            if room_watch.is_none() {
                wake_at = wake_at.min(retries.next_try(has_outstanding));
            }

            // We are registered, so whatever these looks miss will wake us.
            let answer = executor.try_execute_task(full.into_task());
            let Some(full) = self.if_full(answer, raw)? else {
                break;
            };
            task = full.into_task();
            let has_news = raw.is_cancelled() || has_result.is_some_and(|has_result| has_result());
            let parked = if has_news {
                Ok(())
            } else {
                wait.park_until(wake_at)
            };
            if let Err(error) = parked.and_then(|()| wait.check()) {
                return Err(NotSubmitted::WaitEnded(error, task));
            }
        }
        Ok(())
    }

    /// Like [`submit`](Self::submit), for a caller whose interrupt cancels the task anyway. At the
    /// deadline it cancels the batch. The task comes back if it is postponed.
    pub(crate) fn submit_until_deadline(
        &self,
        executor: &dyn Executor,
        task: (Task, &RawTask),
        has_result: HasResult<'_>,
    ) -> Result<Option<Task>, Rejected> {
        self.enforce_deadline();
        match self.submit(executor, task, &mut self.until_deadline(), has_result) {
            Ok(()) => Ok(None),
            Err(NotSubmitted::Postponed(task)) => Ok(Some(task)),
            Err(NotSubmitted::Refused(refused)) => Err(refused),
            Err(NotSubmitted::WaitEnded(_, _cancelled)) => {
                self.group.cancel(CancelCause::TimedOut);
                Ok(None)
            }
        }
    }

    /// Notes an acceptance, and returns a refusal as `Some` if it is for lack of room.
    fn if_full(
        &self,
        answer: Result<(), Rejected>,
        raw: &RawTask,
    ) -> Result<Option<Rejected>, NotSubmitted> {
        match answer {
            Ok(()) => {
                self.identify_executor(raw);
                self.group.mark_accepted(raw);
                Ok(None)
            }
            Err(full) if full.reason() == RejectReason::Saturated => Ok(Some(full)),
            Err(refused) => Err(NotSubmitted::Refused(refused)),
        }
    }

    /// Whether the caller is a scoped task, not the owner, on an executor that is none of ours. A
    /// policy there could make a worker wait for room in its own executor.
    fn is_on_foreign_worker(&self) -> bool {
        !self.is_called_by_owner() && is_scoped_task_of(0)
    }

    /// The batch's tasks could all be waiting for a caller that is one of them, or is another task
    /// of the executor that refused `task`.
    fn may_wait_for_own_tasks(&self, task: &RawTask) -> bool {
        let executor = task.executor_id();
        let may_be_awaited = |caller: Option<&RawTask>| {
            worker::works_for(executor)
                || is_scoped_task_of(executor)
                || caller.is_some_and(|caller| self.group.contains(caller))
        };
        self.is_called_by_owner() || frame::inspect(may_be_awaited) != Some(true)
    }

    /// Runs a refused task on this thread. `Task::run` moves to a new stack if such calls nest deep.
    fn run_in_place(&self, full: Rejected, raw: &RawTask) -> Result<(), NotSubmitted> {
        if full.is_order_strict() {
            return Err(would_deadlock(full));
        }
        self.group.mark_accepted(raw);
        let task = full.into_task();
        match worker::works_for(raw.executor_id()) {
            true => _ = worker::with_current(|worker| worker.run_nested(task)),
            false => _ = task.run(),
        }
        Ok(())
    }
}

/// Whether the running task is scoped and was given to that executor. Other people's have the id 0.
fn is_scoped_task_of(executor: u32) -> bool {
    let is_so = |raw: &RawTask| raw.is_scoped() && raw.executor_id() == executor;
    frame::inspect(|raw| raw.is_some_and(is_so)) == Some(true)
}

fn would_deadlock(full: Rejected) -> NotSubmitted {
    NotSubmitted::Refused(Rejected::new(full.into_task(), RejectReason::WouldDeadlock))
}
