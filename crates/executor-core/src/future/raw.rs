//! Watching a task, and waiting for it.

use super::state::IfRunning;
use super::{Event, JoinRef, RawTask, TaskState};
use crate::runtime::{Help, Wait, worker};
use crate::sync::Backoff;
use crate::sync::Ordering::Relaxed;
use crate::{FutureTask, TaskError, WaitError};
use std::fmt;
use std::task::{Context, Poll, Waker};

impl RawTask {
    /// A link that is for ever running, and serves only as an interrupt flag.
    pub(crate) fn stand_in() -> Self {
        let (task, _handle) = FutureTask::new(|| ()).split();
        let raw = task.raw().expect("the task has a handle").clone();
        raw.header().state.claim();
        raw
    }
}

impl<S> RawTask<S> {
    /// How far the task has got.
    #[inline]
    pub fn state(&self) -> TaskState {
        self.header().state.load().task_state()
    }

    /// Whether the task has an outcome.
    #[inline]
    pub fn is_done(&self) -> bool {
        self.has_seen(Event::Done)
    }

    /// Whether the task was cancelled.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.header().state.load().is_cancelled()
    }

    /// Cancels the task, unless it is done. A running body runs on.
    pub fn cancel(&self) -> bool {
        self.cancel_with(IfRunning::LetItRun)
    }

    /// Cancels the task, unless it is done, and interrupts a running body.
    pub fn cancel_and_interrupt(&self) -> bool {
        self.cancel_with(IfRunning::Interrupt)
    }

    /// Whether the task may borrow.
    pub(crate) fn is_scoped(&self) -> bool {
        self.header().is_scoped()
    }

    /// Does what dropping the task unrun would do.
    pub(crate) fn abandon(&self) {
        self.cancel_with(IfRunning::Abstain);
    }

    /// Interrupts a running body without cancelling it, so the handle still gets what it returns.
    /// Of a periodic task, only this run is interrupted. Returns whether this call did it.
    pub fn interrupt(&self) -> bool {
        let before = self.header().state.interrupt();
        if before.is_some_and(|before| before.is_listened()) {
            self.header().notify();
        }
        before.is_some()
    }

    /// Notes which executor is about to queue the task, so that a joiner searches no other's queue.
    #[inline]
    pub fn set_home(&self, executor: u32) {
        self.header().home.store(executor, Relaxed);
    }

    /// The executor given to [`Self::set_home`], or 0.
    #[inline]
    pub fn home(&self) -> u32 {
        self.header().home.load(Relaxed)
    }

    #[inline]
    pub(crate) fn has_seen(&self, event: Event) -> bool {
        event.has_happened(self.header().state.load())
    }

    /// Has `waker` woken at `event`. Returns `false` if that has already happened.
    pub(crate) fn listen(&self, event: Event, waker: Waker) -> bool {
        let header = self.header();
        header.listeners.add(&header.state, event, waker)
    }

    pub(crate) fn stop_listening(&self, event: Event, waker: &Waker) {
        let is_ours = |listened, other: &Waker| listened == event && other.data() == waker.data();
        self.header().listeners.remove(is_ours);
    }

    /// Has `waker` woken when the task is done, which may be now.
    pub fn wake_when_done(&self, waker: Waker) {
        if !self.listen(Event::Done, waker.clone()) {
            waker.wake();
        }
    }

    /// Sleeps until the task is done.
    pub fn wait(&self, wait: &mut Wait<'_>) -> Result<(), WaitError> {
        self.wait_for(Event::Done, wait)
    }

    pub(crate) fn wait_for(&self, event: Event, wait: &mut Wait<'_>) -> Result<(), WaitError> {
        if self.has_seen(event) {
            return Ok(());
        }
        wait.check()?;
        let mut backoff = Backoff::new();
        while backoff.snooze() {
            if self.has_seen(event) {
                return Ok(());
            }
        }
        let waker = wait.waker();
        self.listen(event, waker.clone());
        (wait.until(|| self.has_seen(event))).inspect_err(|_| self.stop_listening(event, &waker))
    }
}

impl<T, S> JoinRef<T, S> {
    /// Waits for the result. A worker first asks its executor to help the task along.
    #[inline]
    pub(crate) fn join(&mut self) -> Result<T, TaskError> {
        if !self.raw().is_done() {
            self.help_or_wait()?;
        }
        self.take_result()
    }

    #[inline]
    pub(crate) fn help_or_wait(&self) -> Result<(), TaskError> {
        if worker::help(self.raw().erased()) == Help::WouldDeadlock {
            return Err(TaskError::WouldDeadlock);
        }
        if !self.raw().is_done() {
            self.wait_unhelped();
        }
        Ok(())
    }

    #[inline(never)]
    fn wait_unhelped(&self) {
        worker::with_host(|host| host.wait_for(self.raw().erased()));
        // This wait cannot fail.
        _ = self.raw().wait(&mut Wait::uninterruptible());
    }

    pub(crate) fn poll(&mut self, context: &Context<'_>) -> Poll<Result<T, TaskError>> {
        let raw = self.raw();
        if !raw.is_done() {
            if raw.header().state.load().is_listened() {
                (raw.header().listeners).remove(|event, _| event == Event::Ready);
            }
            if raw.listen(Event::Ready, context.waker().clone()) {
                return Poll::Pending;
            }
        }
        Poll::Ready(self.take_result())
    }

    /// The result of a task that is done.
    #[inline]
    pub(crate) fn take_result(&mut self) -> Result<T, TaskError> {
        self.take_unclaimed().map_err(|error| match error {
            TaskError::Panicked(panic) => TaskError::Panicked(panic.claim()),
            other => other,
        })
    }

    /// The same, but a panic in it still reports itself when it is dropped.
    #[inline]
    pub(super) fn take_unclaimed(&mut self) -> Result<T, TaskError> {
        self.take()
            .expect("the handle has already given its result")
    }
}

impl<S> fmt::Debug for RawTask<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.state().fmt(f)
    }
}

impl<T, S> fmt::Debug for JoinRef<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raw().fmt(f)
    }
}
