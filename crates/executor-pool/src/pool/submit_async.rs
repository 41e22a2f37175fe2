//! Waiting for room without holding a thread.

use super::Pool;
use super::execute::Refusal;
use executor_core::runtime::Place;
use executor_core::sync::Arc;
use executor_core::{FutureTask, Rejected, Task, TaskHandle};
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

/// The future of [`submit_async`](crate::ThreadPoolExecutor::submit_async), which has an example.
///
/// It is safe to drop: until it is ready the task has not been submitted, and the room that it
/// was woken for goes to the next in line.
#[must_use = "the task is not submitted until this is awaited"]
pub struct SubmitAsync<T> {
    pool: Arc<Pool>,
    unsent: Option<(Task, TaskHandle<T>)>,
    place: Option<Place>,
    /// Whether it has been woken for room that it has not passed on.
    was_woken: bool,
}

impl<T: Send + 'static> SubmitAsync<T> {
    pub(crate) fn new(pool: Arc<Pool>, future: FutureTask<T>) -> Self {
        let (task, handle) = future.split();
        Self {
            unsent: Some((pool.label(task), handle)),
            pool,
            place: None,
            was_woken: false,
        }
    }
}

impl<T> SubmitAsync<T> {
    fn leave_line(&mut self) {
        if let Some(place) = self.place.take() {
            self.was_woken |= !self.pool.queue().signals().room.leave(place);
        }
    }

    /// One wake-up can stand for any amount of room, so whoever got it wakes the next.
    fn pass_wake_up_on(&mut self) {
        if std::mem::take(&mut self.was_woken) && !self.pool.queue().is_full() {
            self.pool.queue().signals().room_made();
        }
    }
}

impl<T> Future for SubmitAsync<T> {
    type Output = Result<TaskHandle<T>, Rejected>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let result = loop {
            self.leave_line();
            let (task, handle) = self.unsent.take().expect("polled after it was ready");
            let full = match self.pool.admit(task) {
                Ok(()) => break Ok(handle),
                Err((task, Refusal::Full(full))) => {
                    self.unsent = Some((task, handle));
                    full
                }
                Err((task, refusal)) => break Err(self.pool.refuse(task, refusal)),
            };
            let room = &self.pool.queue().signals().room;
            self.place = Some(room.line_up(context.waker().clone()));
            if !self.pool.has_room(full) {
                return Poll::Pending;
            }
        };
        self.pass_wake_up_on();
        Poll::Ready(result)
    }
}

impl<T> Drop for SubmitAsync<T> {
    fn drop(&mut self) {
        self.leave_line();
        self.pass_wake_up_on();
    }
}

impl<T> fmt::Debug for SubmitAsync<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("SubmitAsync")
            .field("pool", &self.pool.name()))
        .finish_non_exhaustive()
    }
}
