//! Virtual threads: futures that the workers poll.

mod poll;
mod state;

use crate::pool::Pool;
use executor_core::runtime::allocate;
use executor_core::sync::Arc;
use executor_core::{Rejected, Task, TaskHandle, WhenFull};
use poll::Polled;
use state::{NextPoll, VirtualThread};
use std::future::poll_fn;
use std::mem;
use std::task::Poll;
use tracing::Instrument;

/// Lets the other tasks run before this virtual thread goes on.
///
/// ```
/// use executor_forkjoin::{common_pool, yield_now};
///
/// let polite = common_pool().spawn(async {
///     for _ in 0..100 {
///         yield_now().await;
///     }
/// })?;
/// polite.join()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "yield")]
pub async fn yield_now() {
    let mut has_yielded = false;
    poll_fn(|context| {
        if mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

impl Pool {
    pub(crate) fn spawn<F: Future<Output: Send> + Send + 'static>(
        self: &Arc<Self>,
        future: F,
        when_full: WhenFull,
    ) -> Result<TaskHandle<F::Output>, Rejected> {
        let thread = VirtualThread::new(self);
        let (run_ref, join_ref) = match self.lifecycle.propagates_span() {
            // A task's own span would cover only the first poll.
            true => allocate(Polled::new(future.in_current_span()), thread),
            false => allocate(Polled::new(future), thread),
        };
        let handle = TaskHandle::from_join_ref(join_ref.erase());
        let mut task = Task::from_runnable(NextPoll::first(run_ref));
        self.lifecycle.context().adopt(&mut task);
        self.submit(task, when_full).map(|()| handle)
    }
}
