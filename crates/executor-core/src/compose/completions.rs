//! Handles, given back in the order in which their tasks end.
//!
//! A task's end appends its number to a queue and then wakes the takers. A taker subscribes and
//! then looks at that queue, so it misses none.

use super::batch::Caller;
use crate::error::WaitError;
use crate::sync::{Arc, Mutex};
use crate::task::RawTask;
use crate::time::SYSTEM_CLOCK;
use crate::wait::blocking_call::Wait;
use crate::wait::subscribers::{Subscribers, Subscription, waker_calling};
use crate::wait::worker;
use crate::wait::worker::Help;
use std::collections::{BTreeMap, VecDeque};
use std::task::Waker;
use std::time::Duration;

/// How long a worker leaves the tasks to other workers before it runs them itself. It is
/// reluctant, because it cannot return a quick task's result while it is running a slow one.
const HELP_AFTER: Duration = Duration::from_millis(10);

/// The queue of ended tasks gives memory back when it is mostly empty, but keeps this many places.
const SMALL: usize = 64;

/// Holds a handle of type `H` for each task, numbered in the order in which they were added.
pub(crate) struct Completions<H> {
    held: Mutex<Held<H>>,
    /// Apart from the handles, because they may borrow and a waker cannot.
    ended: Arc<Ended>,
}

struct Held<H> {
    handles: BTreeMap<usize, (RawTask, H)>,
    added: usize,
    /// Who last tried to run a task, on which executor, and the number at which it left off.
    /// Another taker starts afresh, since it may be able to run what that one could not.
    last_helper: Option<((Caller, u32), usize)>,
    /// Whether that taker did run it. The other workers are then busy, so it does not wait again.
    is_helping: bool,
}

#[derive(Default)]
struct Ended {
    numbers: Mutex<VecDeque<usize>>,
    /// Woken when a task is added or ends, and when the last handle is taken.
    takers: Subscribers,
}

impl<H> Completions<H> {
    pub(crate) fn new() -> Self {
        Self {
            held: Mutex::new(Held {
                handles: BTreeMap::new(),
                added: 0,
                last_helper: None,
                is_helping: false,
            }),
            ended: Arc::default(),
        }
    }

    pub(crate) fn add(&self, raw: RawTask, handle: H) {
        let mut held = self.held.lock();
        let number = held.added;
        held.added += 1;
        held.handles.insert(number, (raw.clone(), handle));
        drop(held);
        // A sleeping worker may be the only one that can run it.
        self.ended.takers.wake_all();
        let ended = Arc::clone(&self.ended);
        raw.wake_when_done(waker_calling(move || {
            ended.numbers.lock().push_back(number);
            ended.takers.wake_all();
        }));
    }

    /// How many handles it holds, done or not.
    pub(crate) fn len(&self) -> usize {
        self.held.lock().handles.len()
    }

    pub(crate) fn has_result(&self) -> bool {
        !self.ended.numbers.lock().is_empty()
    }

    /// Has `waker` woken whenever a task ends.
    pub(crate) fn subscribe(&self, waker: Waker) -> Subscription {
        self.ended.takers.subscribe(waker)
    }

    /// The handle that has been done for longest, and its number.
    pub(crate) fn poll(&self) -> Option<(usize, H)> {
        loop {
            let mut numbers = self.ended.numbers.lock();
            let number = numbers.pop_front()?;
            let ample = 2 * numbers.len() + SMALL;
            if numbers.capacity() > 2 * ample {
                numbers.shrink_to(ample);
            }
            drop(numbers);
            if let Some(found) = self.remove(number) {
                return Some(found);
            }
        }
    }

    /// Like [`poll`](Self::poll), but waits. It returns `None` if `is_over` and nothing is done.
    ///
    /// `is_over` may depend on [`len`](Self::len). If the caller `may_help`, a task that could run
    /// only after it is returned unfinished, so that joining it reports the deadlock.
    pub(crate) fn take(
        &self,
        wait: &mut Wait<'_>,
        may_help: bool,
        is_over: impl Fn() -> bool,
    ) -> Result<Option<(usize, H)>, WaitError> {
        if let Some(found) = self.poll() {
            return Ok(Some(found));
        }
        let helper = worker::with_current(|worker| (Caller::current(), worker.executor()));
        let helper = helper.filter(|_| may_help);
        let (mut untried, mut delay) = (0, HELP_AFTER);
        let held = self.held.lock();
        if let Some((_, number)) = held.last_helper.filter(|(last, _)| Some(*last) == helper) {
            untried = number;
        }
        if held.is_helping {
            delay = Duration::ZERO;
        }
        drop(held);
        let mut help_at = None;
        let _changes = self.subscribe(wait.waker());
        loop {
            if let Some(found) = self.poll() {
                return Ok(Some(found));
            }
            if is_over() {
                return Ok(None);
            }
            let Some((helper, (number, raw))) = helper.zip(self.first_from(untried)) else {
                wait.park()?;
                continue;
            };
            let help_at = *help_at.get_or_insert_with(|| SYSTEM_CLOCK.moment().after(delay));
            if SYSTEM_CLOCK.moment() < help_at {
                wait.park_until(help_at)?;
                continue;
            }
            wait.check()?;
            untried = number + 1;
            let help = worker::help(&raw);
            let mut held = self.held.lock();
            (held.last_helper, held.is_helping) = (Some((helper, untried)), help != Help::Unable);
            drop(held);
            if let Some(stuck) = (help == Help::WouldDeadlock)
                .then(|| self.remove(number))
                .flatten()
            {
                return Ok(Some(stuck));
            }
        }
    }

    /// Like [`take`](Self::take), but returns `None` once no handle is held.
    pub(crate) fn next(
        &self,
        wait: &mut Wait<'_>,
        may_help: bool,
    ) -> Result<Option<(usize, H)>, WaitError> {
        self.take(wait, may_help, || self.len() == 0)
    }

    /// Cancels and interrupts the unfinished tasks. Their handles can still be taken.
    pub(crate) fn cancel_all(&self) {
        let held = self.held.lock();
        let tasks: Vec<_> = held.handles.values().map(|(raw, _)| raw.clone()).collect();
        drop(held);
        for raw in tasks.iter().rev() {
            raw.cancel_and_interrupt();
        }
    }

    fn first_from(&self, number: usize) -> Option<(usize, RawTask)> {
        let held = self.held.lock();
        let (number, (raw, _)) = held.handles.range(number..).next()?;
        Some((*number, raw.clone()))
    }

    fn remove(&self, number: usize) -> Option<(usize, H)> {
        let mut held = self.held.lock();
        let (_, handle) = held.handles.remove(&number)?;
        let was_last = held.handles.is_empty();
        drop(held);
        if was_last {
            self.ended.takers.wake_all();
        }
        Some((number, handle))
    }
}
