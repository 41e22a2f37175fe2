//! Starting a series, and controlling it.

use super::next_run::{ClockReading, Trigger};
use super::runner::{Plan, Runner};
use super::series::{JobOutput, Series};
use crate::scheduler::Scheduler;
use executor_core::runtime::{Due, TimerContext};
use executor_core::sync::{Arc, Mutex};
use executor_core::{
    CancelOnDrop, Canceller, ConfigError, Exited, Rejected, ScheduledHandle, TaskError, WaitError,
};
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::{Duration, SystemTime};

/// Controls a [`Series`] whose job fails with `E`. Dropping it leaves the series running.
///
/// Join or await it for the series' end: `Ok(Ok(()))` if its trigger stopped it, `Ok(Err(error))`
/// if it [stopped on an error](Series::stop_on_error), and `Err` after a cancel or a panic.
pub struct SeriesHandle<E> {
    timer: ScheduledHandle<Result<(), E>>,
    scheduler: Arc<Scheduler>,
    plan: Arc<Mutex<Plan>>,
    last_error: Arc<Mutex<Option<E>>>,
}

impl<E: fmt::Display + Send + 'static> SeriesHandle<E> {
    pub(crate) fn start<R: JobOutput<Error = E>>(
        scheduler: &Arc<Scheduler>,
        shared: &Arc<TimerContext>,
        mut series: Series,
        job: impl FnMut() -> R + Send + 'static,
    ) -> Result<Self, Rejected> {
        let clock = scheduler.clock.clone();
        let ask = || series.trigger.next_run(ClockReading::now(&clock), None);
        let plan = Plan {
            next: series.first_run.or_else(ask).map(|first| first.due(&clock)),
            ..Plan::default()
        };
        let (due, plan, last_error) = (plan.due(), Arc::new(Mutex::new(plan)), Arc::default());
        let mut runner = Runner {
            job,
            trigger: series.trigger,
            plan: Arc::clone(&plan),
            last_error: Arc::clone(&last_error),
            stops_on_error: series.stops_on_error,
            pool_name: scheduler.pool().name().to_owned(),
            name: series.periodic.task_name(),
            clock,
        };
        let (task, timer) = ScheduledHandle::repeated(due, series.periodic, move || runner.step())?;
        let current = Arc::clone(&plan);
        let next_due = Box::new(move || current.lock().due());
        let (run_ref, due, periodic) = task.into_parts();
        scheduler.schedule(run_ref, due, periodic, shared, Some(next_due))?;
        Ok(Self {
            timer,
            scheduler: Arc::clone(scheduler),
            plan,
            last_error,
        })
    }
}

impl<E> SeriesHandle<E> {
    /// Asks for an extra run: now, or during a run as soon as that ends. Returns `false` if the
    /// series has ended.
    ///
    /// The trigger is not told, so the planned times stay as they are. All requests that come
    /// before a run starts are served by that run.
    pub fn run_now(&self) -> bool {
        self.change_plan(|plan| plan.is_requested = true)
    }

    /// Replaces the trigger, for instance with another period. The new one plans from now on, and
    /// a run in progress goes on. It fails if the period is zero, or the series has ended.
    pub fn set_trigger(&self, mut trigger: impl Trigger) -> Result<(), ConfigError> {
        if (trigger.as_periodic()).is_some_and(|it| it.period().is_zero()) {
            return Err(ConfigError::new("the period is zero"));
        }
        let clock = &self.scheduler.clock;
        let next = trigger.next_run(ClockReading::now(clock), None);
        let mut unused: Option<Box<dyn Trigger>> = Some(Box::new(trigger));
        let is_changed = self.change_plan(|plan| {
            plan.next = next.map(|next| next.due(clock));
            std::mem::swap(&mut plan.new_trigger, &mut unused);
        });
        (is_changed.then_some(())).ok_or_else(|| ConfigError::new("the series has ended"))
    }

    /// When the next run is due, as the wall clock stands. It is `None` if there is no such time,
    /// and during a planned run, after which the trigger is asked.
    pub fn next_run(&self) -> Option<SystemTime> {
        let (plan, clock) = (self.plan.lock(), &self.scheduler.clock);
        match plan.next {
            _ if self.is_done() => None,
            _ if plan.is_requested => Some(clock.system_time()),
            Some(Due::AtWall(due)) => due.to_system_time(),
            due => clock.system_time().checked_add(due?.time_left(clock)),
        }
    }

    /// Takes the latest error after which the series went on.
    pub fn take_error(&self) -> Option<E> {
        self.last_error.lock().take()
    }

    /// Ends the series, and returns `false` if it had ended. A run in progress goes on.
    pub fn cancel(&self) -> bool {
        self.timer.cancel()
    }

    /// Like [`cancel`](Self::cancel), but also interrupts a run in progress.
    pub fn cancel_and_interrupt(&self) -> bool {
        self.timer.cancel_and_interrupt()
    }

    /// A way to cancel the series while another thread joins it.
    pub fn canceller(&self) -> Canceller {
        self.timer.canceller()
    }

    /// Has a drop of the handle end the series, and interrupt a run in progress.
    pub fn cancel_on_drop(self) -> CancelOnDrop<Self> {
        CancelOnDrop::new(self, Self::cancel_and_interrupt)
    }

    /// A way to wait until the series has ended and its last run has returned.
    pub fn exited(&self) -> Exited {
        self.timer.exited()
    }

    /// Whether the series has ended.
    pub fn is_done(&self) -> bool {
        self.timer.is_done()
    }

    /// Waits for the series to end, for at most `timeout`.
    pub fn wait_timeout(&self, timeout: Duration) -> Result<(), WaitError> {
        self.timer.wait_timeout(timeout)
    }

    /// Waits for the series to end, as [`ScheduledHandle::join`] does.
    pub fn join(self) -> Result<Result<(), E>, TaskError> {
        self.timer.join()
    }

    /// Returns `false`, and changes nothing, if the series has ended.
    fn change_plan(&self, change: impl FnOnce(&mut Plan)) -> bool {
        let mut plan = self.plan.lock();
        if plan.has_ended || self.is_done() {
            return false;
        }
        change(&mut plan);
        drop(plan);
        (self.scheduler).move_timer(self.timer.raw(), |_| Some(self.plan.lock().due()));
        true
    }
}

impl<E> Future for SeriesHandle<E> {
    type Output = Result<Result<(), E>, TaskError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.timer).poll(context)
    }
}

impl<E> fmt::Debug for SeriesHandle<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SeriesHandle")
            .field("state", &self.timer.state())
            .field("next_run", &self.next_run())
            .finish()
    }
}
