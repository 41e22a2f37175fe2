//! What a scheduled task keeps beside its state, and the bodies that go with it.

use super::due::Due;
use super::periodic::Periodic;
use crate::error::Panic;
use crate::propagate::Captured;
use crate::sync::Ordering::Relaxed;
use crate::sync::{Arc, AtomicU64, Mutex, OnceArc};
use crate::task::{Body, RawTask, RunRef};
use crate::time::{Clock, Moment};
use std::fmt;
use std::ops::ControlFlow;
use std::pin::Pin;
use std::time::Duration;

/// The scheduler, as its timers see it.
pub trait TimerQueue: Send + Sync {
    /// The timer has been cancelled while it was not running. Returns it, if it leaves the queue.
    fn remove_cancelled(&self, timer: &RawTask) -> Option<RunRef<Timer>>;

    /// How long until it is due; zero if it is not waiting.
    fn time_left(&self, timer: &RawTask) -> Duration;

    /// Moves it, if it is waiting.
    fn reschedule(&self, timer: &RawTask<Timer>, delay: Duration) -> bool;

    /// The run that was `due` is over, and the task wants another.
    fn repeat(&self, timer: RunRef<Timer>, due: Moment);
}

/// A timer's scheduler, and the settings that few timers have. Plain one-off timers all share one.
pub struct TimerContext {
    /// The scheduler.
    pub queue: Arc<dyn TimerQueue>,
    /// How the task repeats, if it does.
    pub periodic: Option<Periodic>,
    /// Says when the next run is due, in place of `periodic`. It is called under the queue's lock.
    pub next_due: Option<Box<dyn Fn() -> Due + Send + Sync>>,
    /// The context in which it runs. It is here only while the timer waits, because a handle may
    /// long outlive the task.
    pub captured: Option<Mutex<Option<Captured>>>,
}

/// The part of a scheduled task's cell that is the scheduler's. A million may be pending, so it is
/// small.
#[derive(Debug)]
pub struct Timer {
    /// It is set when one of this workspace's schedulers is given the task.
    pub context: OnceArc<TimerContext>,
    /// Breaks ties between equal deadlines. With no context, it is the delay that was asked for.
    pub sequence: AtomicU64,
}

impl Timer {
    /// Its scheduler, if that is one of this workspace's.
    #[inline]
    pub fn queue(&self) -> Option<&dyn TimerQueue> {
        Some(&*self.context.get()?.queue)
    }

    /// How it repeats, if it does.
    #[inline]
    pub fn periodic(&self) -> Option<&Periodic> {
        self.context.get()?.periodic.as_ref()
    }

    /// When it is due again after the run that was `due`, which has just ended.
    pub fn next_due(&self, due: Moment, clock: &Clock) -> Due {
        if let Some(next_due) = self.context.get().and_then(|it| it.next_due.as_ref()) {
            return next_due();
        }
        let (due, ended) = (
            due.since(Moment::ORIGIN),
            clock.moment().since(Moment::ORIGIN),
        );
        let next = (self.periodic()).map_or(Duration::MAX, |it| it.next_due(due, ended));
        Due::At(Moment::ORIGIN.after(next))
    }

    /// Exchanges its captured context. Dropping one is user code.
    #[inline]
    pub fn replace_captured(&self, captured: Option<Captured>) -> Option<Captured> {
        std::mem::replace(&mut self.context.get()?.captured.as_ref()?.lock(), captured)
    }
}

impl RawTask<Timer> {
    pub(super) fn time_left(&self) -> Duration {
        match self.shared().queue() {
            _ if self.is_done() => Duration::ZERO,
            Some(queue) => queue.time_left(self.erased()),
            None => Moment::from_bits(self.shared().sequence.load(Relaxed)).since(Moment::ORIGIN),
        }
    }

    #[inline]
    fn withdraw(&self) -> Option<RunRef<Timer>> {
        let removed = self.shared().queue()?.remove_cancelled(self.erased());
        self.shared().replace_captured(None);
        removed
    }
}

impl fmt::Debug for TimerContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("TimerContext")
            .field("periodic", &self.periodic))
        .finish_non_exhaustive()
    }
}

/// A closure that is called once.
pub(super) struct OneOff<F>(pub(super) Option<F>);

impl<F> Unpin for OneOff<F> {}

impl<T: Send, F: FnOnce() -> T + Send> Body for OneOff<F> {
    type Output = T;
    type Shared = Timer;

    fn step(mut self: Pin<&mut Self>, _: &RawTask<Timer>) -> Option<T> {
        self.0.take().map(|f| f())
    }

    fn withdraw(raw: &RawTask<Timer>) -> Option<RunRef<Timer>> {
        raw.withdraw()
    }
}

/// A closure that is called until it breaks.
pub(super) struct Repeated<F> {
    pub(super) run: F,
    pub(super) survives_panics: bool,
}

impl<F> Unpin for Repeated<F> {}

impl<T: Send, F: FnMut() -> ControlFlow<T> + Send> Body for Repeated<F> {
    type Output = T;
    type Shared = Timer;

    fn step(mut self: Pin<&mut Self>, _: &RawTask<Timer>) -> Option<T> {
        (self.run)().break_value()
    }

    /// Such a task's handle is usually kept only to cancel it, so nobody would find a panic there.
    fn panicked(&self, panic: Panic) -> Option<Panic> {
        Some(panic.report_now()).filter(|_| !self.survives_panics)
    }

    fn withdraw(raw: &RawTask<Timer>) -> Option<RunRef<Timer>> {
        raw.withdraw()
    }
}
