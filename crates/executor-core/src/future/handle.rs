//! The waiting side of a task.

use super::cancel_on_drop::CancelOnDrop;
use super::exited::Exited;
use crate::error::{Interrupted, TaskError, WaitError};
use crate::notify::subscribers::waker_calling;
use crate::propagate::Captured;
use crate::task::{JoinRef, RawTask, Task, TaskState};
use crate::wait::blocking_call::Wait;
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

/// The result of a task, now or later: Java's `Future`.
///
/// Join it from a thread, or `.await` it on any runtime. Dropping it detaches the task, which
/// still runs, unless you have asked to [`cancel_on_drop`](Self::cancel_on_drop).
///
/// ```
/// use executor_core::FutureTask;
///
/// let (task, handle) = FutureTask::new(|| 6 * 7).split();
/// std::thread::spawn(|| task.run());
/// assert_eq!(handle.join().unwrap(), 42);
/// ```
#[doc(alias = "Future")]
pub struct TaskHandle<T>(JoinRef<T>);

// The output is never pinned.
impl<T> Unpin for TaskHandle<T> {}

impl<T> TaskHandle<T> {
    #[doc(hidden)]
    #[inline]
    pub fn from_join_ref(join_ref: JoinRef<T>) -> Self {
        Self(join_ref)
    }

    #[doc(hidden)]
    #[inline]
    pub fn raw(&self) -> &RawTask {
        self.0.raw()
    }

    /// Like [`on_complete`](Self::on_complete), but a panic in the result is still reported to the
    /// task's executor, unless the callback claims it.
    #[doc(hidden)]
    pub fn relay(mut self, callback: impl FnOnce(Result<T, TaskError>) + Send + 'static)
    where
        T: Send + 'static,
    {
        let raw = self.0.raw().clone();
        raw.wake_when_done(callback_waker(move || callback(self.0.take_unclaimed())));
    }

    /// Waits for the result. An interrupt does not end this wait, since the result would be lost.
    ///
    /// A worker that joins a task that is still queued in its own pool runs it there and then,
    /// so tasks that wait for their children cannot starve the pool.
    ///
    /// # Panics
    ///
    /// If `.await` has already taken the result through a `&mut` reference.
    #[inline]
    #[doc(alias = "get")]
    pub fn join(mut self) -> Result<T, TaskError> {
        self.0.help_or_wait()?;
        self.0.into_result()
    }

    /// Waits until the task is done, after which [`join`](Self::join) does not block.
    pub fn wait(&self) -> Result<(), Interrupted> {
        self.wait_timeout(Duration::MAX).map_err(|_| Interrupted)
    }

    /// Like [`wait`](Self::wait), for at most `timeout`.
    pub fn wait_timeout(&self, timeout: Duration) -> Result<(), WaitError> {
        self.0.raw().wait(&mut Wait::interruptible(timeout))
    }

    /// Cancels the task, and returns `false` if it was already done: Java's `cancel(false)`.
    ///
    /// A pending task never runs, and its captures are dropped now, on this thread. A running one
    /// runs on, and its result is dropped.
    pub fn cancel(&self) -> bool {
        self.0.raw().cancel()
    }

    /// Like [`cancel`](Self::cancel), but also [interrupts](crate::interrupt) a running task:
    /// Java's `cancel(true)`.
    pub fn cancel_and_interrupt(&self) -> bool {
        self.0.raw().cancel_and_interrupt()
    }

    /// A way to cancel the task while another thread joins it.
    pub fn canceller(&self) -> Canceller {
        Canceller::new(self.0.raw())
    }

    /// Has a drop of the handle cancel and interrupt the task, where it would detach it.
    pub fn cancel_on_drop(self) -> CancelOnDrop<Self> {
        CancelOnDrop::new(self, Self::cancel_and_interrupt)
    }

    /// A way to wait until the task has stopped running, which a cancel does not wait for.
    pub fn exited(&self) -> Exited {
        Exited::new(self.0.raw())
    }

    /// How far the task has got.
    pub fn state(&self) -> TaskState {
        self.0.raw().state()
    }

    /// Whether the task has an outcome of any kind.
    #[doc(alias = "isDone")]
    pub fn is_done(&self) -> bool {
        self.0.raw().is_done()
    }

    /// Whether the task was cancelled, or ended without having run, as one that has expired does.
    #[doc(alias = "isCancelled")]
    pub fn is_cancelled(&self) -> bool {
        self.0.raw().is_cancelled()
    }

    /// Whether this is the handle of `task`. It tells apart the tasks that `shutdown_now` returns
    /// or that `remove_if` shows, even if they have no names.
    ///
    /// ```
    /// use executor_core::FutureTask;
    ///
    /// let (task, handle) = FutureTask::new(|| 1).split();
    /// let (other, _) = FutureTask::new(|| 2).split();
    /// assert!(handle.belongs_to(&task) && !handle.belongs_to(&other));
    /// ```
    pub fn belongs_to(&self, task: &Task) -> bool {
        task.has_raw(self.0.raw())
    }

    /// Passes the result to `callback` once there is one.
    ///
    /// The callback runs on the thread that finishes or cancels the task, or on this one if that
    /// has happened, in the caller's [context](crate::TaskContext). A panic in it is contained and reported.
    ///
    /// ```
    /// use executor_core::FutureTask;
    ///
    /// let (task, handle) = FutureTask::new(|| 6 * 7).split();
    /// let (send, receive) = std::sync::mpsc::channel();
    /// handle.on_complete(move |result| send.send(result.unwrap()).unwrap());
    /// task.run();
    /// assert_eq!(receive.recv(), Ok(42));
    /// ```
    #[doc(alias = "done")]
    pub fn on_complete(self, callback: impl FnOnce(Result<T, TaskError>) + Send + 'static)
    where
        T: Send + 'static,
    {
        let raw = self.0.raw().clone();
        raw.wake_when_done(callback_waker(move || callback(self.join())));
    }
}

/// A waker that calls `callback` in the context of this call.
fn callback_waker(callback: impl FnOnce() + Send + 'static) -> Waker {
    let context = Captured::for_callback();
    waker_calling(move || Captured::enter(context.as_ref(), callback))
}

impl<T> Future for TaskHandle<T> {
    type Output = Result<T, TaskError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.0.poll(context)
    }
}

impl<T> fmt::Debug for TaskHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TaskHandle").field(&self.0).finish()
    }
}

/// Cancels a task from anywhere. Made by [`TaskHandle::canceller`].
///
/// ```
/// use executor_core::{FutureTask, TaskError};
///
/// let (_task, handle) = FutureTask::new(|| ()).split();
/// let canceller = handle.canceller();
/// std::thread::spawn(move || canceller.cancel());
/// assert!(matches!(handle.join(), Err(TaskError::Cancelled)));
/// ```
#[derive(Debug, Clone)]
pub struct Canceller(RawTask);

impl Canceller {
    pub(crate) fn new<S>(raw: &RawTask<S>) -> Self {
        Self(raw.erased().clone())
    }

    /// As [`TaskHandle::cancel`].
    pub fn cancel(&self) -> bool {
        self.0.cancel()
    }

    /// As [`TaskHandle::cancel_and_interrupt`].
    pub fn cancel_and_interrupt(&self) -> bool {
        self.0.cancel_and_interrupt()
    }

    /// As [`TaskHandle::cancel_on_drop`].
    pub fn cancel_on_drop(self) -> CancelOnDrop<Self> {
        CancelOnDrop::new(self, Self::cancel_and_interrupt)
    }

    /// As [`TaskHandle::exited`].
    pub fn exited(&self) -> Exited {
        Exited::new(&self.0)
    }
}
