//! What a pool is doing now.

use std::fmt;
use std::time::Duration;

/// A pool's running tasks and its oldest queued one. It displays with a line for each.
///
/// ```
/// use executor_monitor::{Monitor, ThreadPoolExecutor};
///
/// let (monitor, pool) = (Monitor::start()?, ThreadPoolExecutor::builder().build()?);
/// let dump = monitor.register("io", &pool)?.dump();
/// assert_eq!(dump.to_string(), "pool \"io\": 0 running, 0 queued");
/// # Ok::<(), executor_monitor::ConfigError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct TaskDump {
    /// The name under which the pool is registered.
    pub pool: String,
    /// The running tasks, longest first. One that runs inside another has the same worker.
    pub running: Vec<RunningTask>,
    /// Busy workers whose task is not in the list, since it began before the pool was registered
    /// or went to a [service](crate::Monitor::register_service) directly.
    pub unlisted: usize,
    /// How many tasks are waiting for a worker.
    pub queued: usize,
    /// The task that has waited longest. The queue of a service, and the forks in a fork-join
    /// pool, cannot be looked into.
    pub oldest_queued: Option<QueuedTask>,
}

/// A running task in a [`TaskDump`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunningTask {
    /// Its name, if it has one.
    pub name: Option<String>,
    /// The name of the thread that runs it.
    pub worker: String,
    /// The time since it started.
    pub age: Duration,
}

/// A waiting task in a [`TaskDump`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct QueuedTask {
    /// Its name, if it has one.
    pub name: Option<String>,
    /// How long it has waited, unless it was submitted before the pool was registered.
    pub age: Option<Duration>,
}

impl fmt::Display for TaskDump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |name: Option<&str>| name.map_or("a task".to_owned(), |it| format!("{it:?}"));
        let running = self.running.len() + self.unlisted;
        write!(
            f,
            "pool {:?}: {running} running, {} queued",
            self.pool, self.queued
        )?;
        for RunningTask { name, worker, age } in &self.running {
            let name = quoted(name.as_deref());
            write!(f, "\n  {name} has run for {age:.1?} on {worker:?}")?;
        }
        if self.unlisted > 0 {
            write!(
                f,
                "\n  {} running that the monitor did not see start",
                self.unlisted
            )?;
        }
        if let Some(QueuedTask { name, age }) = &self.oldest_queued {
            write!(
                f,
                "\n  {} has been queued longest, ",
                quoted(name.as_deref())
            )?;
            match age {
                Some(age) => write!(f, "for {age:.1?}")?,
                None => write!(f, "since before the pool was registered")?,
            }
        }
        Ok(())
    }
}
