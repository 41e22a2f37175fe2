//! When a periodic task runs next.

use std::borrow::Cow;
use std::time::Duration;

/// How a task repeats, for [`schedule_periodic`](crate::ScheduledExecutorExt::schedule_periodic).
///
/// Runs of one task never overlap.
///
/// ```
/// use executor_core::{MissedTicks, Periodic};
/// use std::time::Duration;
///
/// let heartbeat = Periodic::fixed_rate(Duration::from_secs(5))
///     .with_name("heartbeat")
///     .with_missed_ticks(MissedTicks::Skip)
///     .continue_after_panic(true);
/// assert_eq!(heartbeat.period(), Duration::from_secs(5));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Periodic {
    period: Duration,
    is_fixed_rate: bool,
    missed_ticks: MissedTicks,
    pub(super) survives_panics: bool,
    name: Option<Cow<'static, str>>,
}

/// What a fixed-rate task does when a run ends after the next one was due.
///
/// With a period of 10, and the run that was due at 10 ending at 35, the next are due at:
///
/// | | |
/// |---|---|
/// | `Burst` | 20, 30, 40, 50, so the first two start at once |
/// | `Skip` | 40, 50 |
/// | `Delay` | 45, 55 |
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MissedTicks {
    /// Makes up every missed run, back to back, as the JDK does.
    #[default]
    Burst,
    /// Leaves the missed runs out, and keeps to the original times.
    Skip,
    /// Leaves them out, and starts counting afresh from the late run's end.
    Delay,
}

impl Periodic {
    /// Each run is due one `period` after the last was due, so the task never drifts.
    pub fn fixed_rate(period: Duration) -> Self {
        Self {
            period,
            is_fixed_rate: true,
            missed_ticks: MissedTicks::default(),
            survives_panics: false,
            name: None,
        }
    }

    /// Each run is due `delay` after the last has ended, so none is ever missed.
    pub fn fixed_delay(delay: Duration) -> Self {
        Self {
            is_fixed_rate: false,
            ..Self::fixed_rate(delay)
        }
    }

    /// Says what a fixed rate does about runs that it has missed.
    pub fn with_missed_ticks(mut self, missed_ticks: MissedTicks) -> Self {
        self.missed_ticks = missed_ticks;
        self
    }

    /// Names the task for hooks and panic reports.
    pub fn with_name(mut self, name: impl Into<Cow<'static, str>>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Lets the task run again after a panic. By default a panic ends it, and goes to its handle.
    /// Either way the panic is also reported at once, to the hooks and to `tracing`.
    pub fn continue_after_panic(mut self, continues: bool) -> Self {
        self.survives_panics = continues;
        self
    }

    /// The period, or the delay between runs.
    pub fn period(&self) -> Duration {
        self.period
    }

    /// The task's name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    #[doc(hidden)]
    pub fn task_name(&self) -> Option<Cow<'static, str>> {
        self.name.clone()
    }

    /// For your own scheduler: when the next run is due, given when the last was `due` and when it
    /// `ended`. All three count from any one origin.
    pub fn next_due(&self, due: Duration, ended: Duration) -> Duration {
        const NANOS: u128 = 1_000_000_000;
        let on_time = due.saturating_add(self.period);
        let afresh = ended.saturating_add(self.period);
        match self.missed_ticks {
            _ if !self.is_fixed_rate => afresh,
            _ if on_time >= ended || self.period.is_zero() => on_time,
            MissedTicks::Burst => on_time,
            MissedTicks::Delay => afresh,
            MissedTicks::Skip => {
                let late = (ended - due).as_nanos() % self.period.as_nanos();
                afresh - Duration::new((late / NANOS) as u64, (late % NANOS) as u32)
            }
        }
    }
}
