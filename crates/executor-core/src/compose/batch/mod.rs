//! Groups of tasks that are submitted and awaited together, on any executor.
//!
//! A [`Batch`] knows which of a group's tasks the executor has accepted. With that it can wait for
//! room ([`submit`]) and for them all. [`Completions`] tells in which order they end. The `invoke_`
//! calls, scopes and maps are all built from those two.
//!
//! # Why no wake-up is lost
//!
//! A thread signs on as a sleeper in the critical section in which it reads the roll. Whoever
//! enrols a member, or reports a watched one's exit, takes the sleepers in the critical section in
//! which it changes the roll. So the sleeper either sees the change or is woken by it.

mod all;
mod any;
mod completions;
mod submit;

pub(crate) use all::{invoke_all, invoke_all_timeout};
pub(crate) use any::invoke_any;
pub(crate) use completions::Completions;
pub(crate) use submit::{GiveWay, Setback};

use crate::WaitError;
use crate::future::{Event, RawTask};
use crate::runtime::{Help, Wait, worker};
use crate::sync::{Arc, Mutex, MutexGuard};
use crate::task::frame;
use std::collections::VecDeque;
use std::task::{Wake, Waker};
use std::{mem, ptr};

/// The length at which a list of tasks is first swept for those that are over.
pub(crate) const FIRST_SWEEP: usize = 64;

/// The tasks of one group that an executor has accepted. Dropping it cancels the unfinished ones.
pub(crate) struct Batch {
    /// A timed batch's owner never runs a task, nor lets a policy block it: either could take
    /// any time.
    is_timed: bool,
    owner: Caller,
    roll: Arc<SharedRoll>,
}

/// As a waker, it reports the exit of one watched member.
#[derive(Default)]
struct SharedRoll(Mutex<Roll>);

#[derive(Default)]
struct Roll {
    /// Oldest first. It holds every member that has not exited, and some that have.
    members: VecDeque<Member>,
    /// The number that the next member gets.
    enrolled: u64,
    sweep_at: usize,
    /// The owner has tried to run the members below this number.
    helped: u64,
    /// The members below this number report their exit. That costs an allocation each, so it
    /// starts only when the executor is full.
    watched: u64,
    /// How many of those reports are still to come.
    reports_due: usize,
    sleepers: Sleepers,
}

struct Member {
    number: u64,
    raw: RawTask,
}

/// Tells one running task from another, by the address of its link.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Caller(Option<Option<usize>>);

impl Caller {
    fn current() -> Self {
        Self(frame::inspect(|raw| {
            raw.map(|raw| ptr::from_ref(raw).addr())
        }))
    }
}

/// Threads to be woken at the next change of something that shares a lock with this list.
#[derive(Default)]
struct Sleepers(Vec<Waker>);

impl Sleepers {
    fn add(&mut self, wait: &mut Wait<'_>) {
        let waker = wait.waker();
        if !self.0.iter().any(|other| other.data() == waker.data()) {
            self.0.push(waker);
        }
    }

    fn wake(self) {
        self.0.into_iter().for_each(Waker::wake);
    }
}

impl Member {
    fn has_exited(&self) -> bool {
        self.raw.has_seen(Event::Exited)
    }
}

impl Roll {
    fn members_from(&self, number: u64) -> impl Iterator<Item = &Member> {
        let start = (self.members).partition_point(|member| member.number < number);
        self.members.range(start..)
    }

    fn newest_unfinished(&mut self) -> Option<RawTask> {
        while (self.members.pop_back_if(|member| member.has_exited())).is_some() {}
        self.members.back().map(|member| member.raw.clone())
    }
}

fn unlock_and_wake(mut roll: MutexGuard<'_, Roll>) {
    let sleepers = mem::take(&mut roll.sleepers);
    drop(roll);
    sleepers.wake();
}

impl Wake for SharedRoll {
    fn wake(self: Arc<Self>) {
        let mut roll = self.0.lock();
        roll.reports_due -= 1;
        unlock_and_wake(roll);
    }
}

impl Batch {
    /// The running task, or else the calling thread, becomes its owner.
    pub(crate) fn new(is_timed: bool) -> Self {
        Self {
            is_timed,
            owner: Caller::current(),
            roll: Arc::default(),
        }
    }

    fn lock(&self) -> MutexGuard<'_, Roll> {
        self.roll.0.lock()
    }

    fn enrol(&self, raw: RawTask) {
        let mut roll = self.lock();
        if roll.members.len() >= roll.sweep_at.max(FIRST_SWEEP) {
            // No user code runs here: the last link to a task that has exited frees an empty cell.
            roll.members.retain(|member| !member.has_exited());
            roll.sweep_at = 2 * roll.members.len();
        }
        let number = roll.enrolled;
        roll.enrolled += 1;
        roll.members.push_back(Member { number, raw });
        unlock_and_wake(roll);
    }

    /// Has every submitter that is waiting for room look at its task again.
    pub(crate) fn wake_submitters(&self) {
        unlock_and_wake(self.lock());
    }

    /// Whether the owner, who is calling, might be able to run members itself.
    pub(crate) fn may_help(&self) -> bool {
        !self.is_timed && worker::with_host(|_| ()).is_some()
    }

    /// Runs the oldest member from number `next` on that is still queued in this worker's
    /// executor, and says whether there was one. `Err` is a member that must not run out of turn.
    fn help_from(&self, next: &mut u64) -> Result<bool, RawTask> {
        loop {
            let roll = self.lock();
            let Some(member) = roll.members_from(*next).next() else {
                *next = roll.enrolled;
                return Ok(false);
            };
            let (number, raw) = (member.number, member.raw.clone());
            drop(roll);
            let help = worker::help(&raw);
            if help == Help::WouldDeadlock {
                return Err(raw);
            }
            *next = number + 1;
            if help == Help::Ran {
                return Ok(true);
            }
        }
    }

    /// Like [`Self::help_from`], where the owner left off. Others leave that mark alone, since
    /// what they cannot reach the owner perhaps can.
    pub(crate) fn help(&self) -> Result<bool, RawTask> {
        if !self.may_help() {
            return Ok(false);
        }
        if Caller::current() != self.owner {
            return self.help_from(&mut 0);
        }
        let mut next = self.lock().helped;
        let helped = self.help_from(&mut next);
        self.lock().helped = next;
        helped
    }

    /// Waits until every member has exited, those that members add meanwhile included.
    ///
    /// A member enrols its children before it exits, so the roll never seems empty too early.
    /// `stuck` is given each member that could run only after the caller, and must cancel it.
    pub(crate) fn await_all(
        &self,
        wait: &mut Wait<'_>,
        mut stuck: impl FnMut(RawTask),
    ) -> Result<(), WaitError> {
        let (may_help, mut helped) = (self.may_help(), 0);
        loop {
            // Help with all before waiting for any: the first may be waiting for a later one.
            while may_help && self.help_from(&mut helped).map_err(&mut stuck) != Ok(false) {}
            // The newest is likely to be the last, so one sleep is usually enough.
            let Some(newest) = self.lock().newest_unfinished() else {
                return Ok(());
            };
            match may_help {
                true => self.await_exit_or_newcomer(&newest, helped, wait)?,
                false => newest.wait_for(Event::Exited, wait)?,
            }
        }
    }

    /// A newcomer may have no worker but this one.
    fn await_exit_or_newcomer(
        &self,
        member: &RawTask,
        enrolled: u64,
        wait: &mut Wait<'_>,
    ) -> Result<(), WaitError> {
        let mut roll = self.lock();
        if roll.enrolled != enrolled {
            return Ok(());
        }
        roll.sleepers.add(wait);
        drop(roll);
        let waker = wait.waker();
        if !member.listen(Event::Exited, waker.clone()) {
            return Ok(());
        }
        let parked = wait.park();
        member.stop_listening(Event::Exited, &waker);
        parked
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        let members = mem::take(&mut self.lock().members);
        // Newest first, so that a worker that we free does not start one of the rest.
        for member in members.iter().rev() {
            member.raw.cancel_and_interrupt();
        }
    }
}
