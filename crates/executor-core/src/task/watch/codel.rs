//! Shedding by delay, after CoDel (Nichols and Jacobson, RFC 8289) as folly applies it to tasks.

use crate::time::Moment;
use std::time::Duration;

/// When an executor counts as overloaded, and drops the tasks that have gone stale.
///
/// It is overloaded once even the shortest wait in an `interval` has been above `target`. Tasks
/// that have then waited more than twice the target never start, and their handles get
/// [`TaskError::Shed`](crate::TaskError::Shed). That lasts until it has shed nothing for an
/// interval. A burst that drains within the interval loses nothing.
///
/// ```
/// use executor_core::Shedding;
/// use std::time::Duration;
///
/// let shedding = Shedding::default().newest_first(true);
/// assert_eq!(shedding.target(), Duration::from_millis(5));
/// assert_eq!(shedding.interval(), Duration::from_millis(100));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[must_use]
#[doc(alias("CoDel", "load shedding"))]
pub struct Shedding {
    target: Duration,
    interval: Duration,
    is_newest_first: bool,
}

impl Shedding {
    /// Sheds once waits have stayed above `target` for `interval`. The target should be longer than
    /// a usual task, and less than half of what callers will wait.
    pub const fn new(target: Duration, interval: Duration) -> Self {
        Self {
            target,
            interval,
            is_newest_first: false,
        }
    }

    /// While overloaded, starts the newest task first, whose caller is the likeliest to be waiting
    /// still. It is off by default. Where the order is strict, and on a scheduler, it has no effect.
    #[doc(alias = "adaptive LIFO")]
    pub const fn newest_first(mut self, newest_first: bool) -> Self {
        self.is_newest_first = newest_first;
        self
    }

    /// The wait that is acceptable for any length of time.
    pub const fn target(&self) -> Duration {
        self.target
    }

    /// How long waits may stay above the target.
    pub const fn interval(&self) -> Duration {
        self.interval
    }

    /// See [`newest_first`](Self::newest_first).
    pub const fn is_newest_first(&self) -> bool {
        self.is_newest_first
    }

    /// Whether a task that has waited so long is shed under overload. Shedding at the target itself
    /// would make the overload seem to be over.
    pub(super) fn is_stale(&self, wait: Duration) -> bool {
        wait > self.target.saturating_mul(2)
    }
}

/// folly's values: a target of 5 ms, and an interval of 100 ms.
impl Default for Shedding {
    fn default() -> Self {
        Self::new(Duration::from_millis(5), Duration::from_millis(100))
    }
}

/// Whether one queue is overloaded.
#[derive(Default)]
pub(super) struct Codel {
    /// Since when every wait has been above the target.
    above_since: Option<Moment>,
    overloaded_until: Option<Moment>,
}

impl Codel {
    /// Notes how long the oldest task has waited, as some task starts. It is the oldest's wait and
    /// not the starting one's, so that starting the newest first does not hide the queue.
    pub(super) fn observe(&mut self, wait: Duration, now: Moment, shedding: &Shedding) {
        if wait <= shedding.target {
            self.above_since = None;
        } else if now.since(*self.above_since.get_or_insert(now)) >= shedding.interval {
            self.prolong(now, shedding);
        }
    }

    /// Notes that the queue has been empty, which is a wait of zero.
    pub(super) fn observe_empty(&mut self) {
        self.above_since = None;
    }

    /// Stays overloaded for another interval. Shedding shortens the waits, and if one short wait
    /// ended it, the queue would grow unchecked for a whole interval each time.
    pub(super) fn prolong(&mut self, now: Moment, shedding: &Shedding) {
        self.overloaded_until = Some(now.after(shedding.interval));
    }

    pub(super) fn is_overloaded(&self, now: Moment) -> bool {
        self.overloaded_until.is_some_and(|until| now <= until)
    }
}
