//! The load: threads that use an executor in every way that it can be used.

mod batches;
mod forks;
mod serial;
mod stages;
mod tasks;
mod timers;
mod virtual_threads;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use executor_core::{Executor, RejectReason, Rejected, Task, TaskHandle};
use executor_scheduled::SchedulerHandle;

use crate::conditions::Condition;
use crate::dice::Dice;
use crate::ledger::{self, Event, Id, Output, dropping_as};
use crate::subject::{Kind, Subject};

pub(crate) const MAX_DRIVERS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Workload {
    Flood,
    Submits,
    Families,
    Sleepers,
    Scopes,
    Batches,
    Serial,
    Stages,
    Timers,
    Periodic,
    Forks,
    Joins,
    VirtualThreads,
}

impl Workload {
    /// A few for each round: were all of them always on, each would be too rare to meet itself.
    pub(crate) fn choose(kind: Kind, dice: &mut Dice) -> Vec<Self> {
        use Workload::*;
        let common = [
            Flood, Flood, Submits, Submits, Families, Sleepers, Scopes, Batches, Serial, Stages,
        ];
        let special: &[Self] = match kind {
            Kind::Scheduler => &[Timers, Timers, Periodic],
            Kind::ForkJoin => &[Forks, Joins, VirtualThreads],
            _ => &common,
        };
        let count = dice.size(8);
        let one = |_| match dice.flip() {
            true => dice.pick(&common),
            false => dice.pick(special),
        };
        (0..count).map(one).collect()
    }
}

/// The way into the executor. It tells the ledger when a policy may be discarding.
#[derive(Clone)]
struct Door(Arc<dyn Subject>);

impl Executor for Door {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        let excuse = Condition::Lossy.holds().then_some(Event::Discarded);
        dropping_as(excuse, || self.0.execute_task(task))
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        dropping_as(None, || self.0.try_execute_task(task))
    }
}

/// What the drivers of a round share.
pub(crate) struct Site {
    door: Door,
    lanes: serial::Lanes,
    timer: SchedulerHandle,
}

impl Site {
    pub(crate) fn new(subject: &Arc<dyn Subject>, timer: SchedulerHandle) -> Self {
        let door = Door(Arc::clone(subject));
        let lanes = serial::Lanes::new(&door);
        Self { door, lanes, timer }
    }

    pub(crate) fn assert_idle(&self) {
        self.lanes.assert_idle();
    }
}

/// One thread's worth of load.
pub(crate) struct Driver<'a> {
    index: usize,
    site: &'a Site,
    subject: &'a dyn Subject,
    dice: Dice,
    /// The handles that it has not dealt with yet.
    pending: Vec<(Id, TaskHandle<Output>)>,
}

impl<'a> Driver<'a> {
    pub(crate) fn new(index: usize, site: &'a Site, subject: &'a dyn Subject, dice: Dice) -> Self {
        Self {
            index,
            site,
            subject,
            dice,
            pending: Vec::new(),
        }
    }

    /// Takes at least one step, so that even the shortest round has work.
    pub(crate) fn work(mut self, workloads: &[Workload], is_over: &AtomicBool) {
        let most_pending = self.dice.size(4096);
        loop {
            match self.dice.pick(workloads) {
                Workload::Flood => self.flood(),
                Workload::Submits => self.submit_some(),
                Workload::Families => self.start_families(),
                Workload::Sleepers => self.interrupt_a_sleeper(),
                Workload::Scopes => self.run_a_scope(),
                Workload::Batches => self.run_a_batch(),
                Workload::Serial => self.fill_lanes(),
                Workload::Stages => self.chain_stages(),
                Workload::Timers => self.set_timers(),
                Workload::Periodic => self.start_periodic(),
                Workload::Forks => self.fork_a_tree(),
                Workload::Joins => self.divide_and_conquer(),
                Workload::VirtualThreads => self.spawn_virtual_threads(),
            }
            let is_last = is_over.load(Relaxed) || ledger::is_full();
            if is_last || self.pending.len() >= most_pending {
                self.settle_pending();
            }
            if is_last {
                return;
            }
        }
    }

    /// Deals with each handle in one of the ways that there are.
    fn settle_pending(&mut self) {
        // Newest first or oldest first: the one finds tasks queued, and the other running.
        if self.dice.flip() {
            self.pending.reverse();
        }
        for (id, handle) in self.pending.drain(..) {
            settle(id, handle, &mut self.dice);
        }
    }

    /// Keeps the handle of a task that was accepted. Returns whether there may be room for more.
    fn keep(&mut self, id: Id, submitted: Result<TaskHandle<Output>, Rejected>) -> bool {
        let handle = accepted(id, submitted);
        self.pending.extend(handle.map(|handle| (id, handle)));
        let has_room = !id.has(Event::Refused) && !id.has(Event::Discarded);
        if !has_room {
            thread::yield_now();
        }
        has_room
    }
}

fn settle(id: Id, handle: TaskHandle<Output>, dice: &mut Dice) {
    match dice.roll(0..=15) {
        0 => id.cancel_with(|| handle.cancel()),
        1 => id.interrupt_with(|| handle.cancel_and_interrupt()),
        2 => _ = handle.wait_timeout(dice.moment()),
        3 => return drop(handle),
        4 => return handle.on_complete(move |result| id.saw(result)),
        _ => {}
    }
    id.saw(handle.join());
}

/// Checks that a refusal has a cause and holds the task, unrun.
fn accepted<T>(id: Id, answer: Result<T, Rejected>) -> Option<T> {
    let refused = |rejected: Rejected| {
        assert_has_cause(rejected.reason());
        dropping_as(Event::Refused, || drop(rejected));
        id.assert(id.has(Event::Refused), "its refusal did not hold it");
    };
    answer.map_err(refused).ok()
}

fn assert_has_cause(reason: RejectReason) {
    let has_cause = match reason {
        RejectReason::Shutdown => Condition::ShutDown.holds(),
        RejectReason::SpawnFailed => {
            Condition::SpawnsFail.holds() || Condition::LosesThreads.holds()
        }
        _ => true,
    };
    assert!(has_cause, "a task was refused for no cause: {reason}");
}
