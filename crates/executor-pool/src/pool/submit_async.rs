//! Waiting for room without holding a thread.

use super::state::{Full, Pool, Refusal};
use executor_core::kit::RoomWatch;
use executor_core::runtime::Subscription;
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
    watch: Option<RoomWatch>,
    /// The maximum may include a thread that is yet to fail to start.
    starts: Option<Subscription>,
}

impl<T: Send + 'static> SubmitAsync<T> {
    pub(crate) fn new(pool: Arc<Pool>, future: FutureTask<T>) -> Self {
        let (task, handle) = future.split();
        Self {
            unsent: Some((pool.lifecycle.adopt(task), handle)),
            pool,
            watch: None,
            starts: None,
        }
    }
}

impl<T> Future for SubmitAsync<T> {
    type Output = Result<TaskHandle<T>, Rejected>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let result = loop {
            // Its own failed start must not wake it.
            self.starts = None;
            let (task, handle) = self.unsent.take().expect("polled after it was ready");
            // No cancel can come before this: the handle is still here.
            drop(self.pool.check_for_cancel(&task));
            let full = match self.pool.admit(task) {
                Ok(()) => break Ok(handle),
                Err((task, Refusal::Full(full))) => {
                    self.unsent = Some((task, handle));
                    full
                }
                Err((task, refusal)) => break Err(self.pool.refuse(task, refusal)),
            };
            self.watch = Some(self.pool.watch_room(context.waker()));
            if let Full::AtMax = full {
                self.starts = Some(self.pool.start_watchers.subscribe(context.waker().clone()));
            }
            if !self.pool.has_room(full) {
                return Poll::Pending;
            }
        };
        self.watch = None;
        Poll::Ready(result)
    }
}

impl<T> Drop for SubmitAsync<T> {
    /// Passes a wake-up on before the task's captures, which are user code, are dropped.
    fn drop(&mut self) {
        self.watch = None;
    }
}

impl<T> fmt::Debug for SubmitAsync<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("SubmitAsync")
            .field("pool", &self.pool.name()))
        .finish_non_exhaustive()
    }
}
