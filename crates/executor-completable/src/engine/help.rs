//! A worker that joins a future runs the tasks in its own pool on which that future depends.
//! Otherwise a pool whose workers all join would starve.
//!
//! The worker walks from the future towards its sources once, and leaves a [`Joiner`] on each
//! chain. From then on it looks only at chains that report a change, so a join costs in proportion
//! to the stages that it needs. No wake-up is lost:
//!
//! 1. It joins a chain's list and reads the source under one lock, and a new source is reported.
//! 2. It sets `is_joined` and then looks in the queue; a stage submits its task and then reads
//!    `is_joined`. Each has a fence in between.
//! 3. An executor may pass the task on later, so the worker also listens for its queue notice.
//! 4. It leaves its waker under the lock of its list of changes, and only if that is empty.
//! 5. No event says that a timer is due, so it sleeps only until the first one that it needs.

use super::chain::wake_joiners;
use super::graph::{Chain, Joiner, RawFuture, Source, Until};
use super::outcome::Outcome;
use super::trampoline::run_deferred;
use crate::error::StageError;
use executor_core::runtime::worker::{self, CurrentWorker};
use executor_core::runtime::{HeldTask, Help, Moment, RawTask, Wait, waker_calling};
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::sync::{Arc, RecycledArc, fence};
use executor_core::{Clock, FutureTask, RejectReason, TaskState};
use std::collections::{BTreeMap, VecDeque};
use std::mem;

/// The pool's order is strict, and the future cannot end without a task that is queued there.
struct WouldDeadlock;

impl RawFuture {
    /// What the report of a deadlock calls it.
    pub(crate) const DESCRIPTION: &str = "a CompletableFuture";

    pub(crate) fn join(mut self) -> Outcome {
        if let Some(outcome) = self.try_take() {
            return outcome;
        }
        run_deferred();
        let helped = worker::with_current(|worker| help_until_done(worker, &self));
        if let Some(Err(WouldDeadlock)) = helped {
            return Outcome::error(StageError::Rejected(RejectReason::WouldDeadlock));
        }
        // This wait cannot fail.
        _ = self.wait(&mut Wait::uninterruptible().described_as(Self::DESCRIPTION));
        self.try_take().expect("the chain has ended")
    }
}

fn help_until_done(worker: &dyn CurrentWorker, awaited: &RawFuture) -> Result<(), WouldDeadlock> {
    let mut search = Search::new(awaited);
    // The tasks that any free worker should have instead: those that we may not run out of order,
    // and those of a race, which may be won elsewhere while we are busy with a loser.
    let (mut blocked, mut racers) = (Vec::new(), VecDeque::new());
    let mut timers = Timers::default();
    while !awaited.is_done() {
        if let Some(leaf) = search.next_leaf().or_else(|| timers.pop_due()) {
            if let Some(alarm) = leaf.task.as_ref().and_then(|task| worker.alarm_for(task)) {
                timers.push(alarm, leaf);
                continue;
            }
            match leaf.task {
                Some(task) if leaf.is_in_race => racers.push_back((leaf.chain, task)),
                Some(task) if help(&task) == Help::WouldDeadlock => blocked.push(task),
                _ => {}
            }
            continue;
        }
        // A worker knows only how to wait for a task, hence one that ends when we are woken.
        let (task, proxy) = FutureTask::new(|| ()).split();
        let waker = waker_calling(move || drop(task));

        while racers.front().is_some_and(|racer| !is_in_running(racer)) {
            racers.pop_front();
        }
        let mut free_workers = None;
        if !(blocked.is_empty() && racers.is_empty()) {
            free_workers = worker.watch_free_workers(waker.clone());
        }
        if free_workers.is_none() {
            if (blocked.drain(..)).any(|task| help(&task) == Help::WouldDeadlock) {
                return Err(WouldDeadlock);
            }
            if help_one_racer(&mut racers, awaited)? {
                continue;
            }
        }

        let mut changes = search.joiner.changes.lock();
        if changes.0.is_empty() {
            let _dropped_after_the_lock = changes.1.replace(waker.clone());
            drop(changes);
            if let key @ Some(_) = awaited.watch(waker) {
                // A fork-join worker has a spare cover for it meanwhile.
                worker.wait_for(proxy.raw());
                _ = proxy
                    .raw()
                    .wait(&mut timers.until_first().described_as(RawFuture::DESCRIPTION));
                awaited.unwatch(key);
            }
        }
    }
    Ok(())
}

fn help(task: &RawTask) -> Help {
    let help = worker::help(task);
    run_deferred();
    help
}

type Racer = (RecycledArc<Chain>, RawTask);

/// Whether its task has yet to start, and its race is undecided.
fn is_in_running((chain, task): &Racer) -> bool {
    task.state() == TaskState::Pending && chain.lock().has_reader()
}

/// Returns whether it ran a task.
fn help_one_racer(
    racers: &mut VecDeque<Racer>,
    awaited: &RawFuture,
) -> Result<bool, WouldDeadlock> {
    let mut is_blocked = false;
    while let Some(racer) = racers.pop_front() {
        match is_in_running(&racer).then(|| help(&racer.1)) {
            Some(Help::Ran) => return Ok(true),
            help => is_blocked |= help == Some(Help::WouldDeadlock),
        }
    }
    if !is_blocked {
        return Ok(false);
    }
    let mut search = Search::new(awaited);
    while let Some(leaf) = search.next_leaf() {
        match leaf.task.map(|task| help(&task)) {
            Some(Help::WouldDeadlock) => {}
            help => return Ok(help == Some(Help::Ran)),
        }
    }
    Err(WouldDeadlock)
}

/// A chain that waits for no other.
struct Leaf {
    chain: RecycledArc<Chain>,
    /// `None` if a worker can do nothing for it.
    task: Option<RawTask>,
    is_in_race: bool,
}

/// The leaves whose tasks are in the worker's own scheduler, and not yet due.
#[derive(Default)]
struct Timers {
    clock: Option<Clock>,
    by_alarm: BTreeMap<Moment, Vec<Leaf>>,
}

impl Timers {
    fn push(&mut self, (clock, alarm): (Clock, Moment), leaf: Leaf) {
        self.clock = Some(clock);
        self.by_alarm.entry(alarm).or_default().push(leaf);
    }

    fn pop_due(&mut self) -> Option<Leaf> {
        let now = self.clock.as_ref()?.moment();
        let mut first = self.by_alarm.first_entry().filter(|it| *it.key() <= now)?;
        match first.get().len() {
            1 => first.remove().pop(),
            _ => first.get_mut().pop(),
        }
    }

    /// A wait that only the first alarm ends.
    fn until_first(&self) -> Wait<'_> {
        match self.clock.as_ref().zip(self.by_alarm.keys().next()) {
            Some((clock, alarm)) => Wait::idle(clock, *alarm, &|| false),
            None => Wait::uninterruptible(),
        }
    }
}

/// A depth-first walk towards the sources, which goes on wherever a chain changes.
struct Search {
    joiner: Arc<Joiner>,
    /// Each with whether it is in a race, and whether it has reported a change.
    to_visit: Vec<(RecycledArc<Chain>, bool, bool)>,
}

impl Search {
    fn new(awaited: &RawFuture) -> Self {
        Self {
            joiner: Arc::default(),
            to_visit: vec![(RecycledArc::clone(awaited.chain()), false, false)],
        }
    }

    fn next_leaf(&mut self) -> Option<Leaf> {
        loop {
            if self.to_visit.is_empty() {
                let changed = mem::take(&mut self.joiner.changes.lock().0).into_iter();
                (self.to_visit).extend(changed.rev().map(|(chain, race)| (chain, race, true)));
            }
            let (chain, is_in_race, has_changed) = self.to_visit.pop()?;
            let mut state = chain.lock();
            if !has_changed {
                let ours = Arc::downgrade(&self.joiner);
                let joiners = state.joiners.get_or_insert_default();
                joiners.retain(|(joiner, _)| joiner.strong_count() > 0);
                if (joiners.iter()).any(|it| it.0.ptr_eq(&ours) && it.1 == is_in_race) {
                    continue;
                }
                joiners.push((ours, is_in_race));
                chain.is_joined.store(true, Relaxed);
                fence(SeqCst);
            }
            // With a timer, running a task here could make the join outlast the timeout.
            let is_open = !chain.is_done() && state.timer.is_none();
            if is_open && !state.source.inputs().is_empty() {
                let is_in_race = is_in_race
                    || matches!(&state.source, Source::Inputs(inputs)
                        if matches!(inputs.until, Until::First | Until::FirstSuccess));
                let inputs = state.source.inputs().iter().rev();
                (self.to_visit).extend(inputs.map(|it| (it.chain.clone(), is_in_race, false)));
                continue;
            }
            let task = state.source.task().filter(|_| is_open).cloned();
            if let Some(task) = task.as_ref().filter(|_| !state.is_task_watched) {
                state.is_task_watched = true;
                let chain = RecycledArc::clone(&chain);
                task.wake_when_queued(waker_calling(move || {
                    let mut state = chain.lock();
                    state.is_task_watched = false;
                    wake_joiners(&chain, state);
                }));
            }
            drop(state);
            return Some(Leaf {
                chain,
                task: task.map(HeldTask::timer_or),
                is_in_race,
            });
        }
    }
}
