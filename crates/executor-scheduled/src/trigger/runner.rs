//! The body of a series' timer, and the plan that it shares with the handle.
//!
//! # Why no request is lost
//!
//! The handle changes the plan, and then moves the timer under the queue's lock, if it is there.
//! After a run the timer is put back under that lock, at the time that the plan gives then. So
//! either the handle finds the timer, or whoever puts it back finds the change.

use super::next_run::{ClockReading, LastRun, Trigger};
use super::series::JobOutput;
use executor_core::Clock;
use executor_core::runtime::{Due, Moment, log_event};
use executor_core::sync::{Arc, Mutex};
use std::borrow::Cow;
use std::ops::ControlFlow::{self, Break, Continue};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

/// What a series does next. Its lock is taken inside the queue's, and never the other way round.
#[derive(Default)]
pub(super) struct Plan {
    /// The trigger's answer. It is `None` during the run that it planned, and after the last.
    pub(super) next: Option<Due>,
    /// Somebody has asked for a run, which has not started.
    pub(super) is_requested: bool,
    /// A trigger from the handle, which the runner has not picked up. `next` is its first answer.
    pub(super) new_trigger: Option<Box<dyn Trigger>>,
    pub(super) has_ended: bool,
}

impl Plan {
    /// When the timer must fire. With no run left that is now, so that the runner can end.
    pub(super) fn due(&self) -> Due {
        (self.next.filter(|_| !self.is_requested)).unwrap_or(Due::After(0))
    }
}

pub(super) struct Runner<F, E> {
    pub(super) job: F,
    pub(super) trigger: Box<dyn Trigger>,
    pub(super) plan: Arc<Mutex<Plan>>,
    pub(super) last_error: Arc<Mutex<Option<E>>>,
    pub(super) stops_on_error: bool,
    pub(super) pool_name: String,
    pub(super) name: Option<Cow<'static, str>>,
    pub(super) clock: Clock,
}

impl<R: JobOutput, F: FnMut() -> R> Runner<F, R::Error> {
    /// Does what the timer has fired for.
    pub(super) fn step(&mut self) -> ControlFlow<Result<(), R::Error>> {
        let (planned, is_requested) = self.begin();
        if planned.is_some() || is_requested {
            self.run_job(planned)?;
        }
        let mut plan = self.plan.lock();
        plan.has_ended = plan.next.is_none() && !plan.is_requested;
        match plan.has_ended {
            true => Break(Ok(())),
            false => Continue(()),
        }
    }

    /// Takes the planned run, if its time has come, and the request. One run serves both.
    fn begin(&mut self) -> (Option<Due>, bool) {
        let now = self.clock.moment();
        let mut plan = self.plan.lock();
        let (is_requested, new_trigger) = (plan.is_requested, plan.new_trigger.take());
        plan.is_requested = false;
        // With no other cause it fired for the plan, even if the wall clock has gone back since.
        let is_undisturbed = !is_requested && new_trigger.is_none();
        let planned =
            (plan.next).take_if(|due| is_undisturbed || due.moment(now, &self.clock) <= now);
        drop(plan);
        if let Some(trigger) = new_trigger {
            self.trigger = trigger;
        }
        (planned, is_requested)
    }

    fn run_job(&mut self, planned: Option<Due>) -> ControlFlow<Result<(), R::Error>> {
        let started = ClockReading::now(&self.clock);
        // The series may outlive a panic, and then it needs its next time.
        let outcome = catch_unwind(AssertUnwindSafe(|| (self.job)().into_job_result()));
        if let Some(planned) = planned {
            let ended = ClockReading::now(&self.clock);
            let last = LastRun::new(reading_at(planned, started), started, ended);
            let next = self.trigger.next_run(ended, Some(&last));
            let mut plan = self.plan.lock();
            if plan.new_trigger.is_none() {
                plan.next = next.map(|next| next.due(&self.clock));
            }
        }
        if let Err(error) = outcome.unwrap_or_else(|panic| resume_unwind(panic)) {
            log_event!(warn, pool = self.pool_name, task = self.name.as_deref(), %error, "a scheduled job failed");
            if self.stops_on_error {
                return Break(Err(error));
            }
            let _dropped_outside_the_lock = self.last_error.lock().replace(error);
        }
        Continue(())
    }
}

impl<F, E> Drop for Runner<F, E> {
    fn drop(&mut self) {
        let mut plan = self.plan.lock();
        plan.has_ended = true;
        let _dropped_outside_the_lock = plan.new_trigger.take();
        drop(plan);
    }
}

/// `due` on both clocks. The one that it is not on is reckoned back from `started`.
fn reading_at(due: Due, started: ClockReading) -> ClockReading {
    let back_by = |late: Duration| ClockReading {
        instant: (started.instant.checked_sub(late)).unwrap_or(started.instant),
        system_time: (started.system_time.checked_sub(late)).unwrap_or(started.system_time),
    };
    match due {
        Due::AtWall(due) => ClockReading {
            system_time: due.to_system_time().unwrap_or(started.system_time),
            ..back_by(Moment::from(started.system_time).since(due))
        },
        Due::At(due) => back_by(Moment::from(started.instant).since(due)),
        Due::After(_) => started,
    }
}
