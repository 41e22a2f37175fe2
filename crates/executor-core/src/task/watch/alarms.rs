//! The thread that sleeps until an executor's next deadline.
//!
//! It starts with the first alarm, and wakes only for one. It reads the alarms and publishes its
//! parker under one lock, and whoever sets an earlier alarm unparks it under that lock.

use crate::context;
use crate::error::{PanicReporter, contain, log_event};
use crate::notify::latch::Latch;
use crate::sync::{Arc, JoinHandle, Mutex, Parker, ThreadBuilder};
use crate::time::simulation::{self, Awaited};
use crate::time::{Clock, Moment};
use std::collections::BTreeMap;
use std::sync::Weak;
// Not the facade's, so that executors with no deadlines add nothing to their models.
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

/// Is called on the thread when its time has come.
pub(super) trait Alarm: Send + Sync {
    fn ring(self: Arc<Self>);
}

/// An alarm's time, and a number that tells it from others at that time.
pub(super) type AlarmKey = (Moment, u64);

/// One executor's alarms. Dropping it ends the thread.
pub(crate) struct Alarms {
    shared: Arc<Shared>,
    /// Held while the thread is started or joined.
    thread: Mutex<Option<JoinHandle<()>>>,
    /// A starter sets this and then reads `is_stopped`. `stop` does the opposite.
    is_started: AtomicBool,
}

struct Shared {
    clock: Clock,
    /// The executor to which the thread belongs, if it has threads.
    reporter: Option<Arc<PanicReporter>>,
    is_stopped: AtomicBool,
    state: Mutex<State>,
    /// Is set as the thread ends.
    ended: Latch,
}

#[derive(Default)]
struct State {
    alarms: BTreeMap<AlarmKey, Weak<dyn Alarm>>,
    last_number: u64,
    parker: Option<Arc<Parker>>,
    /// Whether the thread is in an alarm, and so perhaps in user code.
    is_ringing: bool,
}

impl Alarms {
    pub(crate) fn new(clock: Clock, reporter: Option<Arc<PanicReporter>>) -> Arc<Self> {
        Arc::new(Self {
            shared: Arc::new(Shared {
                clock,
                reporter,
                is_stopped: AtomicBool::new(false),
                state: Mutex::default(),
                ended: Latch::new(),
            }),
            thread: Mutex::new(None),
            is_started: AtomicBool::new(false),
        })
    }

    /// Other alarms on the same clock, which report to the same executor.
    pub(super) fn sibling(&self) -> Arc<Self> {
        Self::new(self.shared.clock.clone(), self.shared.reporter.clone())
    }

    pub(super) fn clock(&self) -> &Clock {
        &self.shared.clock
    }

    /// Adds an alarm. It runs no user code; call [`start`](Self::start) once no lock is held.
    pub(super) fn set(&self, at: Moment, alarm: Weak<dyn Alarm>) -> AlarmKey {
        let mut state = self.shared.state.lock();
        state.last_number += 1;
        let key = (at, state.last_number);
        let is_first = state.alarms.keys().next().is_none_or(|first| key < *first);
        state.alarms.insert(key, alarm);
        if let Some(parker) = state.parker.as_ref().filter(|_| is_first) {
            parker.unpark();
        }
        key
    }

    pub(super) fn cancel(&self, key: AlarmKey) {
        self.shared.state.lock().alarms.remove(&key);
    }

    /// Starts the thread, unless it has been. After a failure the next call tries again.
    pub(super) fn start(&self) {
        if self.is_started.load(SeqCst) || self.is_started.swap(true, SeqCst) {
            return;
        }
        let mut thread = self.thread.lock();
        if self.is_stopped() {
            return;
        }
        let shared = Arc::clone(&self.shared);
        // Real workers read the real time, unless they were given the simulation's clock.
        let is_simulated = |clock: &_| shared.reporter.is_none() || shared.clock.is(clock);
        if let Some(fiber) = simulation::current().filter(|fiber| is_simulated(fiber.clock())) {
            return fiber.spawn_helper(Box::new(move || shared.serve()));
        }
        let pool = self.shared.reporter.as_ref().map(|it| it.name());
        let name = format!("{}-deadlines", pool.unwrap_or("executor"));
        match ThreadBuilder::new()
            .name(name)
            .spawn(move || shared.serve())
        {
            Ok(started) => *thread = Some(started),
            Err(cause) => {
                self.is_started.store(false, SeqCst);
                drop(thread);
                log_event!(warn, pool, %cause, "could not start the thread for deadlines");
            }
        }
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.shared.is_stopped.load(SeqCst)
    }

    /// Whether they belong to an executor that did not start the calling thread.
    pub(super) fn may_stop_before_this_thread(&self) -> bool {
        let executor = self.shared.reporter.as_ref().map(|reporter| reporter.id());
        executor.is_some_and(|id| id != context::get(|it| &it.started_by))
    }

    /// Has the thread end, without waiting for it.
    pub(super) fn stop(&self) {
        self.shared.is_stopped.store(true, SeqCst);
        if self.is_started.load(SeqCst) {
            (self.shared.state.lock().parker.iter()).for_each(|parker| parker.unpark());
        }
    }

    /// After [`stop`](Self::stop), a latch for the thread's end, if user code may be delaying that.
    pub(super) fn delayed_end(&self) -> Option<&Latch> {
        let is_ringing = self.is_started.load(SeqCst) && self.shared.state.lock().is_ringing;
        is_ringing.then_some(&self.shared.ended)
    }

    /// Waits for the thread to end, after [`stop`](Self::stop). It must not be the caller.
    pub(super) fn join(&self) {
        if self.is_started.load(SeqCst) {
            let mut thread = self.thread.lock();
            _ = thread.take().map(JoinHandle::join);
        }
    }
}

impl Drop for Alarms {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Shared {
    fn serve(&self) {
        let ring_all = || {
            while let Some(alarm) = self.next_alarm() {
                contain(|| alarm.upgrade().into_iter().for_each(Alarm::ring));
            }
        };
        match &self.reporter {
            Some(reporter) => {
                // It must not wait for its executor, even inside a call to another one.
                context::set(|it| &it.started_by, reporter.id());
                reporter.enter(ring_all);
            }
            None => ring_all(),
        }
        self.ended.set();
    }

    /// Sleeps until an alarm is due, and returns it. It returns `None` after a stop.
    fn next_alarm(&self) -> Option<Weak<dyn Alarm>> {
        let parker = simulation::parker();
        loop {
            let mut state = self.state.lock();
            state.parker = Some(Arc::clone(&parker));
            state.is_ringing = false;
            if self.is_stopped.load(SeqCst) {
                return None;
            }
            let next = (state.alarms.keys().next()).map_or(Moment::NEVER, |(at, _)| *at);
            if next <= self.clock.moment() {
                state.is_ringing = true;
                return state.alarms.pop_first().map(|(_, alarm)| alarm);
            }
            drop(state);
            self.clock.park(&parker, next, Awaited::ALARM);
        }
    }
}
