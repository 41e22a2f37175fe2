//! Waiting until a task's code has stopped.

use crate::error::{Interrupted, WaitError};
use crate::task::{Event, RawTask, TaskSubscription};
use crate::wait::blocking_call::Wait;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

/// Tells when a task has exited: its closure has returned or will never run, and its captures have
/// been dropped. Wait for it on a thread, or `.await` it on any runtime.
///
/// A cancelled task is *done* at once, but runs on until it notices. Wait for this before you reuse
/// what it was working on. It comes from a handle's `exited` method, and outlives the handle.
///
/// ```
/// use executor_core::{FutureTask, interrupt};
/// use std::{sync::Arc, time::Duration};
///
/// let file = Arc::new("in use");
/// let held = Arc::clone(&file);
/// let (task, handle) = FutureTask::new(move || interrupt::sleep(Duration::MAX).map(|()| held)).split();
/// std::thread::spawn(|| task.run());
///
/// handle.cancel_and_interrupt();
/// handle.exited().wait()?;
/// assert_eq!(Arc::strong_count(&file), 1);
/// # Ok::<(), executor_core::Interrupted>(())
/// ```
#[derive(Debug)]
#[must_use = "this does nothing until it is waited for"]
pub struct Exited {
    task: RawTask,
    /// The waker of the last poll.
    subscription: Option<TaskSubscription>,
}

impl Exited {
    pub(crate) fn new<S>(task: &RawTask<S>) -> Self {
        Self {
            task: task.erased().clone(),
            subscription: None,
        }
    }

    /// Whether the task has exited.
    pub fn is_done(&self) -> bool {
        self.task.has_seen(Event::Exited)
    }

    /// Waits until it has. Unlike a join, this does not run a task that is still queued.
    pub fn wait(&self) -> Result<(), Interrupted> {
        self.wait_timeout(Duration::MAX).map_err(|_| Interrupted)
    }

    /// Like [`wait`](Self::wait), for at most `timeout`.
    pub fn wait_timeout(&self, timeout: Duration) -> Result<(), WaitError> {
        (self.task).wait_for(Event::Exited, &mut Wait::interruptible(timeout))
    }
}

impl Clone for Exited {
    fn clone(&self) -> Self {
        Self::new(&self.task)
    }
}

impl Future for Exited {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        self.subscription = self.task.subscribe_to(Event::Exited, context.waker());
        match self.subscription {
            Some(_) => Poll::Pending,
            None => Poll::Ready(()),
        }
    }
}
