//! All of a scheduler's waiting timers. The heap alone decides their order.

use super::heap::{Entry, Heap};
use super::staging::Staging;
use executor_core::Clock;
use executor_core::runtime::{Due, Moment, RawTask, RunRef, Timer};
use executor_core::sync::MODELLED;
use executor_core::sync::Ordering::Relaxed;
use std::time::Duration;

/// With fewer timers than this the heap is cheap, and staging would only add wake-ups.
const MIN_TO_STAGE: usize = if MODELLED { 1 } else { 64 };
/// How often the wall clock is read while a timer waits for it. Sleeps follow the monotonic clock.
const WALL_CLOCK_CHECK: Duration = Duration::from_secs(1);

pub(crate) struct Timers {
    pub(super) heap: Heap,
    staging: Staging,
    /// The timers that wait for the wall clock. Their deadlines count from the Unix epoch.
    wall: Heap,
    /// When to read the wall clock next.
    wall_alarm: Moment,
    /// The latest timer and its delay. A timeout is often cancelled before another comes, so it is
    /// filed only then, or when a worker looks.
    newest: Option<(Entry, u64)>,
    /// No later than any deadline or other alarm. A removal leaves it as it is.
    alarm: Moment,
    len: usize,
    last_sequence: u64,
    pub(crate) clock: Clock,
}

impl Timers {
    pub(crate) fn new(clock: Clock) -> Self {
        Self {
            heap: Heap::default(),
            staging: Staging::new(),
            wall: Heap::default(),
            wall_alarm: Moment::NEVER,
            newest: None,
            alarm: Moment::NEVER,
            len: 0,
            last_sequence: 0,
            clock,
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn next_sequence(&mut self) -> u64 {
        self.last_sequence += 1;
        self.last_sequence
    }

    /// When a worker must next call [`Self::first_due`]. It is no later than any deadline.
    #[inline]
    pub(crate) fn alarm(&self) -> Option<Moment> {
        (self.len > 0).then_some(self.alarm)
    }

    /// Adds a timer behind the others with its deadline.
    #[inline]
    pub(crate) fn push(&mut self, due: Due, timer: RunRef<Timer>) {
        self.renumber(timer.raw());
        self.push_again(due, timer);
    }

    /// Adds a periodic timer for its next run. As on the JDK, it keeps its sequence number.
    #[inline]
    pub(crate) fn push_again(&mut self, due: Due, timer: RunRef<Timer>) {
        self.len += 1;
        let now = self.clock.moment();
        if let Due::AtWall(due) = due {
            self.wall.push(Entry { due, timer });
            self.check_wall_clock(now);
            return self.refresh_alarm();
        }
        let delay = match due {
            _ if self.len <= MIN_TO_STAGE => 0,
            Due::After(nanos) => nanos,
            _ => (due.moment(now, &self.clock).to_bits()).saturating_sub(now.to_bits()),
        };
        let due = due.moment(now, &self.clock);
        self.file_newest();
        self.newest = Some((Entry { due, timer }, delay));
        self.alarm = self.alarm.min(due);
    }

    #[inline]
    pub(crate) fn remove(&mut self, timer: &RawTask) -> Option<RunRef<Timer>> {
        let removed = match self
            .newest
            .take_if(|(entry, _)| entry.timer.raw().is(timer))
        {
            Some((entry, _)) => entry.timer,
            None => self.remove_filed(timer)?,
        };
        self.len -= 1;
        Some(removed)
    }

    fn remove_filed(&mut self, timer: &RawTask) -> Option<RunRef<Timer>> {
        let remove_from = |heap: &mut Heap| Some(heap.remove(heap.find(timer)?).timer);
        (self.staging.remove(timer, &mut self.heap))
            .or_else(|| remove_from(&mut self.heap))
            .or_else(|| remove_from(&mut self.wall))
    }

    /// Removes a timer, and says when it was due.
    pub(crate) fn take(&mut self, timer: &RawTask) -> Option<Entry> {
        let due = self.due(timer)?.moment(self.clock.moment(), &self.clock);
        self.remove(timer).map(|timer| Entry { due, timer })
    }

    /// Moves a timer, if it is here, behind the others with its new deadline.
    pub(crate) fn reschedule(&mut self, timer: &RawTask<Timer>, due: Due) -> Option<()> {
        if !matches!(due, Due::AtWall(_)) {
            let due = due.moment(self.clock.moment(), &self.clock);
            self.alarm = self.alarm.min(due);
            if let Some(index) = self.heap.find(timer.erased()) {
                self.renumber(timer);
                self.heap.set_due(index, due);
                return Some(());
            } else if self.staging.set_due(timer.erased(), due).is_some() {
                self.alarm = self.alarm.min(self.staging.alarm());
                self.renumber(timer);
                return Some(());
            }
        }
        let timer = self.remove(timer.erased())?;
        self.push(due, timer);
        Some(())
    }

    /// When the timer is due, if it is here.
    pub(crate) fn due(&mut self, timer: &RawTask) -> Option<Due> {
        let due_in = |heap: &Heap| Some(heap.entries()[heap.find(timer)?].due);
        let newest = self.newest.as_mut().map(|(entry, _)| entry);
        let staged = (newest.filter(|entry| entry.timer.raw().is(timer)))
            .or_else(|| self.staging.get(timer))
            .map(|entry| entry.due);
        let monotonic = staged.or_else(|| due_in(&self.heap)).map(Due::At);
        monotonic.or_else(|| due_in(&self.wall).map(Due::AtWall))
    }

    /// Until when a thread may sleep that waits for this timer to be due, if it is here.
    pub(crate) fn alarm_for(&mut self, timer: &RawTask) -> Option<Moment> {
        let (due, now) = (self.due(timer)?, self.clock.moment());
        let latest = match due {
            Due::AtWall(_) => now.after(WALL_CLOCK_CHECK),
            _ => Moment::NEVER,
        };
        Some(due.moment(now, &self.clock).min(latest))
    }

    /// Whether it is the first in the heap.
    #[inline]
    pub(crate) fn is_first(&self, timer: &RawTask) -> bool {
        self.heap.find(timer) == Some(0)
    }

    /// The earliest timer, if it is due by `now`.
    #[inline]
    pub(crate) fn first_due(&mut self, now: Moment) -> Option<&Entry> {
        self.file_newest();
        self.wall_alarm = Moment::NEVER;
        if !self.wall.entries().is_empty() {
            self.check_wall_clock(now);
        }
        if self.staging.alarm() <= now {
            self.staging.advance(now, &mut self.heap);
        }
        self.refresh_alarm();
        self.heap.entries().first().filter(|first| first.due <= now)
    }

    /// Removes the timer that [`Self::first_due`] has found.
    pub(crate) fn pop(&mut self) -> Entry {
        let first = self.heap.remove(0);
        self.len -= 1;
        self.refresh_alarm();
        first
    }

    /// The timers that are due by `now`, in no order.
    pub(crate) fn due_by(&mut self, now: Moment) -> impl Iterator<Item = &Entry> {
        self.first_due(now);
        self.heap.due_by(now).chain(self.staging.due_by(now))
    }

    /// All timers, each with the time at which it is due as the clocks stand, in no order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Moment, &Entry)> {
        let (now, wall_now) = (self.clock.moment(), self.clock.wall_moment());
        let wall = self.wall.entries().iter();
        (self.heap.entries().iter())
            .chain(self.staging.due_by(Moment::NEVER))
            .chain(self.newest.as_ref().map(|(entry, _)| entry))
            .map(|entry| (entry.due, entry))
            .chain(wall.map(move |entry| (now.after(entry.due.since(wall_now)), entry)))
    }

    #[inline]
    fn file_newest(&mut self) {
        if let Some((entry, delay)) = self.newest.take() {
            self.staging.push(entry, delay, &mut self.heap);
            self.alarm = self.alarm.min(self.staging.alarm());
        }
    }

    #[inline]
    fn refresh_alarm(&mut self) {
        let newest = self.newest.as_ref().map(|(entry, _)| entry);
        let deadlines = self.heap.entries().first().into_iter().chain(newest);
        let alarm = self.wall_alarm.min(self.staging.alarm());
        self.alarm = deadlines.fold(alarm, |alarm, entry| alarm.min(entry.due));
    }

    #[inline]
    fn renumber(&mut self, timer: &RawTask<Timer>) {
        timer.shared().sequence.store(self.next_sequence(), Relaxed);
    }

    /// Makes the timers whose time the wall clock has reached due `now`, in their order.
    #[cold]
    fn check_wall_clock(&mut self, now: Moment) {
        let wall_now = self.clock.wall_moment();
        while let Some(due) = self.wall.entries().first().map(|first| first.due) {
            if due > wall_now {
                self.wall_alarm = now.after(due.since(wall_now).min(WALL_CLOCK_CHECK));
                return;
            }
            let timer = self.wall.remove(0).timer;
            self.renumber(timer.raw());
            self.heap.push(Entry { due: now, timer });
        }
    }
}
