//! Points in time that cannot overflow.

use crate::sync;
use std::time::{Duration, Instant, SystemTime};

/// A point in time, in nanoseconds from the process's first look at a clock. On the wall clock
/// it counts from the Unix epoch.
///
/// Unlike an `Instant` it takes any `Duration`: all that lies beyond 584 years is [`Self::NEVER`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(u64);

impl Moment {
    /// No clock is earlier.
    pub const ORIGIN: Self = Self(0);
    /// No clock gets this far.
    pub const NEVER: Self = Self(u64::MAX);
    /// The last moment before never.
    pub(super) const LAST: Self = Self(u64::MAX - 1);

    /// The moment that comes `delay` later.
    #[inline]
    #[must_use]
    pub fn after(self, delay: Duration) -> Self {
        let nanos = u64::try_from(delay.as_nanos()).unwrap_or(u64::MAX);
        Self(self.0.saturating_add(nanos))
    }

    /// The time from `earlier` to this moment: zero if it is not earlier, `Duration::MAX` to never.
    #[inline]
    pub fn since(self, earlier: Self) -> Duration {
        match self {
            Self::NEVER => Duration::MAX,
            _ => Duration::from_nanos(self.0.saturating_sub(earlier.0)),
        }
    }

    /// The same on the monotonic clock. It must not be never.
    pub(crate) fn to_instant(self) -> Instant {
        sync::origin() + self.since(Self::ORIGIN)
    }

    /// The same on the wall clock, unless it is never.
    pub fn to_system_time(self) -> Option<SystemTime> {
        SystemTime::UNIX_EPOCH.checked_add(self.since(Self::ORIGIN))
    }

    /// The form in which an atomic can hold it.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The inverse of [`Self::to_bits`].
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

impl From<Instant> for Moment {
    fn from(instant: Instant) -> Self {
        Self::ORIGIN.after(instant.saturating_duration_since(sync::origin()))
    }
}

impl From<SystemTime> for Moment {
    fn from(time: SystemTime) -> Self {
        Self::ORIGIN.after((time.duration_since(SystemTime::UNIX_EPOCH)).unwrap_or_default())
    }
}
