//! Waiting for a task.

use super::held::HeldTask;
use crate::error::{TaskError, WaitError};
use crate::sync::SpinWait;
use crate::task::{Event, JoinRef, RawTask};
use crate::wait::blocking_call::Wait;
use crate::wait::worker::{self, CurrentWorker, Help};

impl<S> RawTask<S> {
    /// Sleeps until the task is done.
    pub fn wait(&self, wait: &mut Wait<'_>) -> Result<(), WaitError> {
        self.wait_for(Event::Done, wait)
    }

    pub(crate) fn wait_for(&self, event: Event, wait: &mut Wait<'_>) -> Result<(), WaitError> {
        if self.has_seen(event) {
            return Ok(());
        }
        wait.check()?;
        let mut spin_wait = SpinWait::new();
        while spin_wait.spin() {
            if self.has_seen(event) {
                return Ok(());
            }
        }
        wait.set_awaited_task(self.as_ptr());
        let waker = wait.waker();
        self.listen(event, waker.clone());
        (wait.until(|| self.has_seen(event))).inspect_err(|_| self.stop_listening(event, &waker))
    }
}

impl<T, S> JoinRef<T, S> {
    /// Waits for the result. A worker first asks its executor to run the task here.
    #[inline]
    pub fn join(&mut self) -> Result<T, TaskError> {
        self.help_or_wait()?;
        self.take_result()
    }

    /// Waits as [`join`](Self::join) does, and leaves the result in place.
    #[inline]
    pub fn help_or_wait(&mut self) -> Result<(), TaskError> {
        if self.raw().is_done() {
            return Ok(());
        }
        if worker::with_current(|it| it.help_join(self.joiner())) == Some(Help::WouldDeadlock) {
            return Err(TaskError::WouldDeadlock);
        }
        if !self.raw().is_done() {
            wait_unhelped(self.raw().erased())?;
        }
        Ok(())
    }
}

#[inline(never)]
fn wait_unhelped(task: &RawTask) -> Result<(), TaskError> {
    let helped = worker::with_current(|worker| {
        worker.wait_for(task);
        help_when_possible(worker, task)
    });
    helped.transpose()?;
    // This wait cannot fail.
    _ = task.wait(&mut Wait::uninterruptible());
    Ok(())
}

/// Stays with a task that this worker may be able to run later: a timer that is not due, or a task
/// that has yet to be queued. Those announce their queueing, and we listen before each look.
fn help_when_possible(worker: &dyn CurrentWorker, task: &RawTask) -> Result<(), TaskError> {
    while task.announces_queueing() {
        let mut untimed = Wait::uninterruptible();
        untimed.set_awaited_task(task.as_ptr());
        let Some(_queued) = task.subscribe_to(Event::Queued, &untimed.waker()) else {
            break;
        };
        let next = HeldTask::timer_or(task.clone());
        let mut alarm = worker.alarm_for(&next);
        if alarm.is_none() {
            match worker.help(&next) {
                Help::Ran => continue,
                Help::WouldDeadlock => return Err(TaskError::WouldDeadlock),
                // The wall clock may have been set back.
                Help::Unable => alarm = worker.alarm_for(&next),
            }
        }
        _ = match &alarm {
            Some((clock, due)) => Wait::idle(clock, *due, &|| false).park(),
            None => untimed.park(),
        };
    }
    Ok(())
}
