//! What a scheduler does beyond its pool: timers come in, are moved, repeat and are dropped.

use crate::agenda::Agenda;
use crate::firing::single_run;
use crate::options::Options;
use executor_core::runtime::{
    Help, Moment, Posting, RawTask, RunRef, Start, Timer, TimerQueue, Wait, contain, worker,
};
use executor_core::sync::{Arc, Mutex};
use executor_core::{
    Clock, ExecutorService, Periodic, RejectReason, Rejected, RunState, ScheduledTask,
};
use executor_pool::queue::OfferError;
use executor_pool::queue::locked::Locked;
use executor_pool::{Foundation, PoolHandle};
use std::time::Duration;
use tracing::Span;

pub(crate) struct Scheduler {
    pub(crate) foundation: Foundation,
    pub(crate) agenda: Arc<Locked<Agenda>>,
    pub(crate) clock: Clock,
}

impl Scheduler {
    #[inline]
    pub(crate) fn pool(&self) -> &PoolHandle {
        &self.foundation.0
    }

    /// The JDK's `delayedExecute`. `plain` is the posting that ordinary one-off timers share.
    #[inline]
    pub(crate) fn schedule(
        &self,
        task: ScheduledTask,
        plain: &Arc<Posting>,
    ) -> Result<(), Rejected> {
        let (run_ref, mut start, periodic) = task.into_parts();
        if !self.foundation.has_its_core() {
            // The time that it takes to start a thread must not be added to the delay.
            start = Start::At(start.moment(&self.clock));
        }
        let posting = match periodic.is_some() || self.foundation.propagates_span() {
            true => self.special_posting(plain, periodic),
            false => Arc::clone(plain),
        };
        run_ref.raw().shared().post(posting);
        run_ref.raw().set_home(self.foundation.context().id());

        let prestart = match self.foundation.before_adding() {
            Ok(prestart) => prestart,
            Err(cause) => return Err(self.foundation.reject_for(single_run(run_ref), cause)),
        };
        // The queue decides, but it closes a moment after the state says so.
        if self.pool().is_shutdown() {
            return Err(self.refuse(OfferError::Closed(run_ref)));
        }
        let offered = (self.agenda)
            .edit(|state| state.offer(run_ref, |agenda, run_ref| agenda.add_timer(start, run_ref)));
        offered.map_err(|refused| self.refuse(refused))?;
        self.foundation.after_adding(prestart);
        Ok(())
    }

    fn special_posting(&self, plain: &Posting, periodic: Option<Box<Periodic>>) -> Arc<Posting> {
        Arc::new(Posting {
            queue: Arc::clone(&plain.queue),
            periodic: periodic.map(|periodic| *periodic),
            span: (self.foundation.propagates_span()).then(|| Mutex::new(Some(Span::current()))),
        })
    }

    #[cold]
    fn refuse(&self, refused: OfferError<RunRef<Timer>>) -> Rejected {
        let reason = match refused {
            OfferError::Closed(_) => RejectReason::Shutdown,
            _ => RejectReason::Saturated,
        };
        (self.foundation).reject(single_run(refused.into_item()), reason)
    }

    pub(crate) fn shutdown(&self) {
        self.pool().shutdown();
        self.change_options(|_| ());
    }

    /// After a shutdown, also drops the timers that the options no longer allow.
    pub(crate) fn change_options(&self, change: impl FnOnce(&mut Options)) {
        let dropped = self.agenda.edit(|state| {
            change(&mut state.store.options);
            // After `shutdown_now` the timers are not ours to drop: they are being handed back.
            match state.is_closed() && self.pool().run_state() == RunState::Shutdown {
                true => state.store.sweep(),
                false => Vec::new(),
            }
        });
        self.foundation.context().enter(|| {
            for timer in dropped {
                contain(|| drop(timer.item.raw().shared().take_span()));
            }
        });
        self.foundation.after_removing();
    }

    pub(crate) fn options(&self) -> Options {
        self.agenda.edit(|state| state.store.options)
    }

    /// When the timer is due, if it is waiting.
    fn deadline(&self, timer: &RawTask<Timer>) -> Option<Moment> {
        (self.agenda)
            .edit(|state| Some(state.store.timers.entries()[state.store.place_of(timer)?].due))
    }
}

impl TimerQueue for Scheduler {
    fn cancelled(&self, timer: &RawTask<Timer>) {
        let removed = self.agenda.edit(|state| {
            // After a shutdown a dead timer would hold up termination until it was due.
            let removes = state.store.options.remove_on_cancel || state.is_closed();
            let place = state.store.place_of(timer).filter(|_| removes)?;
            Some((place, state.store.timers.remove(place)))
        });
        // If it was not the first, then the first is still there to be waited for.
        if let Some((0, _)) = removed {
            self.foundation.after_removing();
        }
    }

    fn time_left(&self, timer: &RawTask<Timer>) -> Duration {
        (self.deadline(timer)).map_or(Duration::ZERO, |due| due.since(self.clock.moment()))
    }

    /// The deadline cannot move during the wait, because the joiner has the only handle.
    fn before_join(&self, timer: &RawTask<Timer>) {
        if !worker::works_for(self.foundation.context().id()) {
            return;
        }
        while let Some(due) = self.deadline(timer).filter(|_| !timer.is_done()) {
            match worker::with_host(|host| host.help(timer.erased())) {
                Some(Help::Ran) => {}
                Some(Help::Unable) => _ = timer.wait(&mut Wait::idle(&self.clock, due, &|| false)),
                Some(Help::WouldDeadlock) | None => return,
            }
        }
    }

    fn reschedule(&self, timer: &RawTask<Timer>, delay: Duration) -> bool {
        let due = self.clock.moment().after(delay);
        let old_place = self.agenda.edit(|state| {
            let may_move = !state.is_closed() && !timer.is_cancelled();
            let place = state.store.place_of(timer).filter(|_| may_move)?;
            state.store.move_timer(place, due);
            Some(place)
        });
        if old_place == Some(0) {
            self.foundation.after_removing();
        }
        old_place.is_some()
    }

    /// The JDK's `reExecutePeriodic`. The bound does not apply: the task was accepted already.
    ///
    /// A cancel or a shutdown changes its state and then takes the lock to look for the timer; this
    /// looks at both states under the lock. So either they find it, or it is not put back.
    fn repeat(&self, run_ref: RunRef<Timer>, due: Moment) {
        let posting = run_ref.raw().shared().posting();
        let Some(periodic) = posting.and_then(|posting| posting.periodic.as_ref()) else {
            return;
        };
        let next = periodic.next_moment(due, self.clock.moment());
        let _cancelled_outside_the_lock = self.agenda.edit(|state| {
            let may_repeat = match self.pool().run_state() {
                RunState::Running => true,
                RunState::Shutdown => state.store.options.periodic_after_shutdown,
                _ => false,
            };
            if !may_repeat || run_ref.raw().is_cancelled() {
                return Some(run_ref);
            }
            state.readmit(|agenda| agenda.timers.push(next, run_ref));
            None
        });
    }
}
