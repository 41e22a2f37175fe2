//! Configuring a monitor.

use crate::alarm::{Callback, Notifier};
use crate::context::MonitorContext;
use crate::registry::Registry;
use crate::state::MonitorState;
use crate::{Alarm, Monitor, Thresholds};
use executor_core::{Clock, ConfigError};
use executor_scheduled::ScheduledThreadPoolExecutor;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

const DEFAULT_INTERVAL: Duration = Duration::from_secs(1);
const SHORTEST_INTERVAL: Duration = Duration::from_millis(1);

/// Configures a [`Monitor`].
///
/// ```
/// use executor_monitor::{Monitor, Thresholds};
/// use std::time::Duration;
///
/// let monitor = Monitor::builder()
///     .interval(Duration::from_secs(5))
///     .alarms(Thresholds::new().queue_wait(Duration::from_millis(500)))
///     .on_alarm(|alarm| eprintln!("{alarm}"))
///     .start()?;
/// # Ok::<(), executor_monitor::ConfigError>(())
/// ```
#[must_use = "a builder does nothing until `start` is called"]
#[derive(Default)]
pub struct Builder {
    interval: Option<Duration>,
    thresholds: Thresholds,
    callbacks: Vec<Callback>,
    clock: Clock,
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
}

impl Builder {
    /// The time between [checks](Monitor::check), from 1 ms. The default is a second, and with
    /// `Duration::MAX` only you check. A watched file is read four times as often.
    pub fn interval(mut self, interval: Duration) -> Self {
        self.interval = Some(interval);
        self
    }

    /// The thresholds of every pool, where neither the file nor the pool has others.
    pub fn alarms(mut self, thresholds: Thresholds) -> Self {
        self.thresholds = thresholds;
        self
    }

    /// Adds a callback for alarms and recoveries. They go to `tracing` in any case.
    ///
    /// Callbacks run in order on a thread of their own, and may block or panic. Up to 1,024 notices
    /// wait for them; further ones are logged as missed.
    pub fn on_alarm(mut self, callback: impl Fn(&Alarm) + Send + Sync + 'static) -> Self {
        self.callbacks.push(Box::new(callback));
        self
    }

    /// The clock that times tasks and checks. Tests give a [`ManualClock`](crate::ManualClock). A
    /// scheduler's tasks are timed by the scheduler's clock.
    pub fn clock(mut self, clock: impl Into<Clock>) -> Self {
        self.clock = clock.into();
        self
    }

    /// Starts the monitor and its thread, or says which values cannot work.
    pub fn start(self) -> Result<Monitor, ConfigError> {
        let interval = self.interval.unwrap_or(DEFAULT_INTERVAL);
        if interval < SHORTEST_INTERVAL {
            return Err(ConfigError::new(format!(
                "interval is {interval:?}; it must be at least {SHORTEST_INTERVAL:?}"
            )));
        }
        self.thresholds.validate()?;
        // The second thread comes with a file or self-sizing, which then cannot hold up the alarms.
        let timers = ScheduledThreadPoolExecutor::builder()
            .name("monitor")
            .threads(2);
        let timers = timers.clock(self.clock.clone()).build()?;
        let (notifier, callback_pool) = Notifier::new(self.callbacks)?;
        let context = MonitorContext {
            clock: self.clock,
            timers: timers.handle(),
            thresholds: self.thresholds.or_defaults().into(),
            change_lock: Default::default(),
            events: Default::default(),
        };
        let monitor = Monitor {
            state: Arc::new(MonitorState::new(
                Registry::new(context),
                notifier,
                interval,
            )),
            timers,
            _callback_pool: callback_pool,
        };
        monitor.every(interval, MonitorState::check)?;
        Ok(monitor)
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("interval", &self.interval)
            .field("alarms", &self.thresholds)
            .finish_non_exhaustive()
    }
}
