//! Getting the ready lanes served by an executor that may refuse, drop or run on the spot.
//!
//! That executor is given *runners*. A runner belongs to no key: it gives one turn to the lane that
//! has waited longest, and hands over to a new runner if more are ready.
//!
//! # Why no task is stranded
//!
//! While a lane is ready, some runner is unstarted or active. Every step is taken under the lock:
//!
//! 1. Whoever adds to an unconfirmed lane makes a runner in the same step. If that is refused, it
//!    takes its own task back, so nobody is told `Ok` on the strength of an offer that then fails.
//! 2. An active runner leaves only if no lane is ready, or another runner is active or is known to
//!    have been accepted. Otherwise it takes the next turn itself.
//! 3. If the last runner is dropped unstarted, it cancels the ready lanes.
//!
//! A task that is added during its lane's turn is found when the turn ends. The lock also orders
//! each task before the next, on whichever threads they run.

use super::host;
use super::lanes::{Lane, Lanes};
use crate::future::{Event, RawTask};
use crate::runtime::{Runnable, contain, waker_calling, worker};
use crate::sync::{Arc, Mutex, MutexGuard, unique_id};
use crate::{Executor, RejectReason, Rejected, RunOutcome, Task};
use std::cell::Cell;
use std::hash::Hash;
use std::io;

crate::per_thread! {
    /// The dispatcher for which this thread is offering a successor. If that is run on the spot, it
    /// clears this and returns; otherwise a long lane would be a deep recursion.
    static HANDING_OVER: Cell<u32> = Cell::new(0);
}

/// What a key must be.
pub(super) trait Key: Hash + Eq + Send + Sync + 'static {}
impl<K: Hash + Eq + Send + Sync + 'static> Key for K {}

pub(super) struct Dispatcher<K> {
    pub(super) id: u32,
    pub(super) lanes: Mutex<Lanes<K>>,
    executor: Box<dyn Executor>,
    capacity: usize,
}

/// What came of offering a successor.
#[derive(PartialEq, Eq)]
enum HandOver {
    Accepted,
    Declined,
    Shutdown,
}

/// Counted as `unstarted` until it is run or dropped.
struct Runner<K: Key>(Option<Arc<Dispatcher<K>>>);

/// Counted in `offers` until it is dropped, even by a panic of the executor.
struct Offer<'a, K>(&'a Dispatcher<K>);

impl<K: Key> Dispatcher<K> {
    pub(super) fn new(executor: Box<dyn Executor>, capacity: usize) -> Arc<Self> {
        Arc::new(Self {
            id: unique_id(),
            lanes: Mutex::new(Lanes::new()),
            executor,
            capacity,
        })
    }

    pub(super) fn submit(
        self: &Arc<Self>,
        key: &Arc<K>,
        task: Task,
        execute: impl FnOnce(&dyn Executor, Task) -> Result<(), Rejected>,
    ) -> Result<(), Rejected> {
        if let Some(raw) = task.raw() {
            raw.set_home(self.id);
        }
        let mut lanes = self.lanes.lock();
        if lanes.is_closed {
            return Err(Rejected::new(task, RejectReason::Shutdown));
        }
        let id = match lanes.push(key, task, self.capacity) {
            Ok(None) => return Ok(()),
            Ok(Some(id)) => id,
            Err(task) => {
                let cause = format!("{} tasks are waiting for their serial turn", self.capacity);
                return Err(refusal(task, RejectReason::Saturated, cause));
            }
        };
        let (_offer, runner) = self.new_runner(lanes);
        let Err(refused) = execute(&*self.executor, runner) else {
            self.lanes.lock().confirm(key, id);
            return Ok(());
        };
        // The runner is dropped only after this, or rule 3 would cancel the task.
        let withdrawn = self.lanes.lock().withdraw(key, id);
        withdrawn.map_or(Ok(()), |(task, _emptied_lane)| {
            Err(refusal(task, refused.reason(), refused.to_string()))
        })
    }

    fn new_runner(self: &Arc<Self>, mut lanes: MutexGuard<'_, Lanes<K>>) -> (Offer<'_, K>, Task) {
        lanes.runners.unstarted += 1;
        lanes.runners.offers += 1;
        let runner = Runner(Some(Arc::clone(self)));
        (Offer(self), Task::from_runnable(runner))
    }

    /// The life of a runner. The outcome is that of its last task.
    fn serve(self: &Arc<Self>, stand_in: Option<&RawTask>) -> RunOutcome {
        let mut outcome = RunOutcome::Skipped;
        let mut lanes = self.lanes.lock();
        lanes.runners.unstarted -= 1;
        lanes.runners.active += 1;
        while let Some((key, task)) = lanes.begin_turn() {
            // Earlier hand-overs may have been declined, and this task may take long.
            if lanes.ready() > lanes.runners.unstarted {
                self.hand_over(lanes);
            } else {
                drop(lanes);
            }
            outcome = relaying_interrupt(stand_in, task, |task| host::take_turn(self, &key, task));

            let emptied = self.lanes.lock().end_turn(&key);
            contain(|| drop((emptied, key)));
            let may_leave;
            (lanes, may_leave) = self.find_successor();
            if may_leave {
                break;
            }
        }
        lanes.runners.active -= 1;
        outcome
    }

    /// Rule 2. The answer holds for as long as the lock is kept.
    fn find_successor(self: &Arc<Self>) -> (MutexGuard<'_, Lanes<K>>, bool) {
        let lanes = self.lanes.lock();
        if lanes.ready() <= lanes.runners.queued() {
            return (lanes, true);
        }
        let hand_over = self.hand_over(lanes);
        let is_stopping = || worker::with_host(|host| host.stop().is_set()) == Some(true);
        if hand_over == HandOver::Shutdown && is_stopping() {
            let abandoned = self.lanes.lock().abandon_ready();
            abandoned.into_iter().for_each(Lane::cancel);
        }
        let lanes = self.lanes.lock();
        let has_started = hand_over == HandOver::Accepted && lanes.runners.active > 1;
        let may_leave = has_started || lanes.runners.queued() > 0;
        (lanes, may_leave)
    }

    /// Offers one more runner, and bypasses the policy: a worker must not block on its own pool.
    fn hand_over(self: &Arc<Self>, lanes: MutexGuard<'_, Lanes<K>>) -> HandOver {
        let (_offer, runner) = self.new_runner(lanes);
        let mark = |id| HANDING_OVER.try_with(|mark| mark.replace(id)).unwrap_or(0);
        let (outer, mut answer) = (mark(self.id), HandOver::Declined);
        contain(|| match self.executor.try_execute_task(runner) {
            Ok(()) => answer = HandOver::Accepted,
            Err(refused) if refused.reason() == RejectReason::Shutdown => {
                self.lanes.lock().is_closed = true;
                answer = HandOver::Shutdown;
            }
            Err(_) => {}
        });
        match mark(outer) == self.id {
            true => answer,
            false => HandOver::Declined,
        }
    }
}

/// A monitor sees only the runner, so an interrupt of that goes to the task whose turn it is.
fn relaying_interrupt(
    runner: Option<&RawTask>,
    mut task: Task,
    run: impl FnOnce(Task) -> RunOutcome,
) -> RunOutcome {
    let Some(runner) = runner else {
        return run(task);
    };
    let raw = task.interrupter();
    let relay = waker_calling(move || _ = raw.interrupt());
    runner.listen(Event::Interrupted, relay.clone());
    let outcome = run(task);
    runner.stop_listening(Event::Interrupted, &relay);
    outcome
}

fn refusal(task: Task, reason: RejectReason, cause: String) -> Rejected {
    Rejected::new(task, reason)
        .with_cause(io::Error::other(cause))
        .with_strict_order(true)
}

impl<K: Key> Runnable for Runner<K> {
    const MAY_HAVE_RAW: bool = false;

    fn run(self, name: Option<&str>) -> RunOutcome {
        self.run_under(name, None)
    }

    fn run_under(mut self, _name: Option<&str>, stand_in: Option<&RawTask>) -> RunOutcome {
        let mut outcome = RunOutcome::Skipped;
        let is_on_the_spot = |dispatcher: &Dispatcher<K>| {
            let clear = |mark: &Cell<u32>| mark.get() == dispatcher.id && mark.replace(0) != 0;
            HANDING_OVER.try_with(clear).unwrap_or(false)
        };
        // On the spot it is as good as dropped, while its predecessor is active and carries on.
        if let Some(dispatcher) = self.0.take_if(|dispatcher| !is_on_the_spot(dispatcher)) {
            let outcome = &mut outcome;
            // The last reference may go here, and with it the user's executor.
            contain(move || *outcome = dispatcher.serve(stand_in));
        }
        outcome
    }

    fn raw(&self) -> Option<&RawTask> {
        None
    }
}

impl<K: Key> Drop for Runner<K> {
    fn drop(&mut self) {
        let Some(dispatcher) = &self.0 else { return };
        let mut lanes = dispatcher.lanes.lock();
        lanes.runners.unstarted -= 1;
        let is_last = lanes.runners.unstarted == 0 && lanes.runners.active == 0;
        let abandoned = is_last.then(|| lanes.abandon_ready());
        drop(lanes);
        abandoned.into_iter().flatten().for_each(Lane::cancel);
    }
}

impl<K> Drop for Offer<'_, K> {
    fn drop(&mut self) {
        self.0.lanes.lock().runners.offers -= 1;
    }
}
