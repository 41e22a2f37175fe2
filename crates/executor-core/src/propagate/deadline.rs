//! The time after which a task is of no use.

use crate::time::{Clock, Moment, SYSTEM_CLOCK, simulation};
use std::time::{Duration, Instant};

/// The time by which a task must have started. If it has not, it never does, and its handle gets
/// [`TaskError::Expired`](crate::TaskError::Expired).
///
/// Give it to one task with [`Task::with_deadline`](crate::Task::with_deadline), or to whatever
/// some code submits with [`scope`](Self::scope). It is read on the executor's clock.
///
/// ```
/// use executor_core::{Deadline, DirectExecutor, TaskError, prelude::*};
/// use std::time::Duration;
///
/// let too_late = Deadline::after(Duration::ZERO).scope(|| DirectExecutor.submit(|| 42))?;
/// assert!(matches!(too_late.join(), Err(TaskError::Expired)));
/// # Ok::<(), executor_core::Rejected>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Deadline {
    pub(crate) at: Moment,
    /// When a running task is interrupted. It is later than `at` only after [`Self::earlier`].
    pub(crate) interrupt_at: Moment,
    pub(crate) clock: Clock,
    /// What [`Self::after`] was given, until it is known on which clock that counts.
    timeout: Option<Duration>,
    pub(super) is_inherited: bool,
}

impl Deadline {
    /// A deadline at `instant`.
    pub fn at(instant: Instant) -> Self {
        Self::new(instant.into(), None)
    }

    /// A deadline `timeout` from now. `Duration::MAX` is never. On a manual clock it counts from
    /// the submission.
    pub fn after(timeout: Duration) -> Self {
        // In a simulation the system clock is the manual one already.
        let unplaced = (!simulation::is_on_fiber()).then_some(timeout);
        Self::new(SYSTEM_CLOCK.deadline(timeout), unplaced)
    }

    fn new(at: Moment, timeout: Option<Duration>) -> Self {
        Self {
            at,
            interrupt_at: Moment::NEVER,
            clock: Clock::system(),
            timeout,
            is_inherited: false,
        }
    }

    /// Also [interrupts](crate::interrupt) the task if it is running then. Its handle still gets
    /// what it returns.
    pub fn interrupting(mut self) -> Self {
        self.interrupt_at = self.at;
        self
    }

    /// Passes the deadline on to all that the task submits, to any depth. A task that has one of
    /// its own as well keeps the earlier.
    pub fn inherited(mut self) -> Self {
        self.is_inherited = true;
        self
    }

    /// When it is, unless that is never.
    pub fn instant(&self) -> Option<Instant> {
        (self.at != Moment::NEVER).then(|| self.at.to_instant())
    }

    /// How long until it passes: zero if it has, and `Duration::MAX` if it never will.
    pub fn time_left(&self) -> Duration {
        self.at.since(self.clock.moment())
    }

    /// The same deadline, read on `clock` from now on.
    pub(crate) fn on(mut self, clock: &Clock) -> Self {
        if let Some((timeout, now)) = self.timeout.take().zip(clock.manual_moment()) {
            self.at = now.after(timeout);
            if self.interrupt_at != Moment::NEVER {
                self.interrupt_at = self.at;
            }
        }
        self.clock = clock.clone();
        self
    }

    /// A deadline that keeps both this one and `outer`.
    pub(crate) fn earlier(self, outer: Option<Self>) -> Self {
        let Some(outer) = outer else { return self };
        let timeout = (self.timeout.zip(outer.timeout)).map(|(own, outer)| own.min(outer));
        let own = self.on(&outer.clock);
        Self {
            at: own.at.min(outer.at),
            interrupt_at: own.interrupt_at.min(outer.interrupt_at),
            clock: own.clock,
            timeout,
            is_inherited: own.is_inherited || outer.is_inherited,
        }
    }
}

impl From<Instant> for Deadline {
    fn from(instant: Instant) -> Self {
        Self::at(instant)
    }
}

impl From<Duration> for Deadline {
    fn from(timeout: Duration) -> Self {
        Self::after(timeout)
    }
}
