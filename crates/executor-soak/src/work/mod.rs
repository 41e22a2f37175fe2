//! The load: threads that use an executor in every way that it can be used.

mod batches;
mod contexts;
mod deadlines;
mod forks;
mod jobs;
mod serial;
mod shares;
mod stages;
mod tasks;
mod timers;
mod virtual_threads;
mod worker_state;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Waker;
use std::thread;
use std::time::Duration;

use executor_core::kit::RoomWatch;
use executor_core::{Executor, Exited, RejectReason, Rejected, Task, TaskError, TaskHandle};
use executor_scheduled::SchedulerHandle;

use crate::conditions::{Condition, tasks_may_vanish};
use crate::dice::Dice;
use crate::ledger::{self, Event, Id, Output, dropping_as};
use crate::subject::{Kind, Subject};

pub(crate) use worker_state::await_worker_states;

pub(crate) const MAX_DRIVERS: usize = 4;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Workload {
    Executes,
    Submits,
    Families,
    Sleepers,
    Scopes,
    Batches,
    Serial,
    Stages,
    Deadlines,
    CancelsOnDrop,
    Shares,
    Contexts,
    WorkerState,
    Retries,
    RateLimits,
    Timers,
    Periodic,
    Series,
    Forks,
    Joins,
    VirtualThreads,
    Broadcasts,
}

impl Workload {
    /// A few for each round: were all of them always on, each would be too rare to meet itself.
    pub(crate) fn choose(kind: Kind, dice: &mut Dice) -> Vec<Self> {
        use Workload::*;
        let common = [
            Executes,
            Executes,
            Submits,
            Submits,
            Families,
            Sleepers,
            Scopes,
            Batches,
            Serial,
            Stages,
            Deadlines,
            CancelsOnDrop,
            Shares,
            Contexts,
            WorkerState,
            Retries,
            RateLimits,
        ];
        let special: &[Self] = match kind {
            Kind::Scheduler => &[Timers, Timers, Periodic, Series],
            Kind::ForkJoin => &[Forks, Joins, VirtualThreads],
            Kind::FixedForkJoin => &[Forks, Joins, VirtualThreads, Broadcasts],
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
struct Door {
    subject: Arc<dyn Subject>,
    /// Without `watch_room`, those who wait for room take other paths.
    tells_of_room: bool,
    has_refused: Arc<AtomicBool>,
}

impl Door {
    /// Whether a task that a timer handed on may have been refused or dropped.
    fn may_have_lost_tasks(&self) -> bool {
        tasks_may_vanish() || self.has_refused.load(Relaxed)
    }
}

impl Executor for Door {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        let excuse = Condition::Lossy.holds().then_some(Event::Discarded);
        dropping_as(excuse, || self.subject.execute_task(task))
            .inspect_err(|_| self.has_refused.store(true, Relaxed))
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        dropping_as(None, || self.subject.try_execute_task(task))
            .inspect_err(|_| self.has_refused.store(true, Relaxed))
    }

    fn watch_room(&self, waker: &Waker) -> Option<RoomWatch> {
        (self.tells_of_room).then(|| self.subject.watch_room(waker))?
    }

    fn capture_context(&self, task: Task) -> Task {
        self.subject.capture_context(task)
    }
}

/// What the drivers of a round share.
pub(crate) struct Site {
    door: Door,
    lanes: serial::Lanes,
    tenants: shares::Tenants,
    connections: worker_state::Connections,
    timer: SchedulerHandle,
    queue_timeout: Duration,
}

impl Site {
    pub(crate) fn new(
        subject: &Arc<dyn Subject>,
        timer: SchedulerHandle,
        queue_timeout: Duration,
        dice: &mut Dice,
    ) -> Self {
        let door = Door {
            subject: Arc::clone(subject),
            tells_of_room: !dice.one_in(4),
            has_refused: Arc::default(),
        };
        Self {
            lanes: serial::Lanes::new(&door),
            tenants: shares::Tenants::new(&door),
            connections: worker_state::connections(),
            door,
            timer,
            queue_timeout,
        }
    }

    pub(crate) fn assert_idle(&self) {
        self.lanes.assert_idle();
        self.tenants.await_idle();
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
                Workload::Executes => self.execute_some(),
                Workload::Submits => self.submit_some(),
                Workload::Families => self.start_families(),
                Workload::Sleepers => self.interrupt_a_sleeper(),
                Workload::Scopes => self.run_a_scope(),
                Workload::Batches => self.run_a_batch(),
                Workload::Serial => self.fill_lanes(),
                Workload::Stages => self.chain_stages(),
                Workload::Deadlines => self.race_deadlines(),
                Workload::CancelsOnDrop => self.cancel_by_dropping(),
                Workload::Shares => self.fill_shares(),
                Workload::Contexts => self.carry_contexts(),
                Workload::WorkerState => self.use_worker_state(),
                Workload::Retries => self.retry_some(),
                Workload::RateLimits => self.limit_the_rate(),
                Workload::Series => self.start_series(),
                Workload::Broadcasts => self.broadcast(),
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

/// Joins a task, and waits until its capture is gone, which another thread may still be dropping.
fn join_and_await_exit(id: Id, handle: TaskHandle<Output>) -> Result<Output, TaskError> {
    let exited = handle.exited();
    let result = handle.join();
    await_exit(id, &exited);
    result
}

fn await_exit(id: Id, exited: &Exited) {
    exited.wait().expect("nothing interrupts a driver");
    id.assert(
        id.has(Event::CaptureDropped),
        "it exited with its capture alive",
    );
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
