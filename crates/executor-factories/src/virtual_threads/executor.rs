//! The executor's owner, and its handles.

use crate::alarm::Alarm;
use executor_core::runtime::Permits;
use executor_core::sync::{self, Arc};
use executor_core::{
    ConfigError, ExecutorService, Hooks, RunState, Stats, Task, Terminated, WaitError,
    forward_service,
};
use executor_forkjoin::{ForkJoinHandle, ForkJoinPool};
use executor_scheduled::{ScheduledThreadPoolExecutor, SchedulerHandle};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::time::Duration;

/// Runs `async` blocks as virtual threads, which hold a real thread only while they compute.
///
/// ```
/// use executor_factories::new_virtual_thread_per_task_executor;
/// use std::time::Duration;
///
/// let executor = new_virtual_thread_per_task_executor();
/// let mut sleepers = Vec::new();
/// for n in 0..10_000 {
///     let nap = executor.sleep(Duration::from_millis(10));
///     sleepers.push(executor.spawn(async move { nap.await.map(|()| n) })?);
/// }
/// assert_eq!(sleepers.pop().unwrap().join()??, 9_999);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// A [`ForkJoinPool`] with a worker for each available CPU carries them, and the first
/// [`sleep`](Self::sleep) starts one more thread. There is no reactor, so they can await whatever
/// needs no particular runtime.
///
/// Unlike on the JDK, a blocking call holds its carrier, and so does a closure given to `execute`
/// or `submit`. Wrap the call in [`managed_block`](crate::managed_block), and a spare takes over.
///
/// This value is the owner. Dropping it closes the executor, just as with a
/// [`ForkJoinPool`](ForkJoinPool#dropping-it). After a `shutdown` the virtual threads run to their
/// end and can still sleep; `shutdown_now` cancels them.
pub struct VirtualThreadExecutor {
    pub(super) handle: VirtualThreadHandle,
    /// `shutdown_background` takes it.
    carriers: Option<ForkJoinPool>,
}

/// Spawns on, sleeps on and observes a [`VirtualThreadExecutor`] from anywhere.
///
/// It has the owner's methods, clones freely, and does not keep the executor open.
///
/// ```
/// use executor_factories::new_virtual_thread_per_task_executor;
/// use std::time::Duration;
///
/// let executor = new_virtual_thread_per_task_executor();
/// let handle = executor.handle();
/// let napper = executor.spawn(async move { handle.sleep(Duration::from_millis(1)).await })?;
/// napper.join()??;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct VirtualThreadHandle(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub(super) carriers: ForkJoinHandle,
    pub(super) timer: SchedulerHandle,
    /// The carriers bound only the tasks that have not started, and a suspended virtual thread is
    /// in no queue. So each holds a permit for as long as its future lives.
    pub(super) permits: Arc<Permits>,
    pub(super) alarm: Option<Alarm>,
}

// No panic leaves the executor half changed.
impl UnwindSafe for VirtualThreadHandle {}
impl RefUnwindSafe for VirtualThreadHandle {}

/// The carriers own the timer, since a virtual thread may sleep for as long as they run.
struct OwnedTimer(ScheduledThreadPoolExecutor);

impl Hooks for OwnedTimer {
    fn on_terminated(&self) {
        self.0.shutdown_now();
    }
}

impl VirtualThreadExecutor {
    pub(crate) fn new(
        carriers: executor_forkjoin::Builder,
        timer: executor_scheduled::Builder,
        bound: usize,
        alarm: Option<Alarm>,
    ) -> Result<Self, ConfigError> {
        let owned_timer = timer.build()?;
        let timer = owned_timer.handle();
        let carriers = carriers.hooks(OwnedTimer(owned_timer)).build()?;
        let shared = Shared {
            carriers: carriers.handle(),
            timer,
            permits: Permits::new(bound),
            alarm,
        };
        Ok(Self {
            handle: VirtualThreadHandle(Arc::new(shared)),
            carriers: Some(carriers),
        })
    }

    /// Shuts down without waiting. The virtual threads go on, unless the process ends first.
    pub fn shutdown_background(mut self) {
        self.shutdown();
        if let Some(carriers) = self.carriers.take() {
            carriers.shutdown_background();
        }
    }
}

impl Drop for VirtualThreadExecutor {
    fn drop(&mut self) {
        let closes = self.carriers.is_some() && !sync::panicking();
        if closes {
            self.shutdown();
        }
        // It is the carriers' own destructor that waits, and that shuts down during a panic.
        drop(self.carriers.take());
        if closes && self.is_terminated() {
            self.handle.0.timer.close();
        }
        self.handle.0.permits.wake_all();
    }
}

forward_service!(impl[] for VirtualThreadExecutor, |this| this.handle);
forward_service!(@executor [] VirtualThreadHandle, |this| this.0.carriers);
executor_core::limit_methods!(VirtualThreadExecutor, |this| this.handle);
executor_core::limit_methods!(VirtualThreadHandle, |this| this.0.carriers);

impl ExecutorService for VirtualThreadHandle {
    fn shutdown(&self) {
        self.0.carriers.shutdown();
        self.0.permits.wake_all();
    }

    /// Returns the tasks that have not started, and cancels the unfinished virtual threads.
    fn shutdown_now(&self) -> Vec<Task> {
        let unstarted = self.0.carriers.shutdown_now();
        self.0.permits.wake_all();
        unstarted
    }

    fn await_termination(&self, timeout: Duration) -> Result<(), WaitError> {
        self.0.carriers.await_termination(timeout)?;
        self.0.timer.close();
        Ok(())
    }

    /// The threads are the carriers, and a virtual thread is active only while it is polled.
    fn stats(&self) -> Stats {
        self.0.carriers.stats()
    }

    forward_service! { @methods |this| this.0.carriers;
        run_state() -> RunState;
        terminated() -> Terminated;
        leave_on_drop() -> ();
    }
}
