//! Accepting or refusing a task: rule 1 of [`scheduler`](super::scheduler).

use super::queues::Key;
use super::scheduler::Scheduler;
use super::state::State;
use crate::service::rejected::{RejectReason, Rejected};
use crate::service::room::RoomWatch;
use crate::sync::Arc;
use crate::task::Task;
use std::task::Waker;

/// How many shares may be ready while the executor underneath is full. Keys are not bounded, so
/// beyond this a share that has nothing waiting gets that executor's answer.
const MAX_READY_WHEN_FULL: usize = 1024;

impl<K: Key> Scheduler<K> {
    /// If the queue is full, `if_full` is given the task and the queue's length, with no lock held.
    pub(super) fn offer(
        self: &Arc<Self>,
        key: &Arc<K>,
        mut task: Task,
        applies_policy: bool,
        if_full: impl FnOnce(Task, usize) -> Result<(), Rejected>,
    ) -> Result<(), Rejected> {
        task.enter_queue();
        let _notice = task.queue_notice();
        if let Some(raw) = task.raw() {
            raw.set_executor_id(self.id);
            raw.report_cancel();
        }
        let mut state = self.lock();
        if state.is_shut_down {
            drop(state);
            task.leave_queue();
            return Err(Rejected::new(task, RejectReason::Shutdown));
        }
        if task.is_cancelled() {
            state
                .queues
                .update(key, |queue| queue.counts.submitted += 1);
            return Ok(());
        }
        let id = match state.queues.push(key, task) {
            Ok(None) => return Ok(()),
            Ok(Some(id)) => id,
            Err(task) => {
                state.overflows += 1;
                let waiting = state
                    .queues
                    .get(key)
                    .map_or(0, |queue| queue.stats().queued);
                drop(state);
                return if_full(task, waiting);
            }
        };
        // A runner whose task has been cancelled can take this one.
        if state.has_enough_runners() {
            state.queues.confirm(key, id);
            return Ok(());
        }
        let applies_policy = applies_policy && !self.can_do_without_runner(&state);
        let overflows = state.overflows;
        let (offer, runner) = self.new_runner(state);
        let answer = match applies_policy {
            true => self.executor.execute_task(runner),
            false => self.executor.try_execute_task(runner),
        };
        let mut state = self.lock();
        let is_harmless = |refused: &Rejected| {
            refused.reason() == RejectReason::Saturated && self.can_do_without_runner(&state)
        };
        let mut result = Ok(());
        if let Some(refused) = answer.as_ref().err().filter(|it| !is_harmless(it)) {
            // The runner is dropped only after this, or rule 3 would cancel the task.
            let withdrawn = state.queues.withdraw(key, id);
            // Waking after every refusal would make a submitter that waits for room wake itself.
            let may_have_displaced = state.overflows != overflows;
            drop(state);
            if may_have_displaced {
                self.room.wake_all();
            }
            if let Some(task) = withdrawn {
                result = Err(self.refusal(task, |task| refused.passed_on(task)));
            }
        } else {
            state.queues.confirm(key, id);
            drop(state);
        }
        let was_refused = answer.is_err();
        drop((answer, offer));
        if was_refused {
            self.offer_when_room();
        }
        result
    }

    /// A refusal can come from a full queue here, or from the executor underneath.
    pub(super) fn watch_room(&self, key: &K, waker: &Waker) -> Option<RoomWatch> {
        let here = self.room.subscribe(waker.clone());
        // Room underneath is then of no use, and waiters would pass it to each other for ever.
        if self.lock().queues.get(key).is_some_and(|it| it.is_full()) {
            return Some(RoomWatch::new(here));
        }
        Some(RoomWatch::new((self.executor.watch_room(waker)?, here)))
    }

    /// Whether a share's task is accepted even if the executor underneath is full, so that another
    /// share that has filled it does not displace this one. The submitter's own offer is not counted.
    fn can_do_without_runner(&self, state: &State<K>) -> bool {
        !self.is_serial()
            && state.active + state.accepted() > 0
            && state.queues.ready() <= MAX_READY_WHEN_FULL
    }

    pub(super) fn refusal(
        &self,
        mut task: Task,
        refuse: impl FnOnce(Task) -> Rejected,
    ) -> Rejected {
        task.leave_queue();
        refuse(task).with_strict_order(self.is_serial())
    }
}
