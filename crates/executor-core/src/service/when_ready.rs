//! Waiting for room in any executor without holding a thread.

use super::executor::Executor;
use super::rejected::{RejectReason, Rejected, uncounted};
use super::room::RoomWatch;
use crate::error::Sealed;
use crate::task::Task;
use crate::wait::delay::Delay;
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

/// The pauses between tries on an executor that does not report room.
const FIRST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(16);

/// The future of [`submit_when_ready`](crate::ExecutorExt::submit_when_ready) and
/// [`execute_task_when_ready`](crate::ExecutorExt::execute_task_when_ready).
///
/// It is safe to drop: until it is ready the task has not been submitted, and the room that it
/// was woken for goes to the next in line.
#[must_use = "the task is not submitted until this is awaited"]
pub struct WhenReady<E, T> {
    /// It comes first, so that a wake-up is passed on before the task's captures are dropped.
    watch: Option<RoomWatch>,
    /// Takes the place of the watch, if the executor has none.
    retry: Option<Delay>,
    pause: Duration,
    /// The task, and what the caller gets once that is accepted.
    unsent: Option<(Sealed<Task>, T)>,
    executor: E,
}

// No field is ever pinned.
impl<E, T> Unpin for WhenReady<E, T> {}

impl<E: Executor, T> WhenReady<E, T> {
    pub(crate) fn new(executor: E, task: Task, output: T) -> Self {
        Self {
            watch: None,
            retry: None,
            pause: FIRST_PAUSE,
            unsent: Some((Sealed::new(executor.capture_context(task)), output)),
            executor,
        }
    }

    /// It is pending if the executor is full.
    pub(crate) fn offer(&mut self) -> Poll<Result<T, Rejected>> {
        let (task, output) = self.unsent.take().expect("polled after it was ready");
        match uncounted(|| self.executor.try_execute_task(task.into_inner())) {
            Err(full) if full.reason() == RejectReason::Saturated => {
                self.unsent = Some((Sealed::new(full.into_task()), output));
                Poll::Pending
            }
            answer => {
                (self.watch, self.retry) = (None, None);
                Poll::Ready(answer.map(|()| output))
            }
        }
    }

    fn wake_after_pause(&mut self, context: &mut Context<'_>) {
        let retry = self.retry.insert(Delay::new(self.pause));
        if Pin::new(retry).poll(context).is_ready() {
            context.waker().wake_by_ref();
        }
        self.pause = (2 * self.pause).min(LONGEST_PAUSE);
    }
}

impl<E: Executor, T> Future for WhenReady<E, T> {
    type Output = Result<T, Rejected>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        if let answer @ Poll::Ready(_) = self.offer() {
            return answer;
        }
        // The old watch goes first, or it could pass its wake-up on to the new one.
        self.watch = None;
        self.watch = self.executor.watch_room(context.waker());
        if self.watch.is_none() {
            self.wake_after_pause(context);
            return Poll::Pending;
        }
        // Room that was made before the watch began has woken nobody.
        self.offer()
    }
}

impl<E, T> fmt::Debug for WhenReady<E, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WhenReady").finish_non_exhaustive()
    }
}
