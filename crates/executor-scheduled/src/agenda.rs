//! All that a scheduler has to do, in the order in which it is due. The queue's lock guards it.

use crate::firing::{TimerEntry, firing, likeness};
use crate::heap::{Heap, Placed};
use crate::options::Options;
use executor_core::runtime::{Moment, RawTask, RunRef, Start, Timer};
use executor_core::sync::Ordering::Relaxed;
use executor_core::{Clock, Task};
use executor_pool::queue::leader::{Takers, Timetable};
use executor_pool::queue::locked::{Store, spare_memory};
use std::collections::{BTreeSet, VecDeque};

/// Work runs in order of deadline, and then of age.
type Turn = (Moment, u64);

pub(crate) struct Agenda {
    pub(crate) timers: Heap<RunRef<Timer>>,
    /// The tasks of `execute` and `submit`, which are due on arrival and so are in order already.
    immediate: VecDeque<(Turn, Task)>,
    next_age: u64,
    /// How many tasks the pool has taken out. Cancels and shutdown options go round the pool.
    taken: u64,
    takers: Takers,
    clock: Clock,
    pub(crate) options: Options,
}

fn turn(timer: &TimerEntry) -> Turn {
    (timer.due, timer.item.age())
}

impl Agenda {
    pub(crate) fn new(clock: Clock, options: Options) -> Self {
        Self {
            timers: Heap::new(),
            immediate: VecDeque::new(),
            next_age: 0,
            taken: 0,
            takers: Takers::default(),
            clock,
            options,
        }
    }

    #[inline]
    fn fresh_age(&mut self) -> u64 {
        self.next_age += 1;
        self.next_age
    }

    #[inline]
    pub(crate) fn add_timer(&mut self, start: Start, run_ref: RunRef<Timer>) {
        // With the clock read under the lock, equal delays arrive in order.
        let due = start.moment(&self.clock);
        (run_ref.raw().shared().age).store(self.fresh_age(), Relaxed);
        self.timers.push(due, run_ref);
    }

    /// It goes behind the others with that deadline, like a new timer.
    pub(crate) fn move_timer(&mut self, place: usize, due: Moment) {
        let age = self.fresh_age();
        (self.timers.entries()[place].item.raw().shared().age).store(age, Relaxed);
        self.timers.set_due(place, due);
    }

    /// Where the timer is, if it is waiting. One that has left keeps a mark that may be another's.
    #[inline]
    pub(crate) fn place_of(&self, timer: &RawTask<Timer>) -> Option<usize> {
        let mark = usize::try_from(timer.shared().place.load(Relaxed)).ok()?;
        let place = self.timers.place(mark);
        self.timers.prefetch_around(place);
        (self.timers.entries().get(place)?.item.raw().is(timer)).then_some(place)
    }

    /// How many tasks the pool must be through with for nothing to be due or running.
    pub(crate) fn owed(&self) -> u64 {
        self.taken
            + u64::from(
                self.next_due()
                    .is_some_and(|due| due <= self.clock.moment()),
            )
    }

    /// How many timers are not due yet. It visits only those that are.
    pub(crate) fn pending_timers(&self) -> usize {
        self.timers.entries().len() - self.timers.due_by(self.clock.moment()).count()
    }

    /// Removes the timers that a shutdown drops.
    pub(crate) fn sweep(&mut self) -> Vec<TimerEntry> {
        let (now, options) = (self.clock.moment(), self.options);
        self.timers.extract(|timer| {
            let raw = timer.item.raw();
            let repeats =
                (raw.shared().posting()).is_some_and(|posting| posting.periodic.is_some());
            let may_stay = match repeats {
                true => options.periodic_after_shutdown,
                false => options.delayed_after_shutdown || timer.due <= now,
            };
            raw.is_cancelled() || !may_stay
        })
    }

    fn count_taken(&mut self, task: Option<Task>) -> Option<Task> {
        self.taken += u64::from(task.is_some());
        task
    }
}

impl Store for Agenda {
    type Item = Task;

    #[inline]
    fn count(&self) -> usize {
        self.timers.entries().len() + self.immediate.len()
    }

    fn push(&mut self, task: Task) {
        let turn = (self.clock.moment(), self.fresh_age());
        self.immediate.push_back((turn, task));
    }

    fn pop(&mut self) -> Option<Task> {
        let timer_is_next = match (self.timers.entries().front(), self.immediate.front()) {
            (Some(timer), Some((other, _))) => turn(timer) < *other,
            (Some(timer), None) => timer.due <= self.clock.moment(),
            (None, _) => false,
        };
        let task = match timer_is_next {
            true => Some(firing(self.timers.remove(0))),
            false => self.immediate.pop_front().map(|(_, task)| task),
        };
        self.count_taken(task)
    }

    fn take_out_of_turn(&mut self, matches: &dyn Fn(&Task) -> bool) -> Option<Task> {
        let task = match self.immediate.iter().rposition(|(_, task)| matches(task)) {
            Some(index) => self.immediate.remove(index).map(|(_, task)| task),
            None => {
                let is_wanted =
                    |&place: &usize| matches(&likeness(&self.timers.entries()[place].item));
                let place = self.timers.due_by(self.clock.moment()).find(is_wanted);
                place.map(|place| firing(self.timers.remove(place)))
            }
        };
        self.count_taken(task)
    }

    fn remove_if(&mut self, matches: &mut dyn FnMut(&Task) -> bool) -> Vec<Task> {
        let timers = (self.timers.entries().iter())
            .filter(|timer| matches(&likeness(&timer.item)))
            .map(|timer| timer.item.age());
        let mut picked: BTreeSet<u64> = timers.collect();
        let immediate = self.immediate.iter().filter(|(_, task)| matches(task));
        picked.extend(immediate.map(|((_, age), _)| age));

        let mut removed: Vec<(Turn, Task)> = Vec::with_capacity(picked.len());
        let timers = self
            .timers
            .extract(|timer| picked.contains(&timer.item.age()));
        removed.extend(
            timers
                .into_iter()
                .map(|timer| (turn(&timer), firing(timer))),
        );
        for (turn, task) in std::mem::take(&mut self.immediate) {
            match picked.contains(&turn.1) {
                true => removed.push((turn, task)),
                false => self.immediate.push_back((turn, task)),
            }
        }
        removed.sort_unstable_by_key(|&(turn, _)| turn);
        self.taken += removed.len() as u64;
        removed.into_iter().map(|(_, task)| task).collect()
    }

    #[inline]
    fn after_change(&mut self, is_closed: bool) -> impl FnOnce() + use<> {
        if let Some(capacity) = spare_memory(self.immediate.len(), self.immediate.capacity()) {
            self.immediate.shrink_to(capacity);
        }
        self.takers.summon(self.next_due(), is_closed)
    }
}

impl Timetable for Agenda {
    #[inline]
    fn next_due(&self) -> Option<Moment> {
        let timer = self.timers.entries().front().map(|timer| timer.due);
        let immediate = self.immediate.front().map(|&((due, _), _)| due);
        timer.into_iter().chain(immediate).min()
    }

    fn takers(&mut self) -> &mut Takers {
        &mut self.takers
    }
}
