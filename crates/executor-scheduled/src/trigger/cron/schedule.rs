//! A cron expression in a time zone, and what it does when the clocks change.

use super::error::CronError;
use super::pattern::{CronDialect, Pattern};
use crate::trigger::next_run::{ClockReading, LastRun, NextRun, Trigger};
use executor_core::MissedTicks;
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use std::fmt;
use std::time::SystemTime;

const SECOND: SignedDuration = SignedDuration::from_secs(1);

/// A [`Trigger`] that follows the calendar in a time zone.
///
/// ```
/// use executor_scheduled::{ScheduledThreadPoolExecutor, trigger::Cron};
///
/// let scheduler = ScheduledThreadPoolExecutor::builder().build()?;
/// let nightly = Cron::new("30 2 * * *", "Europe/Amsterdam")?;
/// let backup = scheduler.schedule_series(nightly, || println!("backing up"))?;
/// assert!(backup.next_run().is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// The fields are second (optional), minute, hour, day of the month, month and weekday. They take
/// lists, ranges, steps, names such as `JAN` and `MON`, and `?`, `L`, `W` and `#`. There are
/// nicknames such as `@daily`.
///
/// # When the clocks change
///
/// A time of day that is skipped runs once, as the gap ends. One that is repeated runs the first
/// time only. An expression that matches every hour of the day runs in each real hour.
#[derive(Clone)]
pub struct Cron {
    expression: String,
    pattern: Pattern,
    zone: TimeZone,
    /// `None` makes up all missed runs with one.
    missed_ticks: Option<MissedTicks>,
}

impl Cron {
    /// Reads `expression` in `zone`, which is an IANA name such as `"Europe/Paris"` or `"UTC"`.
    ///
    /// Five fields follow a crontab's rules, and six follow Spring's: in both, 0 and 7 are Sunday.
    /// Six fields whose meaning depends on the [dialect](CronDialect) are refused: a numbered
    /// weekday beside a `?`, or both a day of the month and a weekday.
    pub fn new(expression: &str, zone: &str) -> Result<Self, CronError> {
        Self::parse(expression, zone, None)
    }

    /// Like [`new`](Self::new), by the rules of `dialect`.
    pub fn with_dialect(
        expression: &str,
        zone: &str,
        dialect: CronDialect,
    ) -> Result<Self, CronError> {
        Self::parse(expression, zone, Some(dialect))
    }

    fn parse(
        expression: &str,
        zone: &str,
        dialect: Option<CronDialect>,
    ) -> Result<Self, CronError> {
        let unknown = |cause: String| CronError::UnknownZone {
            zone: zone.to_owned(),
            cause,
        };
        let pattern = Pattern::parse(expression, dialect)?;
        let zone = TimeZone::get(zone).map_err(|cause| unknown(cause.to_string()))?;
        if zone.is_unknown() {
            return Err(unknown("that name stands for no zone".to_owned()));
        }
        Ok(Self {
            expression: expression.to_owned(),
            pattern,
            zone,
            missed_ticks: None,
        })
    }

    /// Says what becomes of times that pass during a run, or while the machine is suspended.
    ///
    /// By default one run, as soon as possible, stands for them all. `Burst` makes up each of them.
    /// `Skip` and `Delay` leave them out; as with a fixed rate, the run that was next still starts.
    #[must_use]
    pub fn with_missed_ticks(mut self, missed_ticks: MissedTicks) -> Self {
        self.missed_ticks = Some(missed_ticks);
        self
    }

    /// The first time of the schedule that is later than `after`. It is `None` only for a time that
    /// is thousands of years away.
    pub fn next_after(&self, after: SystemTime) -> Option<SystemTime> {
        let nanos = Timestamp::try_from(after).ok()?.as_nanosecond();
        let second = i64::try_from(nanos.div_euclid(1_000_000_000)).ok()?;
        let found = self.first_from(Timestamp::from_second(second + 1).ok()?)?;
        found.try_into().ok()
    }

    /// Searches one stretch of constant offset at a time, in which local time has no surprises.
    fn first_from(&self, mut start: Timestamp) -> Option<Timestamp> {
        let is_hourly = self.pattern.is_hourly();
        loop {
            // With the offset of a second earlier, a gap that ends at `start` is still ahead.
            let before = start.checked_sub(SECOND).ok()?;
            let offset = self.zone.to_offset(before);
            let local = self.pattern.first_from(offset.to_datetime(start))?;
            let found = offset.to_timestamp(local).ok()?;
            let change = self.zone.following(before).next();
            let Some(change) = change.filter(|change| change.timestamp() <= found) else {
                let is_repeat = matches!(
                    self.zone.to_ambiguous_timestamp(local).offset(),
                    AmbiguousOffset::Fold { after, .. } if after == offset
                );
                if is_hourly || !is_repeat {
                    return Some(found);
                }
                start = found.checked_add(SECOND).ok()?;
                continue;
            };
            let (at, jump) = (
                change.timestamp(),
                change.offset().seconds() - offset.seconds(),
            );
            let resumed = change.offset().to_datetime(at);
            // After a jump of whole hours, an hourly job has missed no real hour.
            let was_skipped = local < resumed && !(is_hourly && jump % 3600 == 0);
            let matches_now = self.pattern.first_from(resumed) == Some(resumed);
            if was_skipped || matches_now && (is_hourly || jump >= 0) {
                return Some(at);
            }
            start = at.checked_add(SECOND).ok()?;
        }
    }
}

impl Trigger for Cron {
    fn next_run(&mut self, now: ClockReading, last: Option<&LastRun>) -> Option<NextRun> {
        let after = last.map_or(now.system_time, |last| {
            let served_until = match self.missed_ticks {
                None => last.started,
                Some(MissedTicks::Burst) => last.planned,
                Some(_) => last.ended,
            };
            // A clock that was set back must not bring the same time round again.
            served_until.system_time.max(last.planned.system_time)
        });
        self.next_after(after).map(NextRun::AtSystemTime)
    }
}

impl fmt::Debug for Cron {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cron")
            .field("expression", &self.expression)
            .field("zone", &self.zone.iana_name())
            .finish_non_exhaustive()
    }
}
