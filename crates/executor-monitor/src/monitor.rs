//! The owner of a registry and its threads.

use crate::pool::Target;
use crate::share_group::ShareGroup;
use crate::state::MonitorState;
use crate::{Alarm, MonitoredPool, Registrable};
use executor_core::runtime::contain;
use executor_core::{ConfigError, ExecutorService, ScheduledExecutorExt, Shares};
use executor_pool::ThreadPoolExecutor;
use executor_scheduled::ScheduledThreadPoolExecutor;
use std::fmt;
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;
#[cfg(feature = "file")]
use {crate::FileError, std::path::Path};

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
    pub(crate) state: Arc<MonitorState>,
    pub(crate) timers: ScheduledThreadPoolExecutor,
    pub(crate) _callback_pool: ThreadPoolExecutor,
}

impl Monitor {
    /// Monitors a pool, which may be in use already, until it terminates.
    ///
    /// All of its tasks are timed from now on, through whichever handle they come. The name is any
    /// text of up to 200 bytes that no other pool here has. A pool can have one monitor at a time.
    pub fn register(
        &self,
        name: impl Into<String>,
        pool: &impl Registrable,
    ) -> Result<MonitoredPool, ConfigError> {
        self.state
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
        self.state.register(name.into(), target).map(MonitoredPool)
    }

    /// Monitors each share of `shares` as a pool named `NAME/KEY`, up to 256 at once.
    ///
    /// Each check finds the new ones, and drops those that have been forgotten. To keep one share
    /// under a name of your own, give it to [`register`](Self::register) instead.
    ///
    /// ```
    /// use executor_monitor::{Monitor, Settings, Shares, ThreadPoolExecutor};
    ///
    /// let (monitor, pool) = (Monitor::start()?, ThreadPoolExecutor::builder().build()?);
    /// let tenants = Shares::new(pool.handle());
    /// let alice = tenants.share("alice");
    /// monitor.register_shares("tenants", &tenants)?;
    /// monitor.pool("tenants/alice").ok_or("no such share")?.tune(Settings::new().weight(3))?;
    /// assert_eq!(alice.weight(), 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn register_shares<K>(
        &self,
        name: impl Into<String>,
        shares: &Shares<K>,
    ) -> Result<(), ConfigError>
    where
        K: Clone + fmt::Display + Hash + Eq + Send + Sync + 'static,
    {
        self.state
            .register_group(ShareGroup::new(name.into(), shares.clone()))
    }

    /// Stops monitoring a pool, or the [shares](Self::register_shares) of that name. They go on with
    /// the settings that they have. Returns whether there was anything of that name.
    pub fn unregister(&self, name: &str) -> bool {
        self.state.unregister(name)
    }

    /// The pool of that name, unless it has terminated.
    pub fn pool(&self, name: &str) -> Option<MonitoredPool> {
        self.state.registry.get(name).map(MonitoredPool)
    }

    /// All the pools, in the order of their names.
    pub fn pools(&self) -> Vec<MonitoredPool> {
        self.state
            .registry
            .all()
            .into_iter()
            .map(MonitoredPool)
            .collect()
    }

    /// The last 100 notices of alarms and recoveries, newest first.
    pub fn recent_alarms(&self) -> Vec<Alarm> {
        self.state.notifier.recent()
    }

    /// Does now, on this thread, what the monitor does at every [interval](crate::Builder::interval): reads
    /// each pool, raises and ends alarms, interrupts long runs and reports to the `metrics` facade.
    pub fn check(&self) {
        self.state.check();
    }

    /// Reads every pool now, and renders the metrics in Prometheus's text format, version 0.0.4.
    ///
    /// ```
    /// use executor_monitor::Monitor;
    /// use executor_pool::ThreadPoolExecutor;
    ///
    /// let (monitor, pool) = (Monitor::start()?, ThreadPoolExecutor::builder().threads(4).build()?);
    /// monitor.register("io", &pool)?;
    /// assert!(monitor.prometheus_text().contains("executor_pool_max_threads{pool=\"io\"} 4\n"));
    /// # Ok::<(), executor_monitor::ConfigError>(())
    /// ```
    #[cfg(feature = "prometheus")]
    pub fn prometheus_text(&self) -> String {
        self.state.prometheus_text()
    }

    /// Has one of the monitor's threads do `job` again and again, whatever panics in it.
    pub(crate) fn every(
        &self,
        period: Duration,
        job: fn(&MonitorState),
    ) -> Result<(), ConfigError> {
        let state = Arc::clone(&self.state);
        let run = move || contain(|| job(&state));
        match self.timers.schedule_with_fixed_delay(period, period, run) {
            Ok(_runs_until_shutdown) => Ok(()),
            Err(cause) => Err(ConfigError::new(format!("the monitor cannot run: {cause}"))),
        }
    }
}

#[cfg(feature = "file")]
impl Monitor {
    /// Applies a TOML file now, and again whenever it changes, also by a rename or a swapped link.
    ///
    /// A table tunes the registered pool of its name. If there is none, it declares one, which the
    /// monitor builds and owns. A version of the file applies whole or not at all; a later one that is
    /// refused is logged, and the old settings stay. `docs/monitoring.md` lists the keys.
    ///
    /// A monitor has one file. If this call fails, nothing is watched.
    ///
    /// ```
    /// use executor_monitor::{Monitor, prelude::*};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("pools.toml");
    /// std::fs::write(&path, "[pools.io]\nthreads = 8\nrejection_policy = \"block\"")?;
    /// let monitor = Monitor::start()?;
    /// monitor.watch(&path)?;
    /// let io = monitor.pool("io").ok_or("the file has no pool named io")?;
    /// assert_eq!(io.submit(|| 6 * 7)?.join()?, 42);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn watch(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let (path, state) = (path.as_ref(), &*self.state);
        state.file.open(&state.registry, path)?;
        let poll = |state: &MonitorState| state.file.poll(&state.registry, false);
        (self.every(state.interval / 4, poll)).map_err(|cause| FileError::new(path, None, cause))
    }

    /// Reads the [watched](Self::watch) file now, without waiting for it to come to rest, and says
    /// why it is refused if it is. With no file, it does nothing.
    pub fn reload(&self) -> Result<(), FileError> {
        self.state.file.poll(&self.state.registry, true);
        self.file_error().map_or(Ok(()), Err)
    }

    /// Why the [watched](Self::watch) file, as it was last read, is not in force.
    pub fn file_error(&self) -> Option<FileError> {
        self.state.file.error()
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        self.timers.close();
        #[cfg(feature = "file")]
        self.state.file.applied.close_pools();
        for pool in self.state.registry.all() {
            self.state.registry.remove(&pool);
        }
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Monitor")
            .field("interval", &self.state.interval)
            .field("pools", &self.pools())
            .finish_non_exhaustive()
    }
}
