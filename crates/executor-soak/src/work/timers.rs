//! Delayed and periodic tasks, and series.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant, SystemTime};

use executor_scheduled::trigger::{ClockReading, LastRun, NextRun, Trigger};
use executor_scheduled::{MissedTicks, Periodic, ScheduledExecutorExt, SchedulerHandle};

use super::{Driver, accepted};
use crate::conditions::Condition;
use crate::dice::Dice;
use crate::ledger::{Event, Lease, Token};
use crate::sabotage;

impl<'a> Driver<'a> {
    fn scheduler(&self) -> &'a SchedulerHandle {
        self.subject.as_scheduler().expect("the workload fits")
    }

    pub(super) fn set_timers(&mut self) {
        let scheduler = self.scheduler();
        let lease = lease(scheduler.runs_delayed_after_shutdown());
        let mut distant = Vec::new();
        for _ in 0..self.dice.size(256) {
            let token = Token::new(lease, &mut self.dice);
            let (id, delay) = (token.id(), self.dice.moment());
            let due = Instant::now() + delay;
            let body = move || token.run_task(|| id.assert(Instant::now() >= due, "it ran early"));
            let is_distant = self.dice.one_in(4);
            let first_delay = if is_distant { Duration::MAX } else { delay };
            match accepted(id, scheduler.schedule(first_delay, body)) {
                Some(handle) if is_distant => distant.push((id, handle, delay)),
                Some(handle) => self.pending.push((id, handle.into())),
                None => break,
            }
        }
        for (id, handle, delay) in distant {
            if self.dice.flip() && handle.reschedule(delay) {
                self.pending.push((id, handle.into()));
            } else {
                id.cancel_with(|| handle.cancel());
                id.saw(handle.join());
            }
        }
        // One that is cancelled and kept would be in the queue for ever.
        if !scheduler.removes_on_cancel() || self.dice.one_in(4) {
            scheduler.purge();
        }
    }

    /// The task has a token, and so has each of its runs.
    pub(super) fn start_periodic(&mut self) {
        let scheduler = self.scheduler();
        let lease = lease(scheduler.runs_periodic_after_shutdown());
        for _ in 0..self.dice.size(32) {
            let mut token = Some(Token::sound(lease));
            let id = token.as_ref().expect("it is there").id();
            let (runs, mut run, mut dice) = (self.dice.size(16), 0, self.dice.fork());
            let tick = move || {
                run += 1;
                id.assert(run <= runs, "it ran again after its last run");
                if run == 1 {
                    token.iter().for_each(Token::begin);
                }
                Token::sound(Lease::Firm).run();
                match token.take_if(|_| run == runs) {
                    Some(token) => ControlFlow::Break(token.finish()),
                    None if dice.one_in(64) => sabotage::panic(),
                    None => ControlFlow::Continue(()),
                }
            };
            let answer = scheduler.schedule_periodic(self.dice.moment(), self.periodic(), tick);
            if !self.keep(id, answer.map(Into::into)) {
                return self.settle_pending();
            }
        }
    }

    /// As for a periodic task, the series has a token, and so has each of its runs.
    pub(super) fn start_series(&mut self) {
        let scheduler = self.scheduler();
        let lease = lease(scheduler.runs_periodic_after_shutdown());
        let mut started = Vec::new();
        for _ in 0..self.dice.size(16) {
            let token = Token::sound(lease);
            let (id, mut token, planned) = (token.id(), Some(token), self.dice.size(8));
            let runs = Arc::new(AtomicUsize::new(0));
            let counted = Arc::clone(&runs);
            let job = move || {
                let run = counted.fetch_add(1, Relaxed) + 1;
                if run == 1 {
                    token.iter().for_each(Token::begin);
                }
                Token::sound(Lease::Firm).run();
                token.take_if(|_| run == planned).map(Token::finish);
            };
            let trigger = Countdown(planned, self.dice.fork());
            match accepted(id, scheduler.schedule_series(trigger, job)) {
                Some(handle) => started.push((id, handle, planned, runs)),
                None => break,
            }
        }
        for (id, handle, planned, runs) in started {
            let extra = usize::from(self.dice.flip() && handle.run_now());
            if self.dice.one_in(8) {
                id.cancel_with(|| handle.cancel());
            }
            let is_right = match handle.join() {
                Ok(_) => (planned..=planned + extra).contains(&runs.load(Relaxed)),
                Err(_) => {
                    id.has(Event::CancelSucceeded)
                        || Condition::ShutDown.holds()
                        || Condition::LosesThreads.holds()
                }
            };
            id.assert(is_right, "its series did not run as planned");
        }
    }

    fn periodic(&mut self) -> Periodic {
        let period = self.dice.moment();
        let missed = [MissedTicks::Burst, MissedTicks::Skip, MissedTicks::Delay];
        let periodic = match self.dice.one_in(4) {
            true => Periodic::fixed_delay(period),
            false => Periodic::fixed_rate(period).with_missed_ticks(self.dice.pick(&missed)),
        };
        periodic.continue_after_panic(true)
    }
}

/// Plans this many more runs, on either clock.
struct Countdown(usize, Dice);

impl Trigger for Countdown {
    fn next_run(&mut self, _: ClockReading, _: Option<&LastRun>) -> Option<NextRun> {
        self.0 = self.0.checked_sub(1)?;
        let delay = self.1.moment();
        Some(self.1.pick(&[
            NextRun::After(delay),
            NextRun::At(Instant::now() + delay),
            NextRun::AtSystemTime(SystemTime::now() + delay),
        ]))
    }
}

/// `shutdown_now` cancels a periodic task that is in the middle of a run.
fn lease(runs_after_shutdown: bool) -> Lease {
    match runs_after_shutdown {
        true => Lease::UntilStop,
        false => Lease::UntilShutdown,
    }
}
