//! The timers of a scheduler that is written on the kit.
//!
//! One lock guards them all. A cancel or a shutdown changes its state and then takes the lock to
//! look for a timer; a timer is added under the lock, after a look at both states. So either they
//! find it, or it is not added.

use crate::schedule::timer_task::{discard, into_task};
use crate::schedule::{Due, ScheduledTask, Timer, TimerContext, TimerQueue};
use crate::service::lifecycle::Lifecycle;
use crate::service::run_state::RunState;
use crate::sync::{Arc, Mutex};
use crate::task::{RawTask, RunRef, Task};
use crate::time::{Clock, Moment};
use std::collections::BTreeMap;
use std::time::Duration;
use std::{fmt, mem};

/// Keeps [`ScheduledTask`]s until they are due, and then gives them out as plain [`Task`]s.
///
/// A periodic task comes back by itself after each run. A cancelled one leaves at once, and its
/// handle's `delay` and `reschedule` work. Dropping this cancels what it holds.
///
/// ```
/// use executor_core::kit::{Lifecycle, Load, Timers};
/// use executor_core::{RejectReason, Rejected, ScheduledTask};
///
/// /// A scheduler's `schedule_task`.
/// fn schedule(lifecycle: &Lifecycle, timers: &Timers, task: ScheduledTask) -> Result<(), Rejected> {
///     let refuse = |task| lifecycle.reject(task, RejectReason::Shutdown, Load::new(0, timers.len()));
///     timers.insert(lifecycle, task).map_err(refuse)
/// }
/// ```
pub struct Timers(Arc<Shared>);

struct Shared {
    clock: Clock,
    on_change: Box<dyn Fn() + Send + Sync>,
    state: Mutex<State>,
}

/// When a timer is due, and a number that keeps those with one deadline in order of arrival.
type Key = (Moment, u64);

#[derive(Default)]
struct State {
    by_deadline: BTreeMap<Key, RunRef<Timer>>,
    /// By the address of the timer's cell.
    keys: BTreeMap<usize, Key>,
    last_number: u64,
    is_shut_down: bool,
}

impl Timers {
    /// Creates an empty set. `on_change` is called, with no lock held, after a timer has been added,
    /// moved or cancelled: wake a worker there, and [try to terminate](Lifecycle::try_terminate).
    pub fn new(clock: impl Into<Clock>, on_change: impl Fn() + Send + Sync + 'static) -> Self {
        Self(Arc::new(Shared {
            clock: clock.into(),
            on_change: Box::new(on_change),
            state: Mutex::default(),
        }))
    }

    /// Adds `task`, with its submitter's context. After a shutdown it comes back, to be refused.
    pub fn insert(&self, lifecycle: &Lifecycle, task: ScheduledTask) -> Result<(), Task> {
        let (timer, due, periodic) = task.into_parts();
        let context = TimerContext {
            queue: Arc::<Shared>::clone(&self.0),
            periodic: periodic.map(|periodic| *periodic),
            next_due: None,
            captured: (lifecycle.capture_for_timer()).map(|it| Mutex::new(Some(it))),
        };
        timer.raw().shared().context.set(Arc::new(context));
        timer.raw().set_executor_id(lifecycle.context().id());
        let is_open = |_: &State| lifecycle.run_state() == RunState::Running;
        (self.0.add_if(is_open, timer, due)).map_err(|timer| into_task(timer, None))
    }

    /// How many timers are waiting, due or not.
    pub fn len(&self) -> usize {
        self.0.state.lock().by_deadline.len()
    }

    /// Whether none is waiting.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many are due.
    pub fn due(&self) -> usize {
        let last = (self.0.clock.moment(), u64::MAX);
        self.0.state.lock().by_deadline.range(..=last).count()
    }

    /// How long it is until the first is due, if one ever will be.
    pub fn time_left(&self) -> Option<Duration> {
        let (first, _) = *self.0.state.lock().by_deadline.keys().next()?;
        (first != Moment::NEVER).then(|| first.since(self.0.clock.moment()))
    }

    /// Takes out one of those that are due, for one run. Index 0 has been due for longest.
    pub fn take_due(&self, index: usize) -> Option<Task> {
        let last = (self.0.clock.moment(), u64::MAX);
        let mut state = self.0.state.lock();
        let (_, timer) = state.by_deadline.range(..=last).nth(index)?;
        let address = timer.raw().address();
        let (due, timer) = state.remove(address)?;
        drop(state);
        Some(into_task(timer, Some(due)))
    }

    /// Cancels the periodic tasks, and keeps the others. Call it after [`Lifecycle::shutdown`],
    /// with no lock held.
    pub fn shutdown(&self) {
        let mut state = self.0.state.lock();
        state.is_shut_down = true;
        let all = state.by_deadline.values().map(RunRef::raw);
        let periodic = all.filter(|timer| timer.shared().periodic().is_some());
        let periodic = Vec::from_iter(periodic.map(RawTask::address));
        let removed = Vec::from_iter(periodic.into_iter().filter_map(|it| state.remove(it)));
        drop(state);
        removed.into_iter().for_each(|(_, timer)| discard(timer));
    }

    /// Takes all out, for `shutdown_now`. Each task runs once at most.
    pub fn drain(&self) -> Vec<Task> {
        let mut state = self.0.state.lock();
        state.is_shut_down = true;
        state.keys.clear();
        let timers = mem::take(&mut state.by_deadline).into_values();
        drop(state);
        timers.map(|timer| into_task(timer, None)).collect()
    }
}

/// Each waiting timer refers to the set, so that would never be freed.
impl Drop for Timers {
    fn drop(&mut self) {
        self.drain();
    }
}

impl State {
    fn add(&mut self, timer: RunRef<Timer>, due: Moment) {
        self.last_number += 1;
        let key = (due, self.last_number);
        self.keys.insert(timer.raw().address(), key);
        self.by_deadline.insert(key, timer);
    }

    fn remove(&mut self, address: usize) -> Option<(Moment, RunRef<Timer>)> {
        let key = self.keys.remove(&address)?;
        Some((key.0, self.by_deadline.remove(&key)?))
    }
}

impl Shared {
    /// Hands the timer back unless the set `is_open`. A cancelled one is accepted and dropped.
    fn add_if(
        &self,
        is_open: impl FnOnce(&State) -> bool,
        timer: RunRef<Timer>,
        due: Due,
    ) -> Result<(), RunRef<Timer>> {
        let due = due.moment(self.clock.moment(), &self.clock);
        let mut state = self.state.lock();
        if !is_open(&state) {
            return Err(timer);
        }
        if timer.raw().is_cancelled() {
            drop(state);
            discard(timer);
        } else {
            state.add(timer, due);
            drop(state);
            (self.on_change)();
        }
        Ok(())
    }
}

impl TimerQueue for Shared {
    fn remove_cancelled(&self, timer: &RawTask) -> Option<RunRef<Timer>> {
        let (_, removed) = self.state.lock().remove(timer.address())?;
        (self.on_change)();
        Some(removed)
    }

    fn time_left(&self, timer: &RawTask) -> Duration {
        let key = self.state.lock().keys.get(&timer.address()).copied();
        key.map_or(Duration::ZERO, |(due, _)| due.since(self.clock.moment()))
    }

    fn reschedule(&self, timer: &RawTask<Timer>, delay: Duration) -> bool {
        let mut state = self.state.lock();
        if state.is_shut_down || timer.is_cancelled() {
            return false;
        }
        let Some((_, timer)) = state.remove(timer.address()) else {
            return false;
        };
        state.add(timer, self.clock.moment().after(delay));
        drop(state);
        (self.on_change)();
        true
    }

    fn repeat(&self, timer: RunRef<Timer>, due: Moment) {
        let next = timer.raw().shared().next_due(due, &self.clock);
        (self.add_if(|state| !state.is_shut_down, timer, next)).unwrap_or_else(discard);
    }
}

impl fmt::Debug for Timers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Timers").field("len", &self.len())).finish_non_exhaustive()
    }
}
