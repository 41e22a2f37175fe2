//! Waiting for a task.

use crate::error::{TaskError, WaitError};
use crate::sync::SpinWait;
use crate::task::{Event, JoinRef, RawTask};
use crate::wait::blocking_call::Wait;
use crate::wait::worker::{self, Help};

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
            wait_unhelped(self.raw().erased());
        }
        Ok(())
    }
}

#[inline(never)]
fn wait_unhelped(task: &RawTask) {
    worker::with_current(|worker| worker.wait_for(task));
    // This wait cannot fail.
    _ = task.wait(&mut Wait::uninterruptible());
}
