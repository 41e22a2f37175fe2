//! The owner of a registry and its threads.

use crate::pool::Target;
use crate::registry::Registry;
use crate::{Alarm, Builder, MonitoredPool, Registrable};
use executor_core::runtime::contain;
use executor_core::{ConfigError, ExecutorService, ScheduledExecutorExt};
use executor_pool::ThreadPoolExecutor;
use executor_scheduled::ScheduledThreadPoolExecutor;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// Knows pools by name, measures them, raises alarms and applies changes.
///
/// ```
/// use executor_monitor::Monitor;
/// use executor_pool::ThreadPoolExecutor;
///
/// let monitor = Monitor::start()?;
/// let pool = ThreadPoolExecutor::builder().build()?;
/// monitor.register("io", &pool)?;
/// assert!(monitor.pool("io").is_some());
///
/// drop(pool);
/// assert!(monitor.pool("io").is_none());
/// # Ok::<(), executor_monitor::ConfigError>(())
/// ```
///
/// Share it by reference, in an `Arc` or in a `static`.
///
/// # Dropping it
///
/// The pools that its file declared are closed, as if you had dropped them. Those that you
/// registered go on, unmonitored. The drop waits for the callbacks to get their last notices.
#[must_use = "dropping a monitor stops it"]
pub struct Monitor {
    pub(crate) registry: Arc<Registry>,
    pub(crate) interval: Duration,
    pub(crate) timers: ScheduledThreadPoolExecutor,
    pub(crate) _courier: ThreadPoolExecutor,
}

impl Monitor {
    /// Starts from the defaults.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// A monitor with the defaults. It fails only if its thread cannot be started.
    pub fn start() -> Result<Self, ConfigError> {
        Self::builder().start()
    }

    /// Monitors a pool, which may be in use already, until it terminates.
    ///
    /// All of its tasks are timed from now on, through whichever handle they come. The name is any
    /// text of up to 200 bytes that no other pool here has. A pool can have one monitor at a time.
    pub fn register(
        &self,
        name: impl Into<String>,
        pool: &impl Registrable,
    ) -> Result<MonitoredPool, ConfigError> {
        self.registry
            .register(name.into(), pool.target())
            .map(MonitoredPool)
    }

    /// Like [`register`](Self::register), for any executor: give a handle, or an `Arc`.
    ///
    /// Its counts are what its `stats` says, and only its thresholds can be tuned. The tasks that are
    /// timed are those that go through the [`MonitoredPool`].
    pub fn register_service(
        &self,
        name: impl Into<String>,
        service: impl ExecutorService + 'static,
    ) -> Result<MonitoredPool, ConfigError> {
        let target = Target::Service(Box::new(service));
        self.registry
            .register(name.into(), target)
            .map(MonitoredPool)
    }

    /// Stops monitoring a pool, which goes on with the settings that it has. Returns whether there
    /// was one of that name.
    pub fn unregister(&self, name: &str) -> bool {
        let _changing = self.registry.common.changing.lock();
        (self.registry.get(name)).is_some_and(|entry| self.registry.remove(&entry))
    }

    /// The pool of that name, unless it has terminated.
    pub fn pool(&self, name: &str) -> Option<MonitoredPool> {
        self.registry.get(name).map(MonitoredPool)
    }

    /// All the pools, in the order of their names.
    pub fn pools(&self) -> Vec<MonitoredPool> {
        self.registry.all().into_iter().map(MonitoredPool).collect()
    }

    /// The last 100 notices of alarms and recoveries, newest first.
    pub fn recent_alarms(&self) -> Vec<Alarm> {
        self.registry.notifier.recent()
    }

    /// Does now, on this thread, what the monitor does at every [interval](Builder::interval): reads
    /// each pool, raises and ends alarms, interrupts long runs and reports to the `metrics` facade.
    pub fn check(&self) {
        self.registry.check();
    }

    /// Has one of the monitor's threads do `job` again and again, whatever panics in it.
    pub(crate) fn every(&self, period: Duration, job: fn(&Registry)) -> Result<(), ConfigError> {
        let registry = Arc::clone(&self.registry);
        let run = move || contain(|| job(&registry));
        match self.timers.schedule_with_fixed_delay(period, period, run) {
            Ok(_runs_until_shutdown) => Ok(()),
            Err(cause) => Err(ConfigError::new(format!("the monitor cannot run: {cause}"))),
        }
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        self.timers.close();
        #[cfg(feature = "file")]
        self.registry.file.close_pools();
        for entry in self.registry.all() {
            self.registry.remove(&entry);
        }
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Monitor")
            .field("interval", &self.interval)
            .field("pools", &self.pools())
            .finish_non_exhaustive()
    }
}
