//! The user's handle to a registered pool.

use super::registration::Registration;
use super::target::Target;
use super::tuning;
use crate::events::Source;
use crate::{PoolKind, Settings, Snapshot, TaskDump};
use executor_core::kit::RoomWatch;
use executor_core::runtime::Observer;
use executor_core::{ConfigError, Executor, Rejected, Task};
use executor_forkjoin::ForkJoinHandle;
use executor_pool::PoolHandle;
use executor_scheduled::SchedulerHandle;
use std::fmt;
use std::sync::Arc;
use std::task::Waker;

/// A pool in a [`Monitor`](crate::Monitor): submit to it, read it and tune it.
///
/// It clones freely, and keeps neither the pool nor the monitor open. For a share, `shutdown` and
/// `close` do nothing, since the executor underneath is not the share's own.
///
/// ```
/// use executor_monitor::{Monitor, Settings, prelude::*};
/// use executor_pool::ThreadPoolExecutor;
///
/// let (monitor, pool) = (Monitor::start()?, ThreadPoolExecutor::builder().build()?);
/// monitor.register("io", &pool)?;
///
/// let io = monitor.pool("io").ok_or("no such pool")?;
/// io.tune(Settings::new().threads(8))?;
/// assert_eq!(io.submit(|| 6 * 7)?.join()?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct MonitoredPool(pub(crate) Arc<Registration>);

impl MonitoredPool {
    /// The name under which it is registered.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What it is.
    pub fn kind(&self) -> PoolKind {
        self.0.target.kind()
    }

    /// Reads it now.
    pub fn snapshot(&self) -> Snapshot {
        self.0.snapshot()
    }

    /// What it is doing now: the running tasks, and the one that has been queued longest.
    pub fn dump(&self) -> TaskDump {
        self.0.dump()
    }

    /// Its settings, with all the thresholds that are in force.
    pub fn settings(&self) -> Settings {
        self.0.settings()
    }

    /// Applies `change` whole and logs the old and new values, or changes nothing and says why.
    pub fn tune(&self, change: Settings) -> Result<(), ConfigError> {
        tuning::tune(&self.0, change, Source::Code)
    }

    /// The pool's own handle, if it is a thread pool.
    pub fn as_thread_pool(&self) -> Option<&PoolHandle> {
        match &self.0.target {
            Target::ThreadPool(pool) => Some(&pool.0),
            _ => None,
        }
    }

    /// The pool's own handle, if it is a scheduler.
    pub fn as_scheduler(&self) -> Option<&SchedulerHandle> {
        match &self.0.target {
            Target::Scheduler(pool) => Some(pool),
            _ => None,
        }
    }

    /// The pool's own handle, if it is a fork-join pool.
    pub fn as_fork_join(&self) -> Option<&ForkJoinHandle> {
        match &self.0.target {
            Target::ForkJoin(pool) => Some(pool),
            _ => None,
        }
    }

    /// Our own pools time their tasks themselves. Any other is given tasks that do it.
    #[inline]
    fn timed(&self, mut task: Task) -> Task {
        if self.kind() != PoolKind::Service || !self.0.is_attached() {
            return task;
        }
        let timer = Arc::clone(&self.0.timer);
        task.stamp(timer.now());
        task.wrap(move |task| timer.run(task))
    }
}

impl Executor for MonitoredPool {
    #[inline]
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.target.service().execute_task(self.timed(task))
    }

    #[inline]
    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.target.service().try_execute_task(self.timed(task))
    }

    fn watch_room(&self, waker: &Waker) -> Option<RoomWatch> {
        self.0.target.service().watch_room(waker)
    }

    fn capture_context(&self, task: Task) -> Task {
        self.0.target.service().capture_context(task)
    }
}

executor_core::forward_service!(@service [] MonitoredPool, |this| this.0.target.service());

impl fmt::Debug for MonitoredPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MonitoredPool")
            .field("name", &self.name())
            .field("kind", &self.kind())
            .finish_non_exhaustive()
    }
}
