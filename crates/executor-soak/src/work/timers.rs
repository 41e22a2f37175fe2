//! Delayed and periodic tasks.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use executor_scheduled::{MissedTicks, Periodic, ScheduledExecutorExt, SchedulerHandle};

use super::{Driver, accepted};
use crate::ledger::{Lease, Token};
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

/// `shutdown_now` cancels a periodic task that is in the middle of a run.
fn lease(runs_after_shutdown: bool) -> Lease {
    match runs_after_shutdown {
        true => Lease::UntilStop,
        false => Lease::UntilShutdown,
    }
}
