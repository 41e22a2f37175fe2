//! The executor's owner, and its handles.

use super::spawner::Spawner;
use executor_core::kit::RoomWatch;
use executor_core::runtime::ExecutorContext;
use executor_core::sync::Arc;
use executor_core::{
    Executor, ExecutorService, Rejected, Stats, Task, WhenFull, describe_service, own_service,
};
use std::task::Waker;

/// Starts a new thread for each task, up to a bound. It has no queue and keeps no idle thread.
///
/// ```
/// use executor_pool::{ThreadPerTaskExecutor, WhenFull, prelude::*};
///
/// let executor = ThreadPerTaskExecutor::builder()
///     .name("session")
///     .max_threads(200)
///     .when_full(WhenFull::Block)
///     .build()?;
/// let name = executor.submit(|| std::thread::current().name().map(str::to_owned))?;
/// assert_eq!(name.join()?.as_deref(), Some("session-1"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// This value is the owner. Dropping it closes the executor, just as with a
/// [`ThreadPoolExecutor`](crate::ThreadPoolExecutor#dropping-it).
#[doc(alias = "newThreadPerTaskExecutor")]
pub struct ThreadPerTaskExecutor {
    handle: ThreadPerTaskHandle,
    closes_on_drop: bool,
}

/// Submits to and observes a [`ThreadPerTaskExecutor`] from anywhere.
///
/// It has the owner's methods, clones freely, and does not keep the executor open.
///
/// ```
/// use executor_pool::{ThreadPerTaskExecutor, prelude::*};
///
/// let executor = ThreadPerTaskExecutor::builder().build()?;
/// let handle = executor.handle();
/// drop(executor);
/// assert!(handle.is_terminated());
/// # Ok::<(), executor_pool::ConfigError>(())
/// ```
#[derive(Clone)]
pub struct ThreadPerTaskHandle(Arc<Spawner>);

own_service!(ThreadPerTaskExecutor, ThreadPerTaskHandle, |handle| handle
    .0
    .lifecycle);

impl ThreadPerTaskExecutor {
    pub(super) fn new(spawner: Arc<Spawner>) -> Self {
        Self {
            handle: ThreadPerTaskHandle(spawner),
            closes_on_drop: true,
        }
    }
}

impl ThreadPerTaskHandle {
    /// For a monitor.
    #[doc(hidden)]
    pub fn context(&self) -> &Arc<ExecutorContext> {
        self.0.lifecycle.context()
    }
}

macro_rules! shared_methods {
    ($type:ident, |$this:ident| $spawner:expr) => {
        impl $type {
            fn spawner(&self) -> &Arc<Spawner> {
                let $this = self;
                &$spawner
            }

            /// A handle to this executor.
            pub fn handle(&self) -> ThreadPerTaskHandle {
                ThreadPerTaskHandle(Arc::clone(self.spawner()))
            }

            /// The executor's name.
            pub fn name(&self) -> &str {
                self.spawner().lifecycle.name()
            }

            /// How many threads count towards the bound. Each does until its last hook has
            /// returned, which is a moment after its task's handle has the result. A task that
            /// comes in that moment is accepted, and starts when the thread has ended.
            #[doc(alias = "threadCount")]
            pub fn thread_count(&self) -> usize {
                self.spawner().lifecycle.pool_size()
            }

            /// The bound on [`thread_count`](Self::thread_count).
            pub fn max_threads(&self) -> usize {
                self.spawner().permits.bound()
            }
        }

        describe_service!($type);
    };
}

shared_methods!(ThreadPerTaskExecutor, |this| this.handle.0);
shared_methods!(ThreadPerTaskHandle, |this| this.0);

impl Executor for ThreadPerTaskHandle {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.execute(task, self.0.when_full)
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.execute(task, WhenFull::Abort)
    }

    fn watch_room(&self, waker: &Waker) -> Option<RoomWatch> {
        Some(self.0.permits.watch(waker))
    }

    fn capture_context(&self, task: Task) -> Task {
        self.0.lifecycle.capture_context(task)
    }
}

impl ExecutorService for ThreadPerTaskHandle {
    executor_core::lifecycle_methods!(|this| this.0.lifecycle);

    fn shutdown(&self) {
        self.0.shutdown();
    }

    /// Returns no task, except those that were accepted above the bound: see
    /// [`when_full`](crate::ThreadPerTaskBuilder::when_full).
    fn shutdown_now(&self) -> Vec<Task> {
        self.0.shutdown_now()
    }

    fn stats(&self) -> Stats {
        self.0.stats()
    }
}
