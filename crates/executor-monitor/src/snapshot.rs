//! One reading of a pool.

use crate::{Alarm, Histogram, PoolKind, Settings};
use executor_core::{RunState, Stats};
use std::time::Duration;

/// All that the monitor knows of a pool. Under load its parts are read at slightly different moments.
///
/// ```
/// use executor_monitor::Monitor;
/// use executor_pool::ThreadPoolExecutor;
///
/// let (monitor, pool) = (Monitor::start()?, ThreadPoolExecutor::builder().threads(4).build()?);
/// let now = monitor.register("io", &pool)?.snapshot();
/// assert_eq!((now.settings.max_threads, now.stats.active), (Some(4), 0));
/// # Ok::<(), executor_monitor::ConfigError>(())
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Snapshot {
    /// The name under which it is registered.
    pub name: String,
    /// What it is.
    pub kind: PoolKind,
    /// Where it is in its life.
    pub state: RunState,
    /// Its settings.
    pub settings: Settings,
    /// Its counts. For a scheduler, `queued` leaves out the timers that are not due.
    pub stats: Stats,
    /// The share of the most threads allowed that are busy, if it has such a bound.
    pub activity: Option<f64>,
    /// The share of its queue's capacity that is in use, if it has a queue with room.
    pub queue_fill: Option<f64>,
    /// For a fork-join pool, how much work its threads have taken from each other.
    pub steals: Option<u64>,
    /// For a scheduler, the timers that are not due yet.
    pub pending_timers: Option<usize>,
    /// From each task's submission, or a timer's deadline, to its start.
    pub queue_wait: Histogram,
    /// From each task's start to its end.
    pub run_time: Histogram,
    /// For how long the oldest task in progress has been running.
    pub longest_running: Duration,
    /// The alarms that were firing at the last check, silenced or not.
    pub alarms: Vec<Alarm>,
}
