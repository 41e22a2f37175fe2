//! Handles, given back in the order in which their tasks end.
//!
//! A task's end appends its number to a queue and then wakes the takers. A taker subscribes and
//! then looks at that queue, so it misses none.

use super::batch::Caller;
use crate::error::WaitError;
use crate::future::FutureTask;
use crate::notify::subscribers::{Subscribers, Subscription, waker_calling};
use crate::sync::{Arc, Mutex};
use crate::task::RawTask;
use crate::wait::blocking_call::Wait;
use crate::wait::interrupt_watch::InterruptWatch;
use crate::wait::worker;
use crate::wait::worker::Help;
use std::collections::{BTreeMap, VecDeque};
use std::task::Waker;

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
        let last_helper = self.held.lock().last_helper;
        let resumed = last_helper.filter(|(last, _)| Some(*last) == helper);
        let mut untried = resumed.map_or(0, |(_, number)| number);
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
            wait.check()?;
            if self.leave_to_free_workers(wait, &is_over)? {
                continue;
            }
            untried = number + 1;
            let help = worker::help(&raw);
            self.held.lock().last_helper = Some((helper, untried));
            if help == Help::WouldDeadlock {
                if let Some(stuck) = self.remove(number) {
                    return Ok(Some(stuck));
                }
            }
        }
    }

    /// If another worker is free, sleeps until that or the tasks may have changed, and returns
    /// `true`. The caller could not return a quick task's result while it ran a slow one.
    fn leave_to_free_workers(
        &self,
        wait: &mut Wait<'_>,
        is_over: impl Fn() -> bool,
    ) -> Result<bool, WaitError> {
        // A worker knows only how to wait for a task, hence one that ends when we are woken.
        let (task, woken) = FutureTask::new(|| ()).split();
        let waker = waker_calling(move || drop(task));
        let watch = worker::with_current(|worker| worker.watch_free_workers(waker.clone()));
        let Some(Some(_free_workers)) = watch else {
            return Ok(false);
        };
        let _changes = (InterruptWatch::start(&waker), self.subscribe(waker.clone()));
        wait.check()?;
        if !self.has_result() && !is_over() {
            // A fork-join worker has a spare take its place meanwhile.
            worker::with_current(|worker| worker.wait_for(woken.raw()));
            woken.raw().wait(wait)?;
        }
        Ok(true)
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
