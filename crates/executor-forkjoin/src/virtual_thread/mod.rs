//! Virtual threads: futures that the workers poll.

mod poll;
mod state;

use crate::pool::Pool;
use executor_core::runtime::{Captured, ContextKind, allocate};
use executor_core::sync::Arc;
use executor_core::{Rejected, Task, TaskHandle, WhenFull};
use poll::Polled;
use state::{NextPoll, VirtualThread};
use std::future::poll_fn;
use std::mem;
use std::pin::pin;
use std::task::Poll;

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

/// Makes every poll in the context of the first. That alone is a task which the spawner submitted.
async fn in_first_context<F: Future>(kinds: Vec<ContextKind>, future: F) -> F::Output {
    let (captured, mut future) = (Captured::for_part(&kinds), pin!(future));
    poll_fn(|context| Captured::enter(captured.as_ref(), || future.as_mut().poll(context))).await
}

impl Pool {
    pub(crate) fn spawn<F: Future<Output: Send> + Send + 'static>(
        self: &Arc<Self>,
        future: F,
        when_full: WhenFull,
    ) -> Result<TaskHandle<F::Output>, Rejected> {
        let thread = VirtualThread::new(self);
        let (run_ref, join_ref) = match self.lifecycle.has_context() {
            true => {
                let kinds = self.lifecycle.context_kinds().to_vec();
                allocate(Polled::new(in_first_context(kinds, future)), thread)
            }
            false => allocate(Polled::new(future), thread),
        };
        let handle = TaskHandle::from_join_ref(join_ref.erase());
        let task = (self.lifecycle).adopt(Task::from_runnable(NextPoll::first(run_ref)));
        self.submit(task, when_full).map(|()| handle)
    }
}
