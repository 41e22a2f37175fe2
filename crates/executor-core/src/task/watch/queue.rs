//! Watching one queue for tasks that expire or go stale.
//!
//! The watch holds no task, only a reference to each one's cell. So it serves any kind of queue
//! from which a joiner can take a task. The rules:
//!
//! 1. A task is entered before it is queued. Its entry goes when it starts, is handed back or is
//!    dropped.
//! 2. Whoever finds it too late claims its cell, as a cancel does, and counts it, both under the
//!    lock. So it either starts or ends unrun, and whoever sees that and then reads the counts
//!    finds it there. That is the alarm's thread, a refused submitter, or the worker that has it.
//! 3. Outside the lock, the task is first removed from the queue, and then its handle is woken.
//! 4. Until the task is dropped, its entry stays among the *ended*. A refused submitter removes all
//!    of those itself, and then tries again. So it is not refused because the alarm's thread is
//!    slow, or came before the task had reached the queue.
//! 5. While an entry will be due, an alarm is set for that time or an earlier one. An alarm is not
//!    moved when its task starts, so tasks that are in time wake the thread once for each timeout.

use super::alarms::{Alarm, AlarmKey, Alarms};
use super::codel::Codel;
use super::entries::{Entries, Entry, Id};
use super::limits::Limits;
use crate::error::contain;
use crate::notify::latch::Latch;
use crate::propagate::{Deadline, without_inherited};
use crate::sync::{Arc, Mutex, MutexGuard};
use crate::task::cancel::Expiring;
use crate::task::may_block::without_blocking;
use crate::task::raw::RawTask;
use crate::task::state::Late;
use crate::time::{Clock, Moment};
use std::fmt;
// Not the facade's: the flags order nothing, and spare the lock to executors that have no deadlines.
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{OnceLock, Weak};

/// On the system's clock alarms are rounded up to this, so that a flood does not wake the thread for
/// each task.
const RESOLUTION_NANOS: u64 = 1_000_000;

type Remover = Box<dyn Fn(&RawTask) + Send + Sync>;

/// The deadlines, the limits and the shedding of one queue.
pub struct QueueWatch {
    alarms: Arc<Alarms>,
    /// The watch of the executor underneath, which also counts this queue's tasks.
    parent: Option<Arc<QueueWatch>>,
    remover: OnceLock<Remover>,
    has_limits: AtomicBool,
    is_newest_first: AtomicBool,
    is_used: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    limits: Limits,
    codel: Codel,
    entries: Entries,
    alarm: Option<AlarmKey>,
    expired: u64,
    shed: u64,
}

/// What is left to do once the lock is released: rule 3.
#[derive(Default)]
struct Sweep {
    to_remove: Vec<RawTask>,
    to_wake: Vec<Expiring>,
    to_interrupt: Vec<RawTask>,
}

/// Settings and counts.
impl QueueWatch {
    pub(crate) fn new(alarms: Arc<Alarms>) -> Arc<Self> {
        Self::with_parent(alarms, None)
    }

    /// The watch of a queue in front of this one's executor. They share a clock and a thread.
    pub(crate) fn new_child(self: &Arc<Self>) -> Arc<Self> {
        Self::with_parent(Arc::clone(&self.alarms), Some(Arc::clone(self)))
    }

    /// The same with a thread of its own, which ends with the watch and not with the executor.
    pub(crate) fn new_child_with_thread(self: &Arc<Self>) -> Arc<Self> {
        Self::with_parent(self.alarms.sibling(), Some(Arc::clone(self)))
    }

    fn with_parent(alarms: Arc<Alarms>, parent: Option<Arc<Self>>) -> Arc<Self> {
        Arc::new(Self {
            alarms,
            parent,
            remover: OnceLock::new(),
            has_limits: AtomicBool::new(false),
            is_newest_first: AtomicBool::new(false),
            is_used: AtomicBool::new(false),
            state: Mutex::default(),
        })
    }

    /// Says how to take a task out of the queue and drop it, if it is there. Two threads may call
    /// `remove` for one task, and its place must be free when either returns.
    pub fn set_remover(&self, remove: impl Fn(&RawTask) + Send + Sync + 'static) {
        _ = self.remover.set(Box::new(remove));
    }

    /// Whether there is a queue timeout, or shedding.
    #[inline]
    pub(crate) fn has_limits(&self) -> bool {
        self.has_limits.load(Relaxed)
    }

    pub(crate) fn limits(&self) -> Limits {
        match self.has_limits() {
            true => self.state.lock().limits,
            false => Limits::default(),
        }
    }

    /// The limits of the executor underneath.
    pub(crate) fn parent_limits(&self) -> Limits {
        (self.parent.as_ref()).map_or_else(Limits::default, |parent| parent.limits())
    }

    pub(crate) fn change_limits(&self, change: impl FnOnce(&mut Limits)) {
        let mut state = self.state.lock();
        let before = state.limits;
        change(&mut state.limits);
        let limits = state.limits;
        if limits == before {
            return;
        }
        if limits.shedding != before.shedding {
            state.codel = Codel::default();
        }
        self.has_limits.store(limits != Limits::default(), Relaxed);
        let is_newest_first = limits.shedding.is_some_and(|it| it.is_newest_first());
        self.is_newest_first.store(is_newest_first, Relaxed);
    }

    /// How many tasks have expired, and how many have been shed.
    pub(crate) fn counts(&self) -> (u64, u64) {
        let state = self.is_used.load(Relaxed).then(|| self.state.lock());
        state.map_or((0, 0), |state| (state.expired, state.shed))
    }

    pub(crate) fn clock(&self) -> &Clock {
        self.alarms.clock()
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.alarms.is_stopped()
    }

    /// Whether the executor can terminate while the calling thread is running one of its tasks.
    pub(crate) fn may_stop_before_this_thread(&self) -> bool {
        self.alarms.may_stop_before_this_thread()
    }

    /// Has the alarm's thread end, once the executor has terminated.
    pub(crate) fn stop(&self) {
        self.alarms.stop();
    }

    /// A latch for that, if a late task's destructor or callback may be delaying it.
    pub(crate) fn delayed_end(&self) -> Option<&Latch> {
        self.alarms.delayed_end()
    }

    /// Waits for that, on any other thread.
    pub(crate) fn join(&self) {
        self.alarms.join();
    }
}

/// What an executor calls.
impl QueueWatch {
    /// Call with no lock held before refusing a task: rule 4. If it returns `true`, try once more.
    #[inline]
    pub fn make_room(&self) -> bool {
        let is_used = self.is_used.load(Relaxed);
        if is_used {
            self.remove_late();
        }
        is_used
    }

    #[cold]
    fn remove_late(&self) {
        let (mut state, mut sweep) = (self.state.lock(), Sweep::default());
        let now = self.clock().moment();
        self.end_due(&mut state, now, &mut sweep);
        self.end_stale(&mut state, now, &mut sweep);
        sweep.to_remove = (state.entries.ended.values().map(|it| it.raw.clone())).collect();
        self.finish(state, sweep);
    }

    /// The task to start next, if the queue is overloaded and the newest is to go first.
    #[inline]
    pub fn newest_if_overloaded(&self) -> Option<RawTask> {
        self.with_newest(RawTask::clone)
    }

    /// The same without a reference, whose drop could run user code.
    #[inline]
    pub(crate) fn with_newest<R>(&self, look: fn(&RawTask) -> R) -> Option<R> {
        self.is_newest_first
            .load(Relaxed)
            .then(|| self.find_newest(look))?
    }

    #[inline(never)]
    fn find_newest<R>(&self, look: fn(&RawTask) -> R) -> Option<R> {
        let state = self.state.lock();
        let is_overloaded = state.codel.is_overloaded(self.clock().moment());
        state.entries.newest().filter(|_| is_overloaded).map(look)
    }
}

/// What a task calls.
impl QueueWatch {
    /// Rule 1. The task expires at `deadline`, or at the queue's timeout if that is sooner.
    pub(in crate::task) fn enter(self: &Arc<Self>, raw: RawTask, deadline: Moment) -> Id {
        let mut state = self.lock_to_use();
        let arrival = self.clock().moment();
        if state.entries.oldest().is_none() {
            state.codel.observe_empty();
        }
        let due = deadline.min(arrival.after(state.limits.queue_timeout));
        let id = state.entries.add_waiting(Entry { raw, arrival, due });
        self.set_alarm(state);
        id
    }

    pub(in crate::task) fn leave(&self, id: Id) {
        let _dropped_outside_the_lock = self.state.lock().entries.remove(id);
    }

    /// The task is about to run, and ends here instead if it is too late. `entry` is its place
    /// among the waiting, if it has one. Returns its place among the running, if it needs one.
    pub(in crate::task) fn start(
        self: &Arc<Self>,
        raw: &RawTask,
        entry: Option<Id>,
        deadline: Option<&Deadline>,
    ) -> Option<Id> {
        let (mut state, mut sweep) = (self.lock_to_use(), Sweep::default());
        let mut now = self.clock().moment();
        let is_waiting = entry.is_some_and(|id| state.entries.waiting(id).is_some());
        if let (true, Some(shedding)) = (is_waiting, state.limits.shedding) {
            let oldest = state.entries.oldest().map_or(now, |(_, arrival)| arrival);
            state.codel.observe(now.since(oldest), now, &shedding);
            self.end_stale(&mut state, now, &mut sweep);
        }
        if !sweep.to_wake.is_empty() {
            // That runs destructors and callbacks, during which this task's time may run out.
            sweep.to_remove.retain(|other| !other.is(raw));
            self.finish(state, std::mem::take(&mut sweep));
            (state, now) = (self.state.lock(), self.clock().moment());
        }

        let never = (Moment::NEVER, Moment::NEVER);
        let (at, interrupt_at) = deadline.map_or(never, |it| (it.at, it.interrupt_at));
        let waited = entry.and_then(|id| state.entries.remove(id));
        if waited.map_or(at, |entry| entry.due) <= now {
            sweep
                .to_wake
                .extend(self.end(&mut state, raw, Late::Expired));
        } else if interrupt_at != Moment::NEVER {
            let (raw, arrival, due) = (raw.clone(), now, interrupt_at);
            let id = state.entries.add_running(Entry { raw, arrival, due });
            self.set_alarm(state);
            return Some(id);
        }
        self.finish(state, sweep);
        None
    }
}

impl QueueWatch {
    fn lock_to_use(&self) -> MutexGuard<'_, State> {
        if !self.is_used.load(Relaxed) {
            self.is_used.store(true, Relaxed);
        }
        self.state.lock()
    }

    /// Rule 2. It returns `None` if the task has started, or has ended in another way.
    fn end(&self, state: &mut State, raw: &RawTask, why: Late) -> Option<Expiring> {
        let mut parent = self.parent.as_ref().map(|parent| parent.lock_to_use());
        let expiring = raw.begin_expiry(why)?;
        for state in [Some(state), parent.as_deref_mut()].into_iter().flatten() {
            match why {
                Late::Expired => state.expired += 1,
                Late::Shed => state.shed += 1,
            }
        }
        Some(expiring)
    }

    fn end_entry(&self, state: &mut State, id: Id, now: Moment, sweep: &mut Sweep) {
        let was_waiting = state.entries.waiting(id).is_some();
        let Some(entry) = state.entries.remove(id) else {
            return;
        };
        let why = match entry.due <= now {
            true => Late::Expired,
            false => Late::Shed,
        };
        // A task that is entered as running may not have claimed its cell yet. It then never does.
        sweep.to_wake.extend(self.end(state, &entry.raw, why));
        if was_waiting {
            sweep.to_remove.push(entry.raw.clone());
            state.entries.ended.insert(id, entry);
        } else {
            sweep.to_interrupt.push(entry.raw);
        }
    }

    fn end_due(&self, state: &mut State, now: Moment, sweep: &mut Sweep) {
        while let Some((_, id)) = state.entries.first_due().filter(|(due, _)| *due <= now) {
            self.end_entry(state, id, now, sweep);
        }
    }

    fn end_stale(&self, state: &mut State, now: Moment, sweep: &mut Sweep) {
        let Some(shedding) = (state.limits.shedding).filter(|_| state.codel.is_overloaded(now))
        else {
            return;
        };
        let is_stale = |(_, arrival): &(Id, Moment)| shedding.is_stale(now.since(*arrival));
        while let Some((id, _)) = state.entries.oldest().filter(is_stale) {
            self.end_entry(state, id, now, sweep);
            state.codel.prolong(now, &shedding);
        }
    }

    /// Releases the lock, and applies rule 3.
    fn finish(&self, state: MutexGuard<'_, State>, sweep: Sweep) {
        drop(state);
        let apply = || {
            for raw in &sweep.to_interrupt {
                raw.interrupt();
            }
            if let Some(remove) = self.remover.get() {
                (sweep.to_remove.iter()).for_each(|raw| contain(|| remove(raw)));
            }
            drop(sweep);
        };
        // A stage that waited for room here would hold up the next interrupt.
        without_inherited(|| without_blocking(apply));
    }

    /// Applies rule 5, and releases the lock.
    fn set_alarm(self: &Arc<Self>, mut state: MutexGuard<'_, State>) {
        let Some((mut at, _)) = state.entries.first_due() else {
            return;
        };
        if self.clock().manual_moment().is_none() {
            let rounded = at.to_bits().checked_next_multiple_of(RESOLUTION_NANOS);
            at = rounded.map_or(at, Moment::from_bits);
        }
        if state.alarm.is_none_or(|(set_for, _)| at < set_for) {
            let this: Weak<Self> = Arc::downgrade(self);
            if let Some(later) = state.alarm.replace(self.alarms.set(at, this)) {
                self.alarms.cancel(later);
            }
        }
        drop(state);
        self.alarms.start();
    }
}

impl Alarm for QueueWatch {
    fn ring(self: Arc<Self>) {
        let (mut state, mut sweep) = (self.state.lock(), Sweep::default());
        // An earlier alarm may have replaced the one that is ringing.
        if let Some(key) = state.alarm.take() {
            self.alarms.cancel(key);
        }
        self.end_due(&mut state, self.clock().moment(), &mut sweep);
        self.finish(state, sweep);
        self.set_alarm(self.state.lock());
    }
}

impl Drop for QueueWatch {
    fn drop(&mut self) {
        if let Some(key) = (self.is_used.load(Relaxed))
            .then(|| self.state.lock().alarm)
            .flatten()
        {
            self.alarms.cancel(key);
        }
    }
}

impl fmt::Debug for QueueWatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QueueWatch").finish_non_exhaustive()
    }
}
