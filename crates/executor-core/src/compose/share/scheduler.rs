//! Getting the ready queues served by an executor that may refuse, drop or run on the spot.
//!
//! That executor is given *runners*, one for each ready queue. A runner belongs to no queue: it
//! starts whichever task is next by then, and first offers another runner if more could start. So
//! the shares use every worker that is free, without knowing how many there are, and a flood takes
//! one place in the executor's own queue.
//!
//! # Why no task is stranded
//!
//! While a queue is ready, some runner is unstarted or active. Every step is taken under the lock:
//!
//! 1. Whoever adds to an unconfirmed queue makes a runner in the same step. If that is refused, it
//!    takes its own task back, unless it knows that another runner will come. So nobody is told
//!    `Ok` on the strength of an offer that then fails.
//! 2. An active runner leaves only if no queue is ready, or another runner is active or is known to
//!    have been accepted. Otherwise it starts the next task itself.
//! 3. If the last runner is dropped unstarted, it cancels the ready queues' tasks.
//! 4. The active runners may all be inside long tasks. So when a refused or dropped runner leaves
//!    ready queues to them, the executor is watched for room. Whoever begins or ends that watch
//!    offers after it.
//!
//! A queue that is at its limit has an active runner, which makes it ready when its task ends. The
//! lock also orders the end of each task before the next start, on whichever threads they run.

use super::queues::{Key, Queues, Started};
use super::settings::Settings;
use super::state::{Locked, State, drop_each};
use super::worker::{CurrentShare, run_in_share};
use crate::context;
use crate::error::contain;
use crate::notify::subscribers::{Subscribers, waker_calling};
use crate::service::executor::Executor;
use crate::service::rejected::{RejectReason, uncounted};
use crate::sync::{Arc, Mutex, unique_id};
use crate::task::{
    Alarms, CancelListener, CancelRegistration, Event, RawTask, RunOutcome, Runnable, Task,
    TaskState, nesting,
};
use crate::time::Clock;
use crate::wait::worker;
use crate::wait::worker::Help;
use std::mem;
use std::sync::atomic::AtomicBool;
use std::sync::{OnceLock, Weak};
use std::time::Duration;

pub(super) struct Scheduler<K> {
    pub(super) id: u32,
    pub(super) executor: Box<dyn Executor>,
    kind: Kind,
    state: Mutex<State<K>>,
    /// Woken when a task leaves a queue, or a bound changes.
    pub(super) room: Subscribers,
    /// Whether any queue has had a queue timeout or shedding of its own. It orders nothing.
    pub(super) has_own_limits: AtomicBool,
    /// For an executor underneath that has none.
    alarms: OnceLock<Arc<Alarms>>,
    _cancels: Arc<CancelRegistration>,
}

pub(super) enum Kind {
    /// Each queue's order is strict, and the queues take turns.
    Serial,
    /// The queues get workers' time by weight, as this clock measures it.
    Weighted(Clock),
}

/// What came of a runner's offering another.
#[derive(PartialEq, Eq)]
enum Answer {
    Accepted,
    /// The executor is full, or ran it on the spot.
    Declined,
    /// Room would not help. A failed start may even report room, so a watch would wake itself.
    Failed,
    Shutdown,
}

/// Counted as `unstarted` until it is run or dropped.
struct Runner<K: Key>(Option<Arc<Scheduler<K>>>);

/// Counted in `offers` until it is dropped, even by a panic of the executor.
pub(super) struct Offer<'a, K: Key>(&'a Scheduler<K>);

/// A scheduler, and the key of the task that is running.
struct Running<K>(Arc<Scheduler<K>>, Arc<K>);

impl<K: Key> Scheduler<K> {
    pub(super) fn new(executor: Box<dyn Executor>, kind: Kind, defaults: Settings) -> Arc<Self> {
        let id = unique_id();
        Arc::new_cyclic(|this: &Weak<Self>| Self {
            id,
            executor,
            state: Mutex::new(State {
                queues: Queues::new(defaults, matches!(kind, Kind::Weighted(_))),
                unstarted: 0,
                offers: 0,
                active: 0,
                overflows: 0,
                is_shut_down: false,
                room_watch: None,
                watches_made: 0,
            }),
            kind,
            room: Subscribers::default(),
            has_own_limits: AtomicBool::new(defaults.has_limits()),
            alarms: OnceLock::new(),
            _cancels: CancelRegistration::new(id, Weak::<Self>::clone(this)),
        })
    }

    pub(super) fn lock(&self) -> Locked<'_, K> {
        Locked(Some(self.state.lock()))
    }

    pub(super) fn is_serial(&self) -> bool {
        matches!(self.kind, Kind::Serial)
    }

    pub(super) fn alarms(&self) -> &Arc<Alarms> {
        self.alarms.get_or_init(|| match &self.kind {
            Kind::Weighted(clock) => Alarms::new(clock.clone(), None),
            Kind::Serial => Alarms::new(Clock::system(), None),
        })
    }

    pub(super) fn capture_context(&self, task: Task) -> Task {
        self.executor.capture_context(task)
    }

    /// Acts on a change of a queue's settings.
    pub(super) fn settings_changed(self: &Arc<Self>) {
        self.add_runner_if_needed(self.lock());
        self.room.wake_all();
    }

    pub(super) fn new_runner(self: &Arc<Self>, mut state: Locked<'_, K>) -> (Offer<'_, K>, Task) {
        state.unstarted += 1;
        state.offers += 1;
        drop(state);
        // It will run other submitters' tasks, so it must not be given this one's context.
        let runner = Task::from_runnable(Runner(Some(Arc::clone(self))));
        (Offer(self), runner.sealed_in(None))
    }

    /// The life of a runner. `flag` is its interrupt flag, if a monitor has asked for one.
    fn serve(self: &Arc<Self>, flag: Option<&RawTask>) -> RunOutcome {
        let mut outcome = None;
        let mut state = self.lock();
        state.unstarted -= 1;
        state.active += 1;
        while let Some(started) = state.queues.start_next() {
            // Before the task, which may take long.
            self.add_runner_if_needed(state);
            self.room.wake_all();
            outcome = match flag {
                None => Some(self.run(started)),
                Some(flag) if outcome.is_none() => Some(self.run_with_relay(started, flag)),
                Some(_) => self.run_as_new_task(started).or(outcome),
            };
            let may_leave;
            (state, may_leave) = self.find_successor();
            if may_leave {
                break;
            }
        }
        state.active -= 1;
        outcome.unwrap_or(RunOutcome::Skipped)
    }

    fn run(self: &Arc<Self>, started: Started<K>) -> RunOutcome {
        let now = || match &self.kind {
            Kind::Weighted(clock) => Some(clock.moment()),
            Kind::Serial => None,
        };
        let (start, share) = (now(), Running(Arc::clone(self), Arc::clone(&started.key)));
        let outcome = run_in_share(share, || match &started.observer {
            Some(observer) => observer.run(started.task),
            None => started.task.run(),
        });
        let took = (now().zip(start)).map_or(Duration::ZERO, |(end, start)| end.since(start));
        let took = started.is_counted.then_some(took);
        self.lock().queues.finish(&started.key, outcome, took);
        drop_each([(started.key, started.observer)]);
        outcome
    }

    /// A monitor sees only the runner, so an interrupt of that goes to its task.
    fn run_with_relay(self: &Arc<Self>, mut started: Started<K>, flag: &RawTask) -> RunOutcome {
        let raw = started.task.interrupter();
        let relay = waker_calling(move || match raw.state() {
            TaskState::Pending => _ = raw.cancel_and_interrupt(),
            _ => _ = raw.interrupt(),
        });
        if !flag.listen(Event::Interrupted, relay.clone()) {
            relay.wake_by_ref();
        }
        let outcome = self.run(started);
        flag.stop_listening(Event::Interrupted, &relay);
        outcome
    }

    /// A flag can be set only once, and a monitor times the runner from its start. So each task
    /// after a runner's first is shown to the worker as a task of its own, which has the outcome.
    fn run_as_new_task(self: &Arc<Self>, mut started: Started<K>) -> Option<RunOutcome> {
        let Some(worker) = worker::current() else {
            return Some(self.run(started));
        };
        let (this, task) = (
            Arc::clone(self),
            mem::replace(&mut started.task, Task::new(|| ())),
        );
        worker.run_nested(task.wrap(move |task| this.run(Started { task, ..started })));
        None
    }

    /// Rule 2. The answer holds for as long as the lock is kept.
    fn find_successor(self: &Arc<Self>) -> (Locked<'_, K>, bool) {
        let state = self.lock();
        if state.has_enough_runners() {
            return (state, true);
        }
        let answer = self.offer_runner(state);
        let is_stopping = || worker::with_current(|worker| worker.stop().is_set()) == Some(true);
        if answer == Answer::Shutdown && is_stopping() {
            self.cancel_ready(self.lock());
        }
        let state = self.lock();
        let has_started = answer == Answer::Accepted && state.active > 1;
        let may_leave = has_started || state.accepted() > 0;
        (state, may_leave)
    }

    fn add_runner_if_needed(self: &Arc<Self>, state: Locked<'_, K>) {
        if state.queues.ready() > state.unstarted && self.offer_runner(state) == Answer::Declined {
            self.offer_when_room();
        }
    }

    /// Rule 4. The refused runner must have been dropped.
    pub(super) fn offer_when_room(self: &Arc<Self>) {
        let mut state = self.lock();
        if state.room_watch.is_some() || !state.awaits_room() {
            return;
        }
        state.watches_made += 1;
        let (number, this) = (state.watches_made, Arc::downgrade(self));
        state.room_watch = Some((number, None));
        drop(state);
        // One scheduler that leaves the executor's line wakes the next.
        let woken = move || this.upgrade().iter().for_each(|it| it.room_made(number));
        let (waker, mut watch) = (waker_calling(|| nesting::run(woken)), None);
        contain(|| watch = self.executor.watch_room(&waker));
        let mut state = self.lock();
        match state.room_watch.as_mut().filter(|it| it.0 == number) {
            None => drop(state),
            Some(_) if watch.is_none() => state.room_watch = None,
            Some((_, kept)) => {
                *kept = watch.take();
                _ = state.awaits_room().then(|| self.offer_runner(state));
            }
        }
    }

    fn room_made(self: &Arc<Self>, number: u64) {
        let mut state = self.lock();
        let spent = state.room_watch.take_if(|it| it.0 == number);
        let answer = state.awaits_room().then(move || self.offer_runner(state));
        // Only now, or the room that woke us would be offered to the next in line as well.
        drop(spent);
        if answer == Some(Answer::Declined) {
            self.offer_when_room();
        }
    }

    /// Offers one more runner, and bypasses the policy: a worker must not block on its own pool.
    ///
    /// If that is run on the spot, it clears `offering_for` and returns. Otherwise a long queue
    /// would be a deep recursion.
    fn offer_runner(self: &Arc<Self>, state: Locked<'_, K>) -> Answer {
        let (_offer, runner) = self.new_runner(state);
        let _outer = context::replace(|it| &it.offering_for, self.id);
        let mut answer = Answer::Declined;
        contain(
            || match uncounted(|| self.executor.try_execute_task(runner)) {
                Ok(()) if context::get(|it| &it.offering_for) == self.id => {
                    answer = Answer::Accepted
                }
                Err(refused) if refused.reason() == RejectReason::Shutdown => {
                    self.lock().is_shut_down = true;
                    answer = Answer::Shutdown;
                }
                Err(refused) if refused.reason() != RejectReason::Saturated => {
                    answer = Answer::Failed
                }
                _ => {}
            },
        );
        answer
    }

    fn cancel_ready(&self, mut state: Locked<'_, K>) {
        let tasks = state.queues.drain_ready();
        drop(state);
        if !tasks.is_empty() {
            drop_each(tasks);
            self.room.wake_all();
        }
    }
}

impl<K: Key> CancelListener for Scheduler<K> {
    fn cancelled(&self, task: &RawTask) {
        let mut state = self.lock();
        let found = state.queues.find(task);
        let removed = found.and_then(|(key, id)| state.queues.remove(&key, id));
        drop(state);
        drop_each(removed);
        self.room.wake_all();
    }
}

impl<K: Key> CurrentShare for Running<K> {
    fn id(&self) -> u32 {
        self.0.id
    }

    fn help(&self, task: &RawTask) -> Help {
        let Self(scheduler, own_key) = self;
        let mut state = scheduler.lock();
        let started = state.queues.find(task).filter(|_| !task.is_done());
        let Some((key, id)) = started else {
            return Help::Unable;
        };
        let is_own = Arc::ptr_eq(&key, own_key);
        let is_at_limit = state.queues.get(&key).is_some_and(|it| it.is_at_limit());
        let started = match scheduler.is_serial() {
            true if is_own => return Help::WouldDeadlock,
            false if is_own || !is_at_limit => state.queues.start(key, id, !is_own),
            _ => {
                drop(key);
                None
            }
        };
        drop(state);
        started.map_or(Help::Unable, |started| {
            scheduler.room.wake_all();
            scheduler.run(started);
            scheduler.add_runner_if_needed(scheduler.lock());
            Help::Ran
        })
    }

    fn holds_tasks_back(&self) -> bool {
        let state = self.0.lock();
        let own = state.queues.get(&self.1);
        !state.has_enough_runners()
            || own.is_some_and(|it| it.is_at_limit() && it.stats().queued > 0)
    }
}

impl<K: Key> Runnable for Runner<K> {
    const MAY_HAVE_RAW: bool = false;

    fn run(self, name: Option<&str>) -> RunOutcome {
        self.run_with_flag(name, None)
    }

    fn run_with_flag(mut self, _name: Option<&str>, flag: Option<&RawTask>) -> RunOutcome {
        let mut outcome = RunOutcome::Skipped;
        let offering_for = context::get(|it| &it.offering_for);
        match self.0.take_if(|scheduler| scheduler.id != offering_for) {
            Some(scheduler) => {
                let outcome = &mut outcome;
                // The last reference may go here, and with it the user's executor.
                contain(move || *outcome = scheduler.serve(flag));
            }
            // On the spot it is as good as dropped, while another runner is active and carries on.
            None => {
                drop(self);
                context::set(|it| &it.offering_for, 0);
            }
        }
        outcome
    }

    fn raw(&self) -> Option<&RawTask> {
        None
    }
}

impl<K: Key> Drop for Runner<K> {
    fn drop(&mut self) {
        let Some(scheduler) = &self.0 else { return };
        let mut state = scheduler.lock();
        state.unstarted -= 1;
        if state.unstarted == 0 && state.active == 0 {
            scheduler.cancel_ready(state);
        } else if state.awaits_room() && context::get(|it| &it.offering_for) != scheduler.id {
            // A policy or `remove_if` may have dropped it after it was accepted.
            drop(state);
            scheduler.offer_when_room();
        }
    }
}

impl<K: Key> Drop for Offer<'_, K> {
    fn drop(&mut self) {
        self.0.lock().offers -= 1;
    }
}
