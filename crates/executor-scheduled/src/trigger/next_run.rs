//! The rule that says when a job runs next.

use executor_core::runtime::Due;
use executor_core::{Clock, Periodic};
use std::time::{Duration, Instant, SystemTime};

/// Says when a job runs next, or that it stops. [`Periodic`] and `Cron` are triggers.
///
/// ```
/// use executor_scheduled::trigger::{ClockReading, LastRun, NextRun, Trigger};
/// use std::time::Duration;
///
/// /// Rests nine times as long as the job ran, so that it takes a tenth of a thread.
/// struct TenPercent;
///
/// impl Trigger for TenPercent {
///     fn next_run(&mut self, _: ClockReading, last: Option<&LastRun>) -> Option<NextRun> {
///         let took = last.map_or(Duration::ZERO, |run| run.ended.instant - run.started.instant);
///         Some(NextRun::After(9 * took))
///     }
/// }
/// ```
pub trait Trigger: Send + 'static {
    /// The time of the next run, or `None` to end the series. A time in the past means at once.
    ///
    /// It is called with no `last` when the trigger comes into use, and then after each run that it
    /// has planned. No lock is held. A panic after a run is reported, and ends the series.
    fn next_run(&mut self, now: ClockReading, last: Option<&LastRun>) -> Option<NextRun>;

    /// The [`Periodic`] that this is, also through a box.
    #[doc(hidden)]
    fn as_periodic(&self) -> Option<&Periodic> {
        None
    }
}

/// A [`Trigger`]'s answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum NextRun {
    /// This long from now, on the monotonic clock. `Duration::MAX` is never.
    After(Duration),
    /// When the monotonic clock reaches this.
    At(Instant),
    /// When the wall clock reaches this, however it is set meanwhile.
    AtSystemTime(SystemTime),
}

impl NextRun {
    /// A deadline that no longer depends on when it is used.
    pub(super) fn due(self, clock: &Clock) -> Due {
        match self {
            Self::After(delay) => Due::At(clock.moment().after(delay)),
            Self::At(instant) => Due::At(instant.into()),
            Self::AtSystemTime(time) => Due::AtWall(time.into()),
        }
    }
}

/// One moment, as both of a scheduler's clocks show it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClockReading {
    /// On the monotonic clock, for lengths of time.
    pub instant: Instant,
    /// On the wall clock, for the calendar. It may go backwards.
    pub system_time: SystemTime,
}

impl ClockReading {
    /// The present on `clock`.
    pub fn now(clock: &Clock) -> Self {
        Self {
            instant: clock.now(),
            system_time: clock.system_time(),
        }
    }
}

/// The last run that a [`Trigger`] planned.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct LastRun {
    /// When it was due. This is exact on the clock that the trigger chose.
    pub planned: ClockReading,
    /// When it started.
    pub started: ClockReading,
    /// When it returned or panicked.
    pub ended: ClockReading,
}

impl LastRun {
    /// Describes a run, for the tests of your own trigger.
    pub fn new(planned: ClockReading, started: ClockReading, ended: ClockReading) -> Self {
        Self {
            planned,
            started,
            ended,
        }
    }
}

/// The first run is one period away, unless [`Series::first_run`](super::Series) says otherwise.
impl Trigger for Periodic {
    fn next_run(&mut self, _: ClockReading, last: Option<&LastRun>) -> Option<NextRun> {
        let Some(LastRun { planned, ended, .. }) = last else {
            return Some(NextRun::After(self.period()));
        };
        let gap = self.next_due(Duration::ZERO, ended.instant - planned.instant);
        let next = planned.instant.checked_add(gap);
        Some(next.map_or(NextRun::After(Duration::MAX), NextRun::At))
    }

    fn as_periodic(&self) -> Option<&Periodic> {
        Some(self)
    }
}

impl Trigger for Box<dyn Trigger> {
    fn next_run(&mut self, now: ClockReading, last: Option<&LastRun>) -> Option<NextRun> {
        (**self).next_run(now, last)
    }

    fn as_periodic(&self) -> Option<&Periodic> {
        (**self).as_periodic()
    }
}
