//! The terms of one blocking call: until when it may sleep, and what may cut it short.

use super::interrupt_watch::{InterruptWatch, is_requested};
use crate::error::WaitError;
use crate::notify::latch::Latch;
use crate::sync::{Arc, Parker};
use crate::time::simulation::{self, Awaited};
use crate::time::{Clock, Moment, SYSTEM_CLOCK};
use std::fmt;
use std::task::Waker;
use std::time::Duration;

/// The terms of one blocking call on this thread. Each deadline and interrupt goes through one.
///
/// Put [`waker`](Self::waker) where the awaited event will find it, then call
/// [`park`](Self::park) in a loop around the condition.
pub struct Wait<'a> {
    clock: &'a Clock,
    deadline: Moment,
    cut_short: CutShort<'a>,
    parker: Option<Arc<Parker>>,
    pub(super) pace: Pace,
    awaited: Awaited,
}

/// What a waiter does before it sleeps.
#[derive(Clone, Copy)]
pub(super) enum Pace {
    /// It spins, if that has been paying off.
    Spin,
    /// The same, after letting the other end of a stream get ahead.
    Stream,
    /// Nothing.
    Sleep,
}

enum CutShort<'a> {
    Never,
    /// The watch is started only when the thread is about to sleep.
    ByInterrupt(Option<InterruptWatch>),
    When(&'a dyn Fn() -> bool),
}

impl<'a> Wait<'a> {
    #[inline]
    fn new(clock: &'a Clock, deadline: Moment, cut_short: CutShort<'a>) -> Self {
        Self {
            clock,
            deadline,
            cut_short,
            parker: None,
            pace: Pace::Spin,
            awaited: Awaited::default(),
        }
    }

    /// Says what it waits for, in words that follow "waits for" in the report of a deadlock.
    #[inline]
    #[must_use]
    #[cfg_attr(not(feature = "fibers"), allow(unused_mut))]
    pub fn described_as(mut self, _description: &'static str) -> Self {
        #[cfg(feature = "fibers")]
        self.awaited.description.replace(_description);
        self
    }

    /// Notes the cell of the task that it waits for, for the same report.
    #[inline]
    pub(crate) fn set_awaited_task(&mut self, _cell: *const ()) {
        #[cfg(feature = "fibers")]
        self.awaited.task.replace(_cell.addr());
    }

    /// A wait that never fails.
    #[inline]
    pub fn uninterruptible() -> Self {
        Self::new(&SYSTEM_CLOCK, Moment::NEVER, CutShort::Never)
    }

    /// The wait for a lock. It can happen in the middle of another wait, whose wake-up it must not
    /// use up, so it has a parker of its own.
    pub(super) fn for_lock(timeout: Duration) -> Self {
        Self {
            deadline: SYSTEM_CLOCK.deadline(timeout),
            parker: Some(Parker::fresh()),
            pace: Pace::Sleep,
            ..Self::uninterruptible()
        }
    }

    /// Ends after `timeout` of real time, or when the running task is interrupted.
    pub fn interruptible(timeout: Duration) -> Self {
        Self::interruptible_on(&SYSTEM_CLOCK, timeout)
    }

    /// The same on any clock.
    pub fn interruptible_on(clock: &'a Clock, timeout: Duration) -> Self {
        let deadline = clock.deadline(timeout);
        Self::new(clock, deadline, CutShort::ByInterrupt(None))
    }

    /// An idle worker's wait. It ends as if interrupted when `recalled` is true, and whoever
    /// makes that true must wake this thread.
    #[inline]
    pub fn idle(clock: &'a Clock, deadline: Moment, recalled: &'a dyn Fn() -> bool) -> Self {
        Self::new(clock, deadline, CutShort::When(recalled))
    }

    /// Says whether the waiter has caught up with a stream of items. If so, it lets the other end
    /// get ahead before it looks again.
    #[inline]
    pub fn set_in_stream(&mut self, is_in_stream: bool) {
        // That pace depends on real time, and a simulation must not.
        self.pace = if is_in_stream && !simulation::is_on_fiber() {
            Pace::Stream
        } else {
            Pace::Spin
        };
    }

    pub(super) fn is_untimed(&self) -> bool {
        self.deadline == Moment::NEVER
    }

    fn parker(&mut self) -> &Arc<Parker> {
        self.parker.get_or_insert_with(simulation::parker)
    }

    /// Wakes this thread.
    pub fn waker(&mut self) -> Waker {
        Arc::clone(self.parker()).into()
    }

    /// Fails if the wait is over.
    #[inline]
    pub fn check(&self) -> Result<(), WaitError> {
        let is_cut_short = match self.cut_short {
            CutShort::Never => false,
            CutShort::ByInterrupt(_) => is_requested(),
            CutShort::When(recalled) => recalled(),
        };
        if is_cut_short {
            return Err(WaitError::Interrupted);
        }
        if self.deadline != Moment::NEVER && self.deadline <= self.clock.moment() {
            return Err(WaitError::TimedOut);
        }
        Ok(())
    }

    /// Fails if the wait is over, and otherwise sleeps until something may have changed.
    pub fn park(&mut self) -> Result<(), WaitError> {
        self.park_until(Moment::NEVER)
    }

    /// Like [`park`](Self::park), but returns by `alarm` on this wait's clock.
    pub fn park_until(&mut self, alarm: Moment) -> Result<(), WaitError> {
        self.prepare_to_sleep()?;
        let (clock, alarm, awaited) = (self.clock, alarm.min(self.deadline), self.awaited);
        clock.park(self.parker(), alarm, awaited);
        Ok(())
    }

    /// Like [`park`](Self::park), but returns after `length` of real time, which is short.
    pub fn nap(&mut self, length: Duration) -> Result<(), WaitError> {
        self.prepare_to_sleep()?;
        let length = length.min(self.deadline.since(self.clock.moment()));
        self.parker().nap(length);
        Ok(())
    }

    /// Parks until `condition` holds.
    pub fn until(&mut self, mut condition: impl FnMut() -> bool) -> Result<(), WaitError> {
        while !condition() {
            self.park()?;
        }
        Ok(())
    }

    fn prepare_to_sleep(&mut self) -> Result<(), WaitError> {
        if let CutShort::ByInterrupt(None) = self.cut_short {
            self.cut_short = CutShort::ByInterrupt(Some(InterruptWatch::start(&self.waker())));
        }
        self.check()
    }
}

impl Latch {
    /// Sleeps until it is set.
    pub fn wait(&self, wait: &mut Wait<'_>) -> Result<(), WaitError> {
        if self.is_set() {
            return Ok(());
        }
        let _subscription = self.subscribe(wait.waker());
        wait.until(|| self.is_set())
    }
}

impl fmt::Debug for Wait<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Wait").field("deadline", &self.deadline)).finish_non_exhaustive()
    }
}
