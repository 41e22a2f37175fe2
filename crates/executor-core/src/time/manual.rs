//! The clock that tests move by hand.

use super::moment::Moment;
use crate::sync::Ordering::{Acquire, Release};
use crate::sync::{self, Arc, AtomicU64, Mutex, Parker};
use std::fmt;
use std::time::{Duration, Instant, SystemTime};

/// Time that stands still until a test moves it. It drives timers and keep-alive.
///
/// Clones share one time. Timeouts that a caller passes to a wait, such as `await_termination`,
/// stay in real time, so a test that goes wrong still ends.
///
/// ```
/// use executor_core::ManualClock;
/// use std::time::Duration;
///
/// let clock = ManualClock::new();
/// let start = clock.now();
/// clock.advance(Duration::from_secs(3600));
/// assert_eq!(clock.now() - start, Duration::from_secs(3600));
/// ```
#[derive(Clone)]
pub struct ManualClock(Arc<Shared>);

struct Shared {
    /// Written only under the lock of `sleepers`, so that no thread sleeps through its deadline.
    now: AtomicU64,
    /// The wall clock. It is written under the same lock.
    wall: AtomicU64,
    sleepers: Mutex<Vec<Sleeper>>,
}

struct Sleeper {
    parker: Arc<Parker>,
    deadline: Moment,
}

impl ManualClock {
    /// A clock that is stopped at the present.
    pub fn new() -> Self {
        Self(Arc::new(Shared {
            now: AtomicU64::new(Moment::ORIGIN.after(sync::elapsed()).to_bits()),
            wall: AtomicU64::new(Moment::from(SystemTime::now()).to_bits()),
            sleepers: Mutex::default(),
        }))
    }

    /// The current time.
    pub fn now(&self) -> Instant {
        self.moment().to_instant()
    }

    /// The current time on the wall clock.
    pub fn system_time(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_nanos(self.0.wall.load(Acquire))
    }

    /// Sets the wall clock, forwards or back, and leaves the monotonic clock where it is: what an
    /// administrator does, or a suspended machine on Linux. It keeps to the years 1970 to 2554.
    ///
    /// As on a real machine, nobody is woken. A scheduler notices in its `await_quiescence`, or
    /// once this clock has been advanced by a second.
    pub fn set_system_time(&self, time: SystemTime) {
        let _sleepers = self.0.sleepers.lock();
        self.set_wall(time.into());
    }

    fn set_wall(&self, time: Moment) {
        self.0.wall.store(time.min(Moment::LAST).to_bits(), Release);
    }

    /// Moves both clocks forward and wakes the threads whose deadline has come, without waiting for
    /// them. The clock stops for good after 584 years; a delay of `Duration::MAX` never ends.
    pub fn advance(&self, by: Duration) {
        let sleepers = self.0.sleepers.lock();
        let now = self.moment().after(by).min(Moment::LAST);
        self.set_wall(Moment::from(self.system_time()).after(by));
        self.0.now.store(now.to_bits(), Release);
        for sleeper in sleepers.iter().filter(|sleeper| sleeper.deadline <= now) {
            sleeper.parker.unpark();
        }
    }

    /// How many threads are asleep on this clock, with or without a deadline: for an executor,
    /// its idle workers.
    ///
    /// A thread stops counting as soon as something wakes it, before it runs. So when every
    /// worker is counted, nothing more will happen until the test does something.
    pub fn sleepers(&self) -> usize {
        let sleepers = self.0.sleepers.lock();
        let asleep = |sleeper: &&Sleeper| !sleeper.parker.has_permit();
        sleepers.iter().filter(asleep).count()
    }

    /// Whether `other` is a clone of this clock.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    #[inline]
    pub(crate) fn moment(&self) -> Moment {
        Moment::from_bits(self.0.now.load(Acquire))
    }

    pub(super) fn park(&self, parker: &Arc<Parker>, deadline: Moment) {
        let mut sleepers = self.0.sleepers.lock();
        if deadline <= self.moment() {
            return;
        }
        sleepers.push(Sleeper {
            parker: Arc::clone(parker),
            deadline,
        });
        drop(sleepers);

        parker.await_permit();
        // Leave the list first: a listed thread without a permit counts as asleep.
        (self.0.sleepers.lock()).retain(|sleeper| !Arc::ptr_eq(&sleeper.parker, parker));
        parker.use_permit();
    }
}

impl Default for ManualClock {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for ManualClock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("ManualClock").field("now", &self.now())).finish_non_exhaustive()
    }
}
