//! The methods that the owner and its handles both have.

use super::seats::Seat;
use super::{VirtualThreadExecutor, VirtualThreadHandle};
use executor_core::sync::Ordering::Relaxed;
use executor_core::{
    ExecutorService, RejectReason, Rejected, ScheduledExecutorExt, Sleep, Task, TaskHandle,
};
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
                this.0.carriers.spawn(seated(future, this.seat()?))
            }

            /// Like [`spawn`](Self::spawn), but never waits for room.
            pub fn try_spawn<F>(&self, future: F) -> Result<TaskHandle<F::Output>, Rejected>
            where
                F: Future + Send + 'static,
                F::Output: Send,
            {
                let this = self.as_handle();
                (this.0.carriers).try_spawn(seated(future, this.try_seat()?))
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
                self.as_handle().0.seats.taken()
            }

            /// The bound on [`thread_count`](Self::thread_count); `usize::MAX` if there is none.
            pub fn max_threads(&self) -> usize {
                self.as_handle().0.seats.bound
            }
        }

        executor_core::describe_service!($type);
    };
}

shared_methods!(VirtualThreadExecutor, |this| &this.handle);
shared_methods!(VirtualThreadHandle, |this| this);

impl VirtualThreadHandle {
    fn seat(&self) -> Result<Seat, Rejected> {
        match self.0.seats.try_take() {
            Some(seat) => Ok(seat),
            None if self.0.carriers.is_running_caller() => self.try_seat(),
            None => (self.0.seats.await_one(|| self.is_shutdown())).map_err(|why| self.reject(why)),
        }
    }

    fn try_seat(&self) -> Result<Seat, Rejected> {
        self.0.seats.try_take().ok_or_else(|| {
            self.reject(match self.is_shutdown() {
                true => RejectReason::Shutdown,
                false => RejectReason::Saturated,
            })
        })
    }

    #[cold]
    fn reject(&self, reason: RejectReason) -> Rejected {
        self.0.unseated.fetch_add(1, Relaxed);
        Rejected::new(Task::placeholder(), reason).with_executor(
            self.name(),
            self.run_state(),
            self.stats(),
        )
    }
}

/// Ties the seat to the future. An `async` block would need no box, but would hold the future twice.
fn seated<F: Future>(future: F, seat: Seat) -> impl Future<Output = F::Output> {
    let (mut future, mut seat) = (Box::pin(future), Some(seat));
    poll_fn(move |context| {
        // Whoever has joined the thread finds its seat free.
        (future.as_mut().poll(context)).map(|output| {
            drop(seat.take());
            output
        })
    })
}
