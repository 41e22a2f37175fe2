//! The methods that the owner and its handles both have.

use super::executor::{VirtualThreadExecutor, VirtualThreadHandle};
use executor_core::runtime::Permits;
use executor_core::sync::Arc;
use executor_core::{ExecutorService, Rejected, ScheduledExecutorExt, Sleep, Task, TaskHandle};
use std::future::poll_fn;
use std::time::Duration;

macro_rules! shared_methods {
    ($type:ident, |$this:ident| $handle:expr) => {
        impl $type {
            fn as_handle(&self) -> &VirtualThreadHandle {
                let $this = self;
                $handle
            }

            /// A handle to this executor.
            pub fn handle(&self) -> VirtualThreadHandle {
                self.as_handle().clone()
            }

            /// Starts a virtual thread. Cancelling the handle drops the future.
            ///
            /// At the bound the caller waits. One of this executor's own tasks is refused as
            /// `Saturated` instead, since it would hold up a carrier. A future that is refused at
            /// the bound is dropped, and the task in the error is cancelled and empty.
            #[doc(alias = "startVirtualThread")]
            pub fn spawn<F>(&self, future: F) -> Result<TaskHandle<F::Output>, Rejected>
            where
                F: Future + Send + 'static,
                F::Output: Send,
            {
                let this = self.as_handle();
                let max_wait = (!this.0.carriers.is_running_caller()).then_some(Duration::MAX);
                (this.0.carriers).spawn(with_permit(future, this.acquire(max_wait)?))
            }

            /// Like [`spawn`](Self::spawn), but never waits for room.
            pub fn try_spawn<F>(&self, future: F) -> Result<TaskHandle<F::Output>, Rejected>
            where
                F: Future + Send + 'static,
                F::Output: Send,
            {
                let this = self.as_handle();
                (this.0.carriers).try_spawn(with_permit(future, this.acquire(None)?))
            }

            /// A future that is ready `duration` from now, and holds no thread meanwhile.
            ///
            /// In one of this executor's virtual threads it fails only if no thread can be started
            /// for the timer. Elsewhere it also fails once the executor has terminated.
            pub fn sleep(&self, duration: Duration) -> Sleep {
                self.as_handle().0.timer.sleep(duration)
            }

            /// The executor's name.
            pub fn name(&self) -> &str {
                self.as_handle().0.carriers.name()
            }

            /// How many virtual threads have been spawned, and have not ended.
            #[doc(alias = "threadCount")]
            pub fn thread_count(&self) -> usize {
                self.as_handle().0.permits.taken()
            }

            /// The bound on [`thread_count`](Self::thread_count); `usize::MAX` if there is none.
            pub fn max_threads(&self) -> usize {
                self.as_handle().0.permits.bound()
            }
        }

        executor_core::describe_service!($type);
    };
}

shared_methods!(VirtualThreadExecutor, |this| &this.handle);
shared_methods!(VirtualThreadHandle, |this| this);

impl VirtualThreadHandle {
    fn acquire(&self, max_wait: Option<Duration>) -> Result<Permit, Rejected> {
        let permits = &self.0.permits;
        (permits.acquire(max_wait, || self.is_shutdown()))
            .map_err(|reason| self.0.carriers.reject(Task::placeholder(), reason))?;
        if let Some(alarm) = &self.0.alarm {
            alarm.observe(permits.taken());
        }
        Ok(Permit(Arc::clone(permits)))
    }
}

/// One of the executor's permits. Dropping it gives it back.
struct Permit(Arc<Permits>);

impl Drop for Permit {
    fn drop(&mut self) {
        self.0.release();
    }
}

/// Ties the permit to the future. An `async` block would need no box, but would hold the future
/// twice.
fn with_permit<F: Future>(future: F, permit: Permit) -> impl Future<Output = F::Output> {
    let (mut future, mut permit) = (Box::pin(future), Some(permit));
    poll_fn(move |context| {
        // Whoever has joined the thread finds its permit free.
        (future.as_mut().poll(context)).map(|output| {
            drop(permit.take());
            output
        })
    })
}
