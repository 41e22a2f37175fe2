//! Handles, given back in the order in which their tasks end.
//!
//! A task's end appends its number to the arrivals and takes the sleepers, under one lock. A taker
//! signs on as a sleeper under that lock only if there is no arrival, so it misses none.

use super::Sleepers;
use crate::future::RawTask;
use crate::runtime::{Help, Wait, waker_calling, worker};
use crate::sync::{Arc, Mutex};
use crate::{Clock, WaitError};
use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::time::Duration;

/// How long a worker leaves the tasks to its colleagues before it runs them itself. It is
/// reluctant, because it cannot return a quick task's result while it is running a slow one.
const HELP_AFTER: Duration = Duration::from_millis(10);

/// Holds a handle of type `H` for each task, numbered in the order in which they were added.
pub(crate) struct Completions<H> {
    held: Mutex<Held<H>>,
    /// Apart from the handles, because they may borrow and a waker cannot.
    arrivals: Arc<Mutex<Arrivals>>,
}

struct Held<H> {
    handles: BTreeMap<usize, (RawTask, H)>,
    added: usize,
    /// Whether a taker ran the last task that it tried. Its colleagues are then busy, so it does
    /// not wait for them again.
    is_helping: bool,
}

#[derive(Default)]
struct Arrivals {
    numbers: VecDeque<usize>,
    sleepers: Sleepers,
}

/// How a taker that is a worker runs the task with this number.
type Helper<'a> = &'a dyn Fn(usize, &RawTask) -> Help;

impl<H> Completions<H> {
    pub(crate) fn new() -> Self {
        Self {
            held: Mutex::new(Held {
                handles: BTreeMap::new(),
                added: 0,
                is_helping: false,
            }),
            arrivals: Arc::default(),
        }
    }

    pub(crate) fn add(&self, raw: RawTask, handle: H) {
        let mut held = self.held.lock();
        let number = held.added;
        held.added += 1;
        held.handles.insert(number, (raw.clone(), handle));
        drop(held);
        // A sleeping worker may be the only one that can run it.
        self.wake_takers();
        let arrivals = Arc::clone(&self.arrivals);
        raw.wake_when_done(waker_calling(move || {
            let mut arrivals = arrivals.lock();
            arrivals.numbers.push_back(number);
            let sleepers = mem::take(&mut arrivals.sleepers);
            drop(arrivals);
            sleepers.wake();
        }));
    }

    /// How many handles it holds, done or not.
    pub(crate) fn len(&self) -> usize {
        self.held.lock().handles.len()
    }

    pub(crate) fn has_arrival(&self) -> bool {
        !self.arrivals.lock().numbers.is_empty()
    }

    /// The handle that has been done for longest, and its number.
    pub(crate) fn poll(&self) -> Option<(usize, H)> {
        loop {
            let number = self.arrivals.lock().numbers.pop_front()?;
            if let Some(found) = self.remove(number) {
                return Some(found);
            }
        }
    }

    /// Like [`poll`](Self::poll), but waits. It returns `None` if `is_over` and nothing is done.
    ///
    /// `is_over` may depend on [`len`](Self::len). With a `helper`, a task that could run only
    /// after the caller is returned unfinished, so that joining it reports the deadlock.
    pub(crate) fn take(
        &self,
        wait: &mut Wait<'_>,
        helper: Option<Helper<'_>>,
        is_over: impl Fn() -> bool,
    ) -> Result<Option<(usize, H)>, WaitError> {
        let helper = helper.filter(|_| worker::with_host(|_| ()).is_some());
        let (clock, mut help_at) = (Clock::system(), None);
        // Each taker has its own mark, since one can run what another could not.
        let mut untried = 0;
        loop {
            if let Some(found) = self.poll() {
                return Ok(Some(found));
            }
            let mut arrivals = self.arrivals.lock();
            if !arrivals.numbers.is_empty() {
                continue;
            }
            arrivals.sleepers.add(wait);
            drop(arrivals);
            // These looks come after signing on, so an `add` or a `remove` that they miss wakes us.
            if is_over() {
                return Ok(None);
            }
            let Some((helper, delay)) =
                helper.and_then(|h| Some((h, self.delay_of_help(untried)?)))
            else {
                wait.park()?;
                continue;
            };
            let help_at = *help_at.get_or_insert_with(|| clock.moment().after(delay));
            if clock.moment() < help_at {
                wait.park_until(help_at)?;
                continue;
            }
            wait.check()?;
            if let Some(stuck) = self.help_next(helper, &mut untried) {
                return Ok(Some(stuck));
            }
        }
    }

    /// The next handle to be done, or `None` if none is held. A worker runs queued tasks itself.
    pub(crate) fn next(&self, wait: &mut Wait<'_>, may_help: bool) -> Result<Option<H>, WaitError> {
        let helper: Helper<'_> = &|_, raw| worker::help(raw);
        let found = self.take(wait, may_help.then_some(helper), || self.len() == 0)?;
        Ok(found.map(|(_, handle)| handle))
    }

    /// Cancels and interrupts the unfinished tasks. Their handles arrive like any other.
    pub(crate) fn cancel_all(&self) {
        let held = self.held.lock();
        let links: Vec<_> = held.handles.values().map(|(raw, _)| raw.clone()).collect();
        drop(held);
        for raw in links.iter().rev() {
            raw.cancel_and_interrupt();
        }
    }

    /// `None` if no task has a number from `untried` on.
    fn delay_of_help(&self, untried: usize) -> Option<Duration> {
        let held = self.held.lock();
        held.handles.range(untried..).next()?;
        Some(match held.is_helping {
            true => Duration::ZERO,
            false => HELP_AFTER,
        })
    }

    fn help_next(&self, helper: Helper<'_>, untried: &mut usize) -> Option<(usize, H)> {
        let held = self.held.lock();
        let (&number, (raw, _)) = held.handles.range(*untried..).next()?;
        let raw = raw.clone();
        *untried = number + 1;
        drop(held);
        let help = helper(number, &raw);
        self.held.lock().is_helping = help != Help::Unable;
        (help == Help::WouldDeadlock).then(|| self.remove(number))?
    }

    fn remove(&self, number: usize) -> Option<(usize, H)> {
        let mut held = self.held.lock();
        let (_, handle) = held.handles.remove(&number)?;
        let was_last = held.handles.is_empty();
        drop(held);
        if was_last {
            self.wake_takers();
        }
        Some((number, handle))
    }

    fn wake_takers(&self) {
        let sleepers = mem::take(&mut self.arrivals.lock().sleepers);
        sleepers.wake();
    }
}
