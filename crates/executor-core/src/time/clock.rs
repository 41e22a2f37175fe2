//! The source of time for an executor.

use super::manual::ManualClock;
use super::moment::Moment;
use super::simulation::{self, Awaited, Suspension};
use crate::sync::{self, Arc, Parker};
use std::time::{Duration, Instant, SystemTime};

pub(crate) static SYSTEM_CLOCK: Clock = Clock::system();

/// Where an executor reads the time. The default is the system's clocks.
///
/// ```
/// use executor_core::{Clock, ManualClock};
/// use std::time::Duration;
///
/// let manual = ManualClock::new();
/// let clock = Clock::from(manual.clone());
/// let start = clock.now();
/// manual.advance(Duration::from_secs(60));
/// assert_eq!(clock.now() - start, Duration::from_secs(60));
/// ```
#[derive(Debug, Clone, Default)]
pub struct Clock {
    manual: Option<ManualClock>,
}

impl Clock {
    /// The system's monotonic clock, and its wall clock. In a simulation, such as that of the crate
    /// `executor-deterministic`, they are the simulation's.
    pub const fn system() -> Self {
        Self { manual: None }
    }

    /// The current time on the monotonic clock.
    pub fn now(&self) -> Instant {
        self.moment().to_instant()
    }

    /// The current time on the wall clock, which may be set forwards or back.
    pub fn system_time(&self) -> SystemTime {
        match (&self.manual, simulation::current()) {
            (Some(manual), _) => manual.system_time(),
            (None, Some(fiber)) => fiber.clock().system_time(),
            (None, None) => SystemTime::now(),
        }
    }

    #[doc(hidden)]
    pub fn wall_moment(&self) -> Moment {
        self.system_time().into()
    }

    #[doc(hidden)]
    #[inline]
    pub fn moment(&self) -> Moment {
        match &self.manual {
            Some(manual) => manual.moment(),
            None => match simulation::current() {
                Some(fiber) => fiber.clock().moment(),
                None => Moment::ORIGIN.after(sync::elapsed()),
            },
        }
    }

    /// The time, if only a test can move it. Reading such a clock costs next to nothing.
    #[doc(hidden)]
    #[inline]
    pub fn manual_moment(&self) -> Option<Moment> {
        self.manual.as_ref().map(ManualClock::moment)
    }

    /// When `timeout` runs out. An endless one does not read the clock.
    #[inline]
    pub(crate) fn deadline(&self, timeout: Duration) -> Moment {
        match timeout {
            Duration::MAX => Moment::NEVER,
            _ => self.moment().after(timeout),
        }
    }

    /// Whether it was made from `manual`.
    pub(crate) fn is(&self, manual: &ManualClock) -> bool {
        self.manual.as_ref().is_some_and(|own| own.is(manual))
    }

    /// Parks the calling fiber, or else the thread, until `deadline` at the latest.
    pub(crate) fn park(&self, parker: &Arc<Parker>, deadline: Moment, awaited: Awaited) {
        if let Some(fiber) = simulation::current() {
            fiber.suspend(Suspension {
                parker: Arc::clone(parker),
                clock: self.manual.as_ref().unwrap_or(fiber.clock()).clone(),
                deadline,
                awaited,
            });
            return parker.use_permit();
        }
        match &self.manual {
            Some(manual) => manual.park(parker, deadline),
            None if deadline == Moment::NEVER => parker.park(None),
            None => match deadline.since(self.moment()) {
                // The kernel would sleep even for this.
                Duration::ZERO => {}
                timeout => parker.park(Some(timeout)),
            },
        }
    }
}

impl From<ManualClock> for Clock {
    fn from(manual: ManualClock) -> Self {
        Self {
            manual: Some(manual),
        }
    }
}
