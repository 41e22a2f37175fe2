//! What a scheduler does beyond its pool: timers come in, are moved, repeat and are dropped.

use crate::options::Options;
use crate::queue::{DelayedWorkQueue, Tasks};
use executor_core::runtime::timer_task::{discard, into_task};
use executor_core::runtime::{
    CancelListener, CancelRegistration, Due, Moment, RawTask, RunRef, Timer, TimerContext,
    TimerQueue,
};
use executor_core::sync::{Arc, Mutex};
use executor_core::{Clock, ExecutorService, Periodic, RejectReason, Rejected, RunState};
use executor_pool::queue::locked::State;
use executor_pool::{PoolHandle, PoolInternals};
use std::time::Duration;

pub(crate) struct Scheduler {
    pub(crate) internals: PoolInternals,
    pub(crate) queue: Arc<DelayedWorkQueue>,
    pub(crate) clock: Clock,
    /// Has the cancels of `submit`'s tasks reported here.
    pub(crate) _cancels: Arc<CancelRegistration>,
}

impl Scheduler {
    #[inline]
    pub(crate) fn pool(&self) -> &PoolHandle {
        &self.internals.0
    }

    /// Runs `edit` under the queue's lock, and then wakes a worker if that is needed.
    #[inline]
    pub(crate) fn edit<R>(&self, edit: impl FnOnce(&mut State<Tasks>) -> R) -> R {
        self.queue.tasks.edit(edit)
    }

    /// The JDK's `delayedExecute`. `shared` is the context of all plain one-off timers.
    pub(crate) fn schedule(
        &self,
        timer: RunRef<Timer>,
        mut due: Due,
        periodic: Option<Box<Periodic>>,
        shared: &Arc<TimerContext>,
        next_due: Option<Box<dyn Fn() -> Due + Send + Sync>>,
    ) -> Result<(), Rejected> {
        if matches!(due, Due::After(_)) && !self.internals.has_its_core() {
            // The time that it takes to start a thread must not be added to the delay.
            due = Due::At(due.moment(self.clock.moment(), &self.clock));
        }
        let captured = self.internals.lifecycle().capture_for_timer();
        timer
            .raw()
            .shared()
            .context
            .set(match (periodic, captured) {
                (None, None) => Arc::clone(shared),
                (periodic, captured) => Arc::new(TimerContext {
                    queue: Arc::clone(&shared.queue),
                    periodic: periodic.map(|periodic| *periodic),
                    next_due,
                    captured: captured.map(|it| Mutex::new(Some(it))),
                }),
            });
        timer.raw().set_executor_id(self.internals.context().id());

        let prestart = match self.internals.before_adding() {
            Ok(prestart) => prestart,
            Err(cause) => return Err(self.internals.reject_for(into_task(timer, None), cause)),
        };
        // The queue decides, but it closes a moment after the state says so.
        if self.pool().is_shutdown() {
            return Err(self.reject(timer, RejectReason::Shutdown));
        }
        let is_due = || due.time_left(&self.clock).is_zero();
        let offered = self.edit(|state| {
            if let Err(reason) = self.queue.check_room(state, is_due) {
                return Err((timer, reason));
            }
            state.readmit(|tasks| tasks.timers.push(due, timer));
            Ok(())
        });
        offered.map_err(|(timer, reason)| self.reject(timer, reason))?;
        self.internals.after_adding(prestart);
        Ok(())
    }

    #[cold]
    fn reject(&self, timer: RunRef<Timer>, reason: RejectReason) -> Rejected {
        self.internals.reject(into_task(timer, None), reason)
    }

    pub(crate) fn shutdown(&self) {
        self.pool().shutdown();
        self.change_options(|_| ());
    }

    /// After a shutdown, also drops the timers that the options no longer allow.
    pub(crate) fn change_options(&self, change: impl FnOnce(&mut Options)) {
        let dropped = self.edit(|state| {
            change(&mut state.store.options);
            // After `shutdown_now` the timers are not ours to drop: they are being handed back.
            match state.is_closed() && self.pool().run_state() == RunState::Shutdown {
                true => state.store.remove_for_shutdown(),
                false => Vec::new(),
            }
        });
        (self.internals.context()).enter(|| dropped.into_iter().for_each(discard));
        self.internals.after_removing();
    }

    pub(crate) fn options(&self) -> Options {
        self.edit(|state| state.store.options)
    }

    /// Moves a waiting timer to the time that `due` gives under the lock, if it gives one. `due` is
    /// told whether the queue is closed. Returns whether the timer was moved.
    pub(crate) fn move_timer(
        &self,
        timer: &RawTask<Timer>,
        due: impl FnOnce(bool) -> Option<Due>,
    ) -> bool {
        let was_first = self.edit(|state| {
            let due = due(state.is_closed()).filter(|_| !timer.is_cancelled())?;
            let was_first = state.store.timers.is_first(timer.erased());
            (state.store.timers.reschedule(timer, due)).map(|()| was_first)
        });
        if was_first == Some(true) {
            self.internals.after_removing();
        }
        was_first.is_some()
    }
}

/// For the tasks of `submit`.
impl CancelListener for Scheduler {
    fn cancelled(&self, task: &RawTask) {
        let removed = self.edit(|state| {
            let removes = state.store.options.remove_on_cancel;
            removes.then(|| state.store.remove_immediate(task))?
        });
        if let Some(task) = removed {
            self.internals.context().enter(|| drop(task));
            self.internals.after_removing();
        }
    }
}

impl TimerQueue for Scheduler {
    fn remove_cancelled(&self, timer: &RawTask) -> Option<RunRef<Timer>> {
        let mut was_awaited = false;
        let removed = self.edit(|state| {
            // After a shutdown a dead timer would hold up termination until it was due.
            if !(state.store.options.remove_on_cancel || state.is_closed()) {
                return None;
            }
            // Quiescence waits only for the first timer, and termination for the last.
            was_awaited = state.is_closed() || state.store.timers.is_first(timer);
            state.store.timers.remove(timer)
        });
        if was_awaited {
            self.internals.after_removing();
        }
        removed
    }

    fn time_left(&self, timer: &RawTask) -> Duration {
        let due = self.edit(|state| state.store.timers.due(timer));
        due.map_or(Duration::ZERO, |due| due.time_left(&self.clock))
    }

    fn reschedule(&self, timer: &RawTask<Timer>, delay: Duration) -> bool {
        self.move_timer(timer, |is_closed| (!is_closed).then(|| Due::after(delay)))
    }

    /// The JDK's `reExecutePeriodic`. The bound does not apply: the task was accepted already.
    ///
    /// A cancel or a shutdown changes its state and then takes the lock to look for the timer; this
    /// looks at both states under the lock. So either they find it, or it is not put back.
    fn repeat(&self, timer: RunRef<Timer>, due: Moment) {
        let refused = self.edit(|state| {
            let may_repeat = match self.pool().run_state() {
                RunState::Running => true,
                RunState::Shutdown => state.store.options.periodic_after_shutdown,
                _ => false,
            };
            if !may_repeat || timer.raw().is_cancelled() {
                return Some(timer);
            }
            let next = timer.raw().shared().next_due(due, &self.clock);
            state.readmit(|tasks| tasks.timers.push_again(next, timer));
            None
        });
        refused.into_iter().for_each(discard);
    }
}
