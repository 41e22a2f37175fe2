//! The list of a batch's tasks, through which any thread can cancel them or hear of their exits.
//!
//! A task is listed before an executor sees it, under the lock that a cancel takes. So a cancel
//! finds every task, even one that is running inside the call that submits it.

use crate::error::WaitError;
use crate::future::ErasedBorrow;
use crate::notify::subscribers::{Subscribers, Subscription, waker_calling};
use crate::sync::{Arc, Mutex};
use crate::task::{Event, RawTask, frame};
use crate::wait::blocking_call::Wait;
use crate::wait::worker::{self, Help};
use std::collections::{BTreeSet, VecDeque};
use std::mem;
use std::task::{Wake, Waker};

/// One accepted task in this many reports its exit, which paces the removal of exited tasks.
/// Hearing from every task would cost each an allocation and a contended lock.
const SAMPLE: usize = 64;

/// A set of tasks. As a waker, it reports the exit of one [watched](Self::watch_exits) task.
#[derive(Default)]
pub(crate) struct TaskGroup {
    state: Mutex<State>,
    /// Woken when a task is accepted, a watched task exits, or the group is cancelled.
    changes: Subscribers,
}

/// Why a group was cancelled. The first cause stays.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum CancelCause {
    /// The code that uses the group has no more need of its tasks.
    Unneeded,
    /// Its parent task was interrupted, or a canceller was used.
    Interrupted,
    TimedOut,
}

#[derive(Default)]
struct State {
    /// Tasks that no executor has accepted: about one for each call that is submitting.
    unaccepted: Vec<Entry>,
    /// Oldest first, with their numbers. It holds every accepted task that has not exited.
    accepted: VecDeque<(u64, Entry)>,
    next_number: u64,
    /// About how many of `accepted` have exited, judging by the sample.
    exited: usize,
    /// The tasks below this number report their exits.
    watched: u64,
    /// How many of those reports are still to come.
    reports_due: usize,
    /// The addresses of the tasks below number `indexed`. Few groups are ever asked for one.
    addresses: BTreeSet<usize>,
    indexed: u64,
    cause: Option<CancelCause>,
    has_cancelled_a_task: bool,
}

/// Dropping the entry of a task that has exited runs no user code, so it may happen under the lock.
enum Entry {
    Owning(RawTask),
    Borrowing(ErasedBorrow),
}

impl Entry {
    fn raw(&self) -> &RawTask {
        match self {
            Self::Owning(raw) => raw,
            Self::Borrowing(borrow) => borrow.raw(),
        }
    }

    fn has_exited(&self) -> bool {
        self.raw().has_seen(Event::Exited)
    }
}

impl State {
    fn accepted_from(&self, number: u64) -> impl Iterator<Item = (u64, &RawTask)> {
        let start = self.accepted.partition_point(|(other, _)| *other < number);
        (self.accepted.range(start..)).map(|(number, entry)| (*number, entry.raw()))
    }
}

impl TaskGroup {
    /// Lists a task that is yet to be submitted, and cancels it if the group has been cancelled.
    /// Its `borrow` is kept until it has exited.
    pub(crate) fn add(&self, raw: &RawTask, borrow: Option<ErasedBorrow>) {
        let mut state = self.state.lock();
        while state.unaccepted.last().is_some_and(Entry::has_exited) {
            state.unaccepted.pop();
        }
        state
            .unaccepted
            .push(borrow.map_or_else(|| Entry::Owning(raw.clone()), Entry::Borrowing));
        let is_cancelled = state.cause.is_some();
        drop(state);
        if is_cancelled {
            raw.cancel();
        }
    }

    /// Notes that a listed task is going to run, so that it can be waited for.
    pub(crate) fn mark_accepted(self: &Arc<Self>, raw: &RawTask) {
        let mut state = self.state.lock();
        let number = state.next_number;
        state.next_number += 1;
        if let Some(index) = state
            .unaccepted
            .iter()
            .rposition(|entry| entry.raw().is(raw))
        {
            let entry = state.unaccepted.remove(index);
            state.accepted.push_back((number, entry));
        }
        drop(state);
        self.changes.wake_all();
        if (number + 1) % SAMPLE as u64 == 0 {
            let group = Arc::clone(self);
            if !raw.listen(Event::Exited, waker_calling(move || group.sample_exited())) {
                self.sample_exited();
            }
        }
    }

    /// Removes the exited tasks once they are about half of the list: a constant cost for each.
    fn sample_exited(&self) {
        let mut state = self.state.lock();
        state.exited += SAMPLE;
        if 2 * state.exited >= state.accepted.len() {
            state.accepted.retain(|(_, entry)| !entry.has_exited());
            let ample = 2 * (state.accepted.len() + SAMPLE);
            state.accepted.shrink_to(ample);
            (state.exited, state.indexed, state.addresses) = Default::default();
        }
    }

    /// Cancels and interrupts every task, present and future. Only the first call does anything.
    pub(crate) fn cancel(&self, cause: CancelCause) {
        self.cancel_except(cause, None);
    }

    /// Like [`cancel`](Self::cancel), but spares the running task, which has decided the outcome.
    pub(crate) fn cancel_others(&self) {
        let caller = frame::inspect(|raw| raw.cloned()).flatten();
        self.cancel_except(CancelCause::Unneeded, caller.as_ref());
    }

    fn cancel_except(&self, cause: CancelCause, spared: Option<&RawTask>) {
        let mut state = self.state.lock();
        if state.cause.is_some() {
            return;
        }
        state.cause = Some(cause);
        let entries = (state.accepted.iter().map(|(_, entry)| entry)).chain(&state.unaccepted);
        let unfinished: Vec<_> = entries
            .filter(|entry| !entry.raw().is_done() && !spared.is_some_and(|it| it.is(entry.raw())))
            .map(|entry| entry.raw().clone())
            .collect();
        state.has_cancelled_a_task = !unfinished.is_empty();
        drop(state);
        // Newest first, so that a worker that we free does not start one of the rest.
        (unfinished.iter().rev()).for_each(|raw| _ = raw.cancel_and_interrupt());
        self.changes.wake_all();
    }

    pub(crate) fn cancel_cause(&self) -> Option<CancelCause> {
        self.state.lock().cause
    }

    pub(super) fn has_cancelled_a_task(&self) -> bool {
        self.state.lock().has_cancelled_a_task
    }

    pub(super) fn has_accepted_a_task(&self) -> bool {
        self.state.lock().next_number > 0
    }

    /// Has `waker` woken at each change of the group. Look at the group only after this.
    pub(crate) fn subscribe(&self, waker: Waker) -> Subscription {
        self.changes.subscribe(waker)
    }

    /// Makes the exit of each task accepted so far a change. Returns whether any is still to exit.
    pub(crate) fn watch_exits(self: &Arc<Self>) -> bool {
        let report = Waker::from(Arc::clone(self));
        let mut state = self.state.lock();
        // A report takes this lock, so it cannot come before it has been counted.
        let listening = (state.accepted_from(state.watched))
            .filter(|(_, raw)| raw.listen(Event::Exited, report.clone()))
            .count();
        state.watched = state.next_number;
        state.reports_due += listening;
        state.reports_due > 0
    }

    /// Runs the oldest task from number `next` on that is still queued in the calling worker's
    /// executor, and says whether there was one. `Err` is a task that must not run out of order.
    pub(crate) fn help_from(&self, next: &mut u64) -> Result<bool, RawTask> {
        while let Some((number, raw)) = self.first_from(*next) {
            let help = worker::help(&raw);
            if help == Help::WouldDeadlock {
                return Err(raw);
            }
            *next = number + 1;
            if help == Help::Ran {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn first_from(&self, number: u64) -> Option<(u64, RawTask)> {
        let state = self.state.lock();
        let first = state.accepted_from(number).next();
        first.map(|(number, raw)| (number, raw.clone()))
    }

    /// Whether `task`, which has not exited, is in the group.
    pub(super) fn contains(&self, task: &RawTask) -> bool {
        let mut state = self.state.lock();
        let mut addresses = mem::take(&mut state.addresses);
        addresses.extend((state.accepted_from(state.indexed)).map(|(_, raw)| raw.address()));
        (state.addresses, state.indexed) = (addresses, state.next_number);
        state.addresses.contains(&task.address())
            || state.unaccepted.iter().any(|entry| entry.raw().is(task))
    }

    /// The accepted task that is likely to exit last, unless all have.
    pub(super) fn newest_unexited(&self) -> Option<RawTask> {
        let mut state = self.state.lock();
        while (state.accepted.back()).is_some_and(|(_, entry)| entry.has_exited()) {
            let address = (state.accepted.pop_back()).map_or(0, |(_, it)| it.raw().address());
            state.addresses.remove(&address);
        }
        state.accepted.back().map(|(_, entry)| entry.raw().clone())
    }

    /// Sleeps until every accepted task has exited, those that they add meanwhile included.
    pub(crate) fn await_exits(&self, wait: &mut Wait<'_>) -> Result<(), WaitError> {
        while let Some(newest) = self.newest_unexited() {
            newest.wait_for(Event::Exited, wait)?;
        }
        Ok(())
    }

    /// Drops every entry, which cancels and awaits each task that borrows. Says whether there was one.
    pub(crate) fn clear(&self) -> bool {
        let mut state = self.state.lock();
        let entries = (
            mem::take(&mut state.accepted),
            mem::take(&mut state.unaccepted),
        );
        drop(state);
        !entries.0.is_empty() || !entries.1.is_empty()
    }
}

impl Wake for TaskGroup {
    fn wake(self: Arc<Self>) {
        self.state.lock().reports_due -= 1;
        self.changes.wake_all();
    }
}

#[cfg(all(test, not(any(executor_loom, executor_shuttle))))]
mod tests {
    use super::*;
    use crate::future::FutureTask;
    use crate::task::Task;

    fn accept(group: &Arc<TaskGroup>) -> Task {
        let (task, handle) = FutureTask::new(|| ()).split();
        group.add(handle.raw(), None);
        group.mark_accepted(handle.raw());
        task
    }

    #[test]
    fn a_burst_is_forgotten_as_it_ends_although_one_task_stays() {
        for is_cancelled_newest_first in [false, true] {
            let group = Arc::default();
            let oldest = accept(&group);
            let burst = Vec::from_iter((0..10_000).map(|_| accept(&group)));
            assert!(group.contains(burst[5_000].raw().unwrap()));
            match is_cancelled_newest_first {
                true => burst.into_iter().rev().for_each(drop),
                false => burst.into_iter().for_each(|task| _ = task.run()),
            }
            assert!(group.state.lock().accepted.capacity() < 8 * SAMPLE);
            assert!(group.contains(oldest.raw().unwrap()));
            assert!(group.state.lock().addresses.len() < 4 * SAMPLE);
        }
    }

    #[test]
    fn refused_tasks_are_forgotten() {
        let group = TaskGroup::default();
        for _ in 0..1000 {
            group.add(FutureTask::new(|| ()).split().1.raw(), None);
        }
        assert_eq!(group.state.lock().unaccepted.len(), 1);
    }
}
