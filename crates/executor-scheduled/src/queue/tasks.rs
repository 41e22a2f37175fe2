//! All that a scheduler has queued: its timers, and the tasks that were due on arrival.

use super::heap::Entry;
use super::slots::Slots;
use super::timers::Timers;
use crate::options::Options;
use executor_core::runtime::timer_task::{into_task, preview};
use executor_core::runtime::{Moment, RawTask, RunRef, Timer};
use executor_core::{Clock, Task, TaskInfo};
use executor_pool::queue::Lookup;
use executor_pool::queue::leader::{Consumers, DelayStore};
use executor_pool::queue::locked::{AfterUnlock, Store};

/// A task of `execute` or `submit`, with its time of arrival and its sequence number.
type Immediate = ((Moment, u64), Task);

pub(crate) struct Tasks {
    pub(crate) timers: Timers,
    /// These are due on arrival, and so are in order already.
    immediate: Slots<Immediate>,
    /// How many tasks the pool has taken out. It does not see those that a cancel or an option drops.
    pub(crate) taken: u64,
    consumers: Consumers,
    pub(crate) options: Options,
}

impl Tasks {
    pub(crate) fn new(clock: Clock, options: Options) -> Self {
        Self {
            timers: Timers::new(clock),
            immediate: Slots::new(),
            taken: 0,
            consumers: Consumers::default(),
            options,
        }
    }

    /// How many tasks are due, counting no further than `limit`.
    pub(crate) fn count_due(&mut self, limit: usize) -> usize {
        let immediate = self.immediate.len().min(limit);
        let timers = self.timers.due_by(self.timers.clock.moment());
        immediate + timers.take(limit - immediate).count()
    }

    /// Removes a task of `execute` or `submit`, if it is here.
    pub(crate) fn remove_immediate(&mut self, raw: &RawTask) -> Option<Task> {
        let (_, task) =
            (self.immediate).remove_if(raw.position(), |(_, task)| task.has_raw(raw))?;
        if self.immediate.is_sparse() {
            self.immediate
                .drain()
                .for_each(|task| self.push_immediate(task));
        }
        Some(task)
    }

    /// Removes the timers that a shutdown drops.
    pub(crate) fn remove_for_shutdown(&mut self) -> Vec<RunRef<Timer>> {
        let (now, options) = (self.timers.clock.moment(), self.options);
        let may_stay = |due, timer: &RawTask<Timer>| match timer.shared().periodic() {
            _ if timer.is_cancelled() => false,
            Some(_) => options.periodic_after_shutdown,
            None => options.delayed_after_shutdown || due <= now,
        };
        self.timers.first_due(now);
        let dropped: Vec<_> = (self.timers.iter())
            .filter(|(due, entry)| !may_stay(*due, entry.timer.raw()))
            .map(|(_, entry)| entry.timer.raw().erased().clone())
            .collect();
        // From the last, so that the heap has the least to sift.
        (dropped.iter().rev())
            .filter_map(|timer| self.timers.remove(timer))
            .collect()
    }

    /// Describes the task that is next, if it is due, and says since when.
    pub(crate) fn peek(&mut self) -> Option<(TaskInfo, Moment)> {
        match self.timer_that_is_next() {
            Some(entry) => Some((preview(entry.timer.raw()).info(), entry.due)),
            None => (self.immediate.front()).map(|((arrival, _), task)| (task.info(), *arrival)),
        }
    }

    /// The first timer, if it is due and ahead of all other tasks.
    #[inline]
    fn timer_that_is_next(&mut self) -> Option<&Entry> {
        let limit = match self.immediate.front() {
            Some(&(key, _)) => key,
            None => (self.timers.clock.moment(), u64::MAX),
        };
        (self.timers.first_due(limit.0)).filter(|timer| timer.key() < limit)
    }

    fn push_immediate(&mut self, task: Immediate) {
        if let Some(raw) = task.1.raw() {
            raw.set_position(self.immediate.next_number());
        }
        self.immediate.push(task);
    }

    fn count_taken(&mut self, task: Task) -> Task {
        self.taken += 1;
        task
    }
}

fn run_of(entry: Entry) -> Task {
    into_task(entry.timer, Some(entry.due))
}

impl Store for Tasks {
    type Item = Task;

    #[inline]
    fn count(&self) -> usize {
        self.timers.len() + self.immediate.len()
    }

    fn push(&mut self, task: Task) {
        let key = (self.timers.clock.moment(), self.timers.next_sequence());
        self.push_immediate((key, task));
    }

    fn pop(&mut self) -> Option<Task> {
        let task = match self.timer_that_is_next() {
            Some(_) => run_of(self.timers.pop()),
            None => self.immediate.pop()?.1,
        };
        Some(self.count_taken(task))
    }

    fn remove_by_lookup(&mut self, lookup: Lookup<'_, Task>) -> Option<Task> {
        let raw = lookup.task?;
        let task = self.remove_immediate(raw).or_else(|| {
            let is_due = self
                .timers
                .due(raw)?
                .time_left(&self.timers.clock)
                .is_zero();
            is_due.then(|| self.timers.take(raw))?.map(run_of)
        })?;
        Some(self.count_taken(task))
    }

    fn contains_by_lookup(&mut self, lookup: Lookup<'_, Task>) -> bool {
        lookup.task.is_some_and(|raw| {
            let immediate = self.immediate.get(raw.position());
            immediate.is_some_and(|(_, task)| task.has_raw(raw)) || self.timers.due(raw).is_some()
        })
    }

    fn remove_if(&mut self, matches: &mut dyn FnMut(&Task) -> bool) -> Vec<Task> {
        let timers = self
            .timers
            .iter()
            .map(|(due, entry)| ((due, entry.key().1), Ok(entry.timer.raw())));
        let immediate = self.immediate.iter().map(|(key, task)| (*key, Err(task)));
        let mut all: Vec<_> = timers.chain(immediate).collect();
        all.sort_unstable_by_key(|&(key, _)| key);
        // Nothing is removed until `matches`, which may panic, has seen them all.
        let verdicts: Vec<_> = (all.into_iter())
            .map(|(_, task)| match task {
                Ok(timer) => (matches(&preview(timer)), Some(timer.erased().clone())),
                Err(task) => (matches(task), None),
            })
            .collect();

        let (mut immediate, mut removed) = (self.immediate.drain(), Vec::new());
        for (is_picked, timer) in verdicts {
            match (is_picked, timer) {
                (true, Some(timer)) => removed.extend(self.timers.take(&timer).map(run_of)),
                (false, Some(_)) => {}
                (true, None) => removed.extend(immediate.next().map(|(_, task)| task)),
                (false, None) => self.push_immediate(immediate.next().expect("it was listed")),
            }
        }
        self.taken += removed.len() as u64;
        removed
    }

    #[inline]
    fn after_change(&mut self, is_closed: bool) -> AfterUnlock {
        self.consumers.signal(self.next_due(), is_closed)
    }
}

impl DelayStore for Tasks {
    #[inline]
    fn next_due(&self) -> Option<Moment> {
        // Once a task is due, it makes no difference that a timer is due too.
        let immediate = self.immediate.front().map(|&((arrival, _), _)| arrival);
        immediate.or(self.timers.alarm())
    }

    fn consumers(&mut self) -> &mut Consumers {
        &mut self.consumers
    }
}
