//! What a scheduled task keeps beside its state, and the bodies that go with it.

use super::Periodic;
use crate::Panic;
use crate::future::{Body, RawTask, RunRef};
use crate::runtime::Moment;
use crate::sync::Ordering::Relaxed;
use crate::sync::{Arc, AtomicU64, Mutex, OnceArc};
use std::fmt;
use std::ops::ControlFlow;
use std::pin::Pin;
use std::time::Duration;
use tracing::Span;

/// The scheduler's side of a timer.
pub trait TimerQueue: Send + Sync {
    /// The timer has been cancelled while it was not running.
    fn cancelled(&self, timer: &RawTask<Timer>);

    /// How long until it is due; zero if it is not waiting.
    fn time_left(&self, timer: &RawTask<Timer>) -> Duration;

    /// Moves it, if it is waiting.
    fn reschedule(&self, timer: &RawTask<Timer>, delay: Duration) -> bool;

    /// The caller is about to join it, and may be the only worker that could run it.
    fn before_join(&self, timer: &RawTask<Timer>);

    /// The run that was `due` is over, and the task wants another.
    fn repeat(&self, run_ref: RunRef<Timer>, due: Moment);
}

/// Where a timer waits, and on what terms. A scheduler's one-off timers all share one.
pub struct Posting {
    /// The scheduler.
    pub queue: Arc<dyn TimerQueue>,
    /// How the task repeats, if it does.
    pub periodic: Option<Periodic>,
    /// The span in which it runs. It is taken out at the end, which a handle may long outlive.
    pub span: Option<Mutex<Option<Span>>>,
}

/// Lives in a scheduled task's cell. A million of these may be pending, so it is small.
#[derive(Debug)]
pub struct Timer {
    posting: OnceArc<Posting>,
    /// What its scheduler's queue finds it by. Until it is posted, the delay that was asked for.
    pub place: AtomicU64,
    /// Breaks ties between equal deadlines.
    pub age: AtomicU64,
}

impl Timer {
    #[inline]
    pub(super) fn new(delay_nanos: u64) -> Self {
        Self {
            posting: OnceArc::new(),
            place: AtomicU64::new(delay_nanos),
            age: AtomicU64::new(0),
        }
    }

    /// Ties the timer to its scheduler, for good.
    #[inline]
    pub fn post(&self, posting: Arc<Posting>) {
        self.posting.set(posting);
    }

    /// Its scheduler, if that is one of ours.
    #[inline]
    pub fn posting(&self) -> Option<&Posting> {
        self.posting.get()
    }

    /// Removes its span. Dropping that is user code.
    #[inline]
    pub fn take_span(&self) -> Option<Span> {
        self.posting()?.span.as_ref()?.lock().take()
    }

    /// Undoes [`take_span`](Self::take_span), for the next run.
    pub fn restore_span(&self, span: Span) {
        if let Some(slot) = self.posting().and_then(|posting| posting.span.as_ref()) {
            *slot.lock() = Some(span);
        }
    }
}

impl RawTask<Timer> {
    pub(super) fn time_left(&self) -> Duration {
        match self.shared().posting() {
            _ if self.is_done() => Duration::ZERO,
            Some(posting) => posting.queue.time_left(self),
            None => Moment::from_bits(self.shared().place.load(Relaxed)).since(Moment::ORIGIN),
        }
    }

    fn tell_scheduler_of_cancel(&self) {
        if let Some(posting) = self.shared().posting() {
            posting.queue.cancelled(self);
            drop(self.shared().take_span());
        }
    }
}

impl fmt::Debug for Posting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Posting").field("periodic", &self.periodic)).finish_non_exhaustive()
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

    fn cancelled(raw: &RawTask<Timer>) {
        raw.tell_scheduler_of_cancel();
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

    fn cancelled(raw: &RawTask<Timer>) {
        raw.tell_scheduler_of_cancel();
    }
}
