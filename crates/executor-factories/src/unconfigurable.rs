//! Hiding an executor's settings.

use crate::{VirtualThreadExecutor, VirtualThreadHandle};
use executor_core::{ExecutorService, Rejected, ScheduledExecutorService, ScheduledTask};
use executor_forkjoin::{ForkJoinHandle, ForkJoinPool};
use executor_pool::{
    PoolHandle, SubmitAsync, ThreadPerTaskExecutor, ThreadPerTaskHandle, ThreadPoolExecutor,
};
use executor_scheduled::{ScheduledThreadPoolExecutor, SchedulerHandle};
use std::fmt;

/// An executor that takes tasks and can be shut down, but that nobody can resize or retune.
///
/// Around an owner it is the owner, and dropping it closes the executor.
///
/// ```
/// use executor_factories::{Unconfigurable, new_fixed_thread_pool, prelude::*};
///
/// let pool = Unconfigurable::new(new_fixed_thread_pool(2)?);
/// assert_eq!(pool.handle().submit(|| 6 * 7)?.join()?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// There is no way back to the executor, through a handle either:
///
/// ```compile_fail,E0599
/// executor_factories::new_single_thread_executor().resize(2, 2);
/// ```
/// ```compile_fail,E0599
/// executor_factories::new_single_thread_executor().handle().resize(2, 2);
/// ```
/// ```compile_fail,E0599
/// executor_factories::new_single_thread_scheduled_executor().handle().handle().set_threads(2);
/// ```
#[derive(Debug, Clone)]
pub struct Unconfigurable<E>(E);

impl<E: ExecutorService> Unconfigurable<E> {
    /// Wraps an owner, a handle, or an executor of your own.
    pub fn new(executor: E) -> Self {
        Self(executor)
    }
}

/// [`Unconfigurable::new`] by its Java name.
#[doc(alias = "unconfigurableExecutorService")]
pub fn unconfigurable_executor_service<E: ExecutorService>(executor: E) -> Unconfigurable<E> {
    Unconfigurable(executor)
}

/// [`Unconfigurable::new`] by its Java name for schedulers.
#[doc(alias = "unconfigurableScheduledExecutorService")]
pub fn unconfigurable_scheduled_executor_service<E: ScheduledExecutorService>(
    scheduler: E,
) -> Unconfigurable<E> {
    Unconfigurable(scheduler)
}

executor_core::forward_service!(impl[E: ExecutorService] for Unconfigurable<E>, |this| this.0);

impl<E: ScheduledExecutorService> ScheduledExecutorService for Unconfigurable<E> {
    #[inline]
    fn schedule_task(&self, task: ScheduledTask) -> Result<(), Rejected> {
        self.0.schedule_task(task)
    }
}

impl<E: fmt::Display> fmt::Display for Unconfigurable<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

macro_rules! async_submitters {
    ($($pool:ty),*) => {$(
        impl Unconfigurable<$pool> {
            /// As [`ThreadPoolExecutor::submit_async`].
            pub fn submit_async<T: Send + 'static>(
                &self,
                f: impl FnOnce() -> T + Send + 'static,
            ) -> SubmitAsync<T> {
                self.0.submit_async(f)
            }
        }
    )*};
}

async_submitters!(ThreadPoolExecutor, PoolHandle);

macro_rules! owners_and_handles {
    ($($owner:ty => $handle:ty),*) => {$(
        impl Unconfigurable<$owner> {
            /// A handle that is just as closed.
            pub fn handle(&self) -> Unconfigurable<$handle> {
                Unconfigurable(self.0.handle())
            }

            /// Shuts down without waiting, where a drop would wait.
            pub fn shutdown_background(self) {
                self.0.shutdown_background();
            }
        }

        impl Unconfigurable<$handle> {
            /// Another such handle.
            pub fn handle(&self) -> Self {
                self.clone()
            }
        }
    )*};
}

owners_and_handles!(
    ThreadPoolExecutor => PoolHandle,
    ScheduledThreadPoolExecutor => SchedulerHandle,
    ForkJoinPool => ForkJoinHandle,
    ThreadPerTaskExecutor => ThreadPerTaskHandle,
    VirtualThreadExecutor => VirtualThreadHandle
);
