//! The waiting side of a scheduled task.

use super::due::Due;
use super::periodic::Periodic;
use super::task::ScheduledTask;
use super::timer::{OneOff, Repeated, Timer};
use crate::error::{Interrupted, TaskError, WaitError};
use crate::future::{CancelOnDrop, Canceller, Exited, TaskHandle};
use crate::service::rejected::{RejectReason, Rejected};
use crate::sync::{AtomicU64, OnceArc};
use crate::task::{Body, JoinRef, RawTask, Task, TaskState, allocate};
use crate::wait::blocking_call::Wait;
use std::fmt;
use std::ops::ControlFlow;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

/// A [`TaskHandle`] that also knows when its task is due, and can change that.
///
/// Dropping it detaches the task, which still runs. A periodic task is done only when it stops
/// itself, is ended by a panic or is cancelled.
///
/// ```
/// use executor_core::ScheduledHandle;
/// use std::time::Duration;
///
/// /// Puts off a connection's idle timer. Returns `false` if it has fired already.
/// fn on_message(idle_timer: &ScheduledHandle<()>) -> bool {
///     idle_timer.reschedule(Duration::from_secs(30))
/// }
/// ```
#[doc(alias = "ScheduledFuture")]
pub struct ScheduledHandle<T>(JoinRef<T, Timer>);

// The output is never pinned.
impl<T> Unpin for ScheduledHandle<T> {}

/// Making a task and its handle. Not a stable interface.
#[doc(hidden)]
impl<T: Send + 'static> ScheduledHandle<T> {
    #[inline]
    pub fn one_off(due: Due, f: impl FnOnce() -> T + Send + 'static) -> (ScheduledTask, Self) {
        Self::with_body(due, None, OneOff(Some(f)))
    }

    pub fn repeated(
        due: Due,
        periodic: Periodic,
        run: impl FnMut() -> ControlFlow<T> + Send + 'static,
    ) -> Result<(ScheduledTask, Self), Rejected> {
        let (period, survives_panics) = (periodic.period(), periodic.survives_panics);
        let body = Repeated {
            run,
            survives_panics,
        };
        let (task, handle) = Self::with_body(due, Some(periodic.into()), body);
        match period.is_zero() {
            true => Err(Rejected::new(task.into_task(), RejectReason::ZeroPeriod)),
            false => Ok((task, handle)),
        }
    }

    #[inline]
    fn with_body(
        due: Due,
        periodic: Option<Box<Periodic>>,
        body: impl Body<Shared = Timer, Output = T> + 'static,
    ) -> (ScheduledTask, Self) {
        let timer = Timer {
            context: OnceArc::new(),
            sequence: AtomicU64::new(if let Due::After(nanos) = due {
                nanos
            } else {
                0
            }),
        };
        let (run_ref, join_ref) = allocate(body, timer);
        (
            ScheduledTask {
                run_ref,
                due,
                periodic,
            },
            Self(join_ref),
        )
    }
}

impl<T> ScheduledHandle<T> {
    #[doc(hidden)]
    pub fn raw(&self) -> &RawTask<Timer> {
        self.0.raw()
    }

    /// The time until the next run is due. It is zero if that is now, or the task is running or
    /// done. On a scheduler that is not from this workspace it is the delay that was asked for.
    #[doc(alias = "getDelay")]
    pub fn delay(&self) -> Duration {
        self.0.raw().time_left()
    }

    /// Makes the next run due `delay` from now. A fixed rate counts on from there. Putting off a
    /// timer that has a delay allocates nothing.
    ///
    /// Returns `false`, and changes nothing, if the task is running or done, or its scheduler is
    /// shut down or not from this workspace.
    #[must_use = "the task may have run already"]
    pub fn reschedule(&self, delay: Duration) -> bool {
        let raw = self.0.raw();
        (raw.shared().queue()).is_some_and(|queue| queue.reschedule(raw, delay))
    }

    /// As [`TaskHandle::join`]. One of the scheduler's own workers waits until the task is due,
    /// and then runs it, unless another worker does.
    pub fn join(self) -> Result<T, TaskError> {
        TaskHandle::from(self).join()
    }

    /// As [`TaskHandle::wait`].
    pub fn wait(&self) -> Result<(), Interrupted> {
        self.wait_timeout(Duration::MAX).map_err(|_| Interrupted)
    }

    /// As [`TaskHandle::wait_timeout`].
    pub fn wait_timeout(&self, timeout: Duration) -> Result<(), WaitError> {
        self.0.raw().wait(&mut Wait::interruptible(timeout))
    }

    /// As [`TaskHandle::cancel`]. No further run starts.
    #[inline]
    pub fn cancel(&self) -> bool {
        self.0.raw().cancel()
    }

    /// As [`TaskHandle::cancel_and_interrupt`].
    pub fn cancel_and_interrupt(&self) -> bool {
        self.0.raw().cancel_and_interrupt()
    }

    /// As [`TaskHandle::canceller`].
    pub fn canceller(&self) -> Canceller {
        Canceller::new(self.0.raw())
    }

    /// As [`TaskHandle::cancel_on_drop`].
    pub fn cancel_on_drop(self) -> CancelOnDrop<Self> {
        CancelOnDrop::new(self, Self::cancel_and_interrupt)
    }

    /// As [`TaskHandle::exited`]. A periodic task exits after its last run.
    pub fn exited(&self) -> Exited {
        Exited::new(self.0.raw())
    }

    /// As [`TaskHandle::state`]. Between its runs a periodic task is pending.
    pub fn state(&self) -> TaskState {
        self.0.raw().state()
    }

    /// As [`TaskHandle::is_done`].
    pub fn is_done(&self) -> bool {
        self.0.raw().is_done()
    }

    /// As [`TaskHandle::is_cancelled`].
    pub fn is_cancelled(&self) -> bool {
        self.0.raw().is_cancelled()
    }

    /// As [`TaskHandle::belongs_to`].
    pub fn belongs_to(&self, task: &Task) -> bool {
        task.has_raw(self.0.raw())
    }

    /// As [`TaskHandle::on_complete`].
    pub fn on_complete(self, callback: impl FnOnce(Result<T, TaskError>) + Send + 'static)
    where
        T: Send + 'static,
    {
        TaskHandle::from(self).on_complete(callback);
    }
}

impl<T> From<ScheduledHandle<T>> for TaskHandle<T> {
    fn from(handle: ScheduledHandle<T>) -> Self {
        // So that a worker that joins it looks again when it is due.
        handle.0.raw().announce_queueing();
        Self::from_join_ref(handle.0.erase())
    }
}

impl<T> Future for ScheduledHandle<T> {
    type Output = Result<T, TaskError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.0.poll(context)
    }
}

impl<T> fmt::Debug for ScheduledHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ScheduledHandle").field(&self.0).finish()
    }
}
