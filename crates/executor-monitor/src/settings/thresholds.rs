//! When alarms go off.

use super::formats::{CountOrOff, Flag, Format, RatioOrOff, Time, TimeOrOff};
use super::keys::keys;
use crate::AlarmKind;
use executor_core::ConfigError;
use std::time::Duration;

keys! {
    /// When alarms go off: for all of a monitor's pools, or for one. An alarm fires at its threshold
    /// or above.
    ///
    /// ```
    /// use executor_monitor::{AlarmKind, Monitor, Thresholds};
    /// use std::time::Duration;
    ///
    /// let thresholds = Thresholds::new()
    ///     .activity(0.9)
    ///     .run_time(Duration::from_secs(30))
    ///     .off(AlarmKind::Rejections);
    /// let monitor = Monitor::builder().alarms(thresholds).start()?;
    /// # Ok::<(), executor_monitor::ConfigError>(())
    /// ```
    pub struct Thresholds {
        /// The share of the most threads allowed that are busy, above 0 and up to 1. Off by default.
        activity: f64 as RatioOrOff by "RatioOrOff::deserialize",
        /// The share of the queue's capacity that is in use. The default is 0.8.
        queue_fill: f64 as RatioOrOff by "RatioOrOff::deserialize",
        /// Rejections between two checks. The default is 1.
        rejections: u64 as CountOrOff by "CountOrOff::deserialize",
        /// How long a task waited before it started. Off by default.
        queue_wait: Duration as TimeOrOff by "TimeOrOff::deserialize",
        /// How long a task has run, whether or not it has ended. Off by default.
        run_time: Duration as TimeOrOff by "TimeOrOff::deserialize",
        /// Whether a task is [interrupted](executor_core::interrupt) once it has run for `run_time`.
        /// It is not cancelled: its handle gets what it returns, and a periodic task runs again.
        /// This holds for the tasks that start after it is turned on. Off by default.
        interrupt_long_runs: bool as Flag by "Flag::deserialize",
        /// How long tasks may be queued while none finishes. The default is a minute.
        stall: Duration as TimeOrOff by "TimeOrOff::deserialize",
        /// The least time between two notices that one alarm of one pool is firing. The default is
        /// five minutes.
        silence: Duration as Time by "Time::deserialize",
    }
}

impl Thresholds {
    /// Turns one alarm off, by a threshold that nothing reaches.
    pub fn off(self, alarm: AlarmKind) -> Self {
        match alarm {
            AlarmKind::Activity => self.activity(f64::INFINITY),
            AlarmKind::QueueFill => self.queue_fill(f64::INFINITY),
            AlarmKind::Rejections => self.rejections(u64::MAX),
            AlarmKind::QueueWait => self.queue_wait(Duration::MAX),
            AlarmKind::RunTime => self.run_time(Duration::MAX),
            AlarmKind::Stall => self.stall(Duration::MAX),
        }
    }

    /// With every key set.
    pub(crate) fn or_defaults(self) -> Self {
        let defaults = (AlarmKind::ALL.into_iter().fold(Self::new(), Self::off))
            .queue_fill(0.8)
            .rejections(1)
            .interrupt_long_runs(false)
            .stall(Duration::from_secs(60))
            .silence(Duration::from_secs(300));
        self.or(&defaults)
    }

    pub(crate) fn validate(&self) -> Result<(), ConfigError> {
        let is_valid = |share: &f64| *share > 0.0 && *share <= 1.0 || *share == f64::INFINITY;
        for (key, share) in [("activity", self.activity), ("queue_fill", self.queue_fill)] {
            if let Some(share) = share.filter(|share| !is_valid(share)) {
                return Err(ConfigError::new(format!(
                    "{key} is {share}; it is a share above 0 and up to 1, so 80% is 0.8"
                )));
            }
        }
        let zeros = [
            ("rejections", self.rejections == Some(0)),
            ("queue_wait", self.queue_wait == Some(Duration::ZERO)),
            ("run_time", self.run_time == Some(Duration::ZERO)),
            ("stall", self.stall == Some(Duration::ZERO)),
        ];
        match zeros.into_iter().find(|&(_, is_zero)| is_zero) {
            Some((key, _)) => Err(ConfigError::new(format!(
                "{key} is 0, so its alarm would always fire; raise it, or turn it off"
            ))),
            None => Ok(()),
        }
    }
}
