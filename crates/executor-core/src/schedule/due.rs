//! The ways to say when a task is due.

use crate::time::{Clock, Moment};
use std::time::Duration;

/// When a task is due.
#[derive(Debug, Clone, Copy)]
pub enum Due {
    /// This many nanoseconds after it is queued; `u64::MAX` is never.
    After(u64),
    /// At this time on the scheduler's monotonic clock.
    At(Moment),
    /// At this time on its wall clock.
    AtWall(Moment),
}

impl Due {
    /// After `delay`.
    #[inline]
    pub fn after(delay: Duration) -> Self {
        Self::After(Moment::ORIGIN.after(delay).to_bits())
    }

    /// The time on the monotonic `clock`, which reads `now`, if nobody sets the wall clock.
    #[inline]
    pub fn moment(self, now: Moment, clock: &Clock) -> Moment {
        match self {
            Self::After(nanos) => Moment::from_bits(now.to_bits().saturating_add(nanos)),
            Self::At(moment) => moment,
            Self::AtWall(time) => now.after(time.since(clock.wall_moment())),
        }
    }

    /// How long it is from now; zero if it has passed.
    pub fn time_left(self, clock: &Clock) -> Duration {
        let now = match self {
            Self::At(_) => clock.moment(),
            _ => Moment::ORIGIN,
        };
        self.moment(now, clock).since(now)
    }
}
