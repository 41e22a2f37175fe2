//! Groups of tasks that are submitted and awaited together, on any executor.

mod all;
mod any;
mod borrowing;

pub(crate) use all::{invoke_all, invoke_all_timeout};
pub(crate) use any::invoke_any;

use crate::future::Link;
use crate::runtime::{Help, Wait, waker_calling, worker};
use crate::sync::{Arc, Backoff, Mutex};
use crate::{Executor, RejectReason, Rejected, Task, WaitError};
use std::collections::VecDeque;
use std::task::Waker;
use std::time::Duration;

/// How often a timed batch tries an executor that is full of other people's tasks.
const RETRY_PAUSE: Duration = Duration::from_micros(500);

/// What can end a batch's waits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Patience {
    Endless,
    Interruptible,
    /// Also interruptible. A timed batch never runs a task itself, which could take any time.
    Timed(Duration),
}

/// Whether a full executor may use its rejection policy.
#[derive(Clone, Copy)]
enum Policy {
    Apply,
    Bypass,
}

/// Why a task was not submitted.
enum Setback {
    /// It can be offered again: a task of the batch has ended since, or a pause has passed.
    Retry(Task),
    Refused(Rejected),
    Wait(WaitError),
}

/// The tasks that have been submitted. Dropping the batch cancels the unfinished ones.
struct Batch<'a> {
    executor: &'a dyn Executor,
    is_timed: bool,
    wait: Wait<'static>,
    members: Vec<Link>,
    /// How many members report to `endings`. Reporting costs allocations, so it starts on demand.
    watched: usize,
    endings: Arc<Endings>,
    /// How many endings have been collected.
    ended: usize,
    /// How many members this thread has tried to run itself.
    helped: usize,
    /// A worker is ready for more only a moment after its task is done. So a batch that has had
    /// a task accepted lingers before it takes a full executor's word for it.
    grace: Option<Backoff>,
}

/// The members that are done, in the order in which they ended.
struct Endings {
    indices: Mutex<VecDeque<usize>>,
    owner: Waker,
}

impl<'a> Batch<'a> {
    fn new(executor: &'a dyn Executor, patience: Patience) -> Self {
        let mut wait = match patience {
            Patience::Endless => Wait::uninterruptible(),
            Patience::Interruptible => Wait::interruptible(Duration::MAX),
            Patience::Timed(timeout) => Wait::interruptible(timeout),
        };
        Self {
            executor,
            is_timed: matches!(patience, Patience::Timed(_)),
            endings: Arc::new(Endings {
                indices: Mutex::default(),
                owner: wait.waker(),
            }),
            wait,
            members: Vec::new(),
            watched: 0,
            ended: 0,
            helped: 0,
            grace: None,
        }
    }

    fn has_outstanding(&self) -> bool {
        self.ended < self.members.len()
    }

    /// Offers a task once. `Ok(Some)` hands it back because the executor is full.
    fn offer(&mut self, task: Task, policy: Policy) -> Result<Option<Rejected>, Rejected> {
        let link = task.link().expect("a member has a handle").clone();
        // A policy may block or run the task here, for longer than a timed batch has.
        let answer = match policy {
            Policy::Apply if !self.is_timed => self.executor.execute_task(task),
            _ => self.executor.try_execute_task(task),
        };
        match answer {
            Ok(()) => {
                self.members.push(link);
                self.grace = Some(Backoff::new());
                Ok(None)
            }
            Err(full) if full.reason() == RejectReason::Saturated => Ok(Some(full)),
            Err(refused) => Err(refused),
        }
    }

    /// What to do about a full executor when no member is left to wait for.
    fn pause(&mut self, full: Rejected) -> Setback {
        if !self.is_timed {
            return match self.grace.as_mut().is_some_and(Backoff::linger) {
                true => Setback::Retry(full.into_task()),
                false => Setback::Refused(full),
            };
        }
        match self.wait.nap(RETRY_PAUSE) {
            Ok(()) => Setback::Retry(full.into_task()),
            Err(error) => Setback::Wait(error),
        }
    }

    /// Runs the oldest member that is still queued, if this thread is a worker of its executor.
    fn help(&mut self) -> Help {
        while !self.is_timed && self.helped < self.members.len() {
            match worker::help(&self.members[self.helped]) {
                Help::WouldDeadlock => return Help::WouldDeadlock,
                Help::Ran => {
                    self.helped += 1;
                    return Help::Ran;
                }
                Help::Unable => self.helped += 1,
            }
        }
        Help::Unable
    }

    /// The index of a member that has ended and has not been collected yet.
    fn poll_ending(&mut self) -> Option<usize> {
        for (index, member) in self.members.iter().enumerate().skip(self.watched) {
            let endings = Arc::clone(&self.endings);
            member.wake_when_done(waker_calling(move || {
                endings.indices.lock().push_back(index);
                endings.owner.wake_by_ref();
            }));
        }
        self.watched = self.members.len();
        let index = self.endings.indices.lock().pop_front()?;
        self.ended += 1;
        Some(index)
    }

    /// Waits for the next member to end. One must be outstanding.
    fn next_ending(&mut self) -> Result<usize, WaitError> {
        loop {
            match self.poll_ending() {
                Some(index) => return Ok(index),
                None => self.wait.park()?,
            }
        }
    }

    fn cancel_all(&self) {
        // Newest first, so that a worker that we free does not start one of the rest.
        for member in self.members.iter().rev() {
            member.cancel_and_interrupt();
        }
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        self.cancel_all();
    }
}
