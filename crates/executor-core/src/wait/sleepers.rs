//! The sleeping waiters for one supply, and which of them to wake.
//!
//! Any sleeper is a correct choice. But when no core is idle, the kernel nearly always runs a woken
//! thread where it last ran, so choosing the worker chooses the core:
//!
//! - On the supplier's core it starts soonest, because no other core has to be interrupted.
//! - But there it displaces the supplier. In a stream the two then take turns, with a wake-up for
//!   each item.
//!
//! So occasional short tasks from outside go to the supplier's core. All other work goes to another,
//! and so does what a worker supplies, since that has more to compute.

use super::lease::{BATCHERS, SLEEPERS};
use super::worker;
use crate::notify::wait_list::{WaitKey, WaitList};
use crate::sync::{current_core, nanos};
use std::task::Waker;

/// A worker that is asleep again this many nanoseconds after its wake-up had a short task.
const SHORT_TASK: u64 = 100_000;
/// A wake-up within this many nanoseconds of the last sleep is part of a stream.
const STREAM_GAP: u64 = 30_000;
/// How many of the newest sleepers are searched for one on the right core.
const CANDIDATES: usize = 64;

/// The order in which sleeping waiters are woken.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WakeOrder {
    /// For workers: the newest has a warm cache, and the oldest get to expire. One that cannot
    /// expire may go first because of the core that it is on.
    NewestFirst,
    /// For producers, so that none starves.
    ///
    /// One that is [in a stream](super::blocking_call::Wait::set_in_stream) first waits up to a
    /// millisecond for a plentiful supply. Its item is far from the head of the queue anyway, and a
    /// wake-up for each freed slot makes tasks of 5 µs take half as long again.
    OldestFirst,
}

/// The supply for which a sleeper is woken.
#[derive(Debug, Clone, Copy)]
pub(super) enum WakeOn {
    Any,
    Plenty,
}

#[derive(Debug)]
pub(super) struct Sleeper {
    pub(super) waker: Waker,
    /// A future gets no lease, because nobody knows when it will be polled.
    pub(super) is_thread: bool,
    /// Where it went to sleep, if it may be woken out of turn for that.
    pub(super) core: Option<u32>,
}

/// The lists of sleepers. They are used under one lock.
#[derive(Debug, Default)]
pub(super) struct Lists {
    pub(super) sleepers: WaitList<Sleeper>,
    pub(super) batchers: WaitList<Sleeper>,
    /// When a wake-up was last tried, and when any worker last went to sleep, in nanoseconds. Under
    /// a light load they are one worker's, and otherwise a wrong guess costs little.
    woken_at: u64,
    slept_at: u64,
}

impl Lists {
    pub(super) fn flags(&self) -> u64 {
        u64::from(!self.sleepers.is_empty()) * SLEEPERS
            + u64::from(!self.batchers.is_empty()) * BATCHERS
    }

    pub(super) fn of(&mut self, wake_on: WakeOn) -> &mut WaitList<Sleeper> {
        match wake_on {
            WakeOn::Any => &mut self.sleepers,
            WakeOn::Plenty => &mut self.batchers,
        }
    }

    pub(super) fn push(&mut self, wake_on: WakeOn, sleeper: Sleeper) -> WaitKey {
        if sleeper.core.is_some() {
            self.slept_at = nanos();
        }
        self.of(wake_on).push(sleeper)
    }

    /// The sleeper to wake next, if there is any.
    pub(super) fn next(
        &mut self,
        wake_on: WakeOn,
        order: WakeOrder,
    ) -> Option<(WaitKey, &Sleeper)> {
        match order {
            WakeOrder::NewestFirst => {
                let is_occasional = self.note_wake_up(nanos());
                let is_outsider = || worker::with_current(|_| ()).is_none();
                self.newest_on(wake_on, current_core(), is_occasional && is_outsider())
            }
            WakeOrder::OldestFirst => self.of(wake_on).iter().next(),
        }
    }

    /// Returns whether the last task was short, and this one does not follow it at once.
    fn note_wake_up(&mut self, now: u64) -> bool {
        let awake_for = self.slept_at.checked_sub(self.woken_at);
        self.woken_at = now;
        awake_for.is_some_and(|it| it < SHORT_TASK) && now > self.slept_at + STREAM_GAP
    }

    /// The newest sleeper that is on the core `here` or not, as `is_here` asks; or else the newest.
    fn newest_on(
        &mut self,
        wake_on: WakeOn,
        here: Option<u32>,
        is_here: bool,
    ) -> Option<(WaitKey, &Sleeper)> {
        let list = &*self.of(wake_on);
        let is_right = |core: Option<u32>| core.is_some() && (core == here) == is_here;
        let mut candidates = list.iter().rev().take(CANDIDATES);
        (candidates.find(|(_, it)| is_right(it.core))).or_else(|| list.iter().next_back())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which of the sleepers on `cores`, oldest first, a supplier on core 0 wakes. The last worker
    /// was awake for `task` nanoseconds, and has slept for `gap`.
    fn chosen(cores: &[Option<u32>], task: u64, gap: u64) -> usize {
        let mut lists = Lists::default();
        let sleeper = |&core| Sleeper {
            waker: Waker::noop().clone(),
            is_thread: true,
            core,
        };
        let keys = Vec::from_iter(cores.iter().map(|it| lists.sleepers.push(sleeper(it))));
        lists.slept_at = task;
        let is_here = lists.note_wake_up(task + gap);
        let (key, _) = lists.newest_on(WakeOn::Any, Some(0), is_here).unwrap();
        keys.iter().position(|&it| it == key).unwrap()
    }

    const PAUSE: u64 = 2 * STREAM_GAP;

    #[test]
    fn an_occasional_short_task_goes_to_the_suppliers_core() {
        assert_eq!(chosen(&[Some(0), Some(0), Some(1)], 1, PAUSE), 1);
    }

    #[test]
    fn streams_and_long_tasks_go_to_another_core() {
        assert_eq!(chosen(&[Some(1), Some(2), Some(0)], 1, 1), 1);
        assert_eq!(chosen(&[Some(1), Some(0)], 2 * SHORT_TASK, PAUSE), 0);
    }

    #[test]
    fn without_a_sleeper_on_the_right_core_the_newest_is_woken() {
        assert_eq!(chosen(&[Some(1), Some(2)], 1, PAUSE), 1);
        assert_eq!(chosen(&[Some(0), Some(0)], 1, 1), 1);
        assert_eq!(chosen(&[None, None], 1, 1), 1);
    }
}
