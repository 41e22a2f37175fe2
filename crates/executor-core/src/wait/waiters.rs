//! Threads that wait for a supply of something, such as a queue's items or its room.
//!
//! A wake-up costs the waker about 10 µs and the sleeper 30 µs, a thousand times what it costs to
//! pass on an item. So a waiter *searches* for a while before it sleeps, and:
//!
//! 1. A supplier wakes one sleeper, and only if nobody is searching.
//! 2. A sleeper counts as searching from the moment it is chosen, so a burst wakes only one.
//! 3. A searcher that goes to sleep first registers, then looks at the supply once more.
//! 4. The last searcher to leave looks at the supply, and wakes the next sleeper if there is more.
//!
//! # Why no wake-up is lost
//!
//! The supplier adds and then reads the state; a searcher that stops changes the state and then
//! looks. The danger is that each misses the other's write. A fence on both sides rules that out,
//! and the searcher always has one. The supplier needs none if it adds under a lock through which
//! the searcher's look passes: either the look came later and sees the item, or it came earlier
//! and the supplier sees the state. That is what keeps fences off a queue's fast path.

use crate::WaitError;
use crate::error::contain;
use crate::runtime::Wait;
use crate::sync::Ordering::{Relaxed, SeqCst};
use crate::sync::{AtomicU64, Backoff, Mutex, fence};
use std::collections::BTreeMap;
use std::task::Waker;
use std::time::Duration;

// The state is two flags that mirror the lists, and above them the number of searchers.
const SLEEPERS: u64 = 1;
const NAPPERS: u64 = 1 << 1;
const SEARCHER: u64 = 1 << 2;

/// The longest that a napper can overlook a supply that is not plentiful.
const NAP: Duration = Duration::from_millis(1);

/// Whom to wake first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WakeOrder {
    /// For workers: the newest has a warm cache, and the oldest get to expire.
    NewestFirst,
    /// For producers, which take turns. Each first *naps*: for a millisecond, only a plentiful
    /// supply wakes it. Otherwise a slow consumer would pay a wake-up for each slot that it frees.
    OldestFirst,
}

/// The waiters for one supply.
#[derive(Debug)]
pub struct Waiters {
    state: AtomicU64,
    order: WakeOrder,
    lists: Mutex<Lists>,
}

#[derive(Debug, Default)]
struct Lists {
    next_place: u64,
    sleepers: BTreeMap<Place, Sleeper>,
    nappers: BTreeMap<Place, Sleeper>,
}

/// A waiter's place in line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(u64);

#[derive(Debug)]
struct Sleeper {
    waker: Waker,
    /// What waking it adds to the searchers: one for a thread, and none for a future, because
    /// nobody knows when that will be polled.
    searchers: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rest {
    Nap,
    Sleep,
}

impl Lists {
    fn flags(&self) -> u64 {
        u64::from(!self.sleepers.is_empty()) * SLEEPERS
            + u64::from(!self.nappers.is_empty()) * NAPPERS
    }

    fn of(&mut self, rest: Rest) -> &mut BTreeMap<Place, Sleeper> {
        match rest {
            Rest::Nap => &mut self.nappers,
            Rest::Sleep => &mut self.sleepers,
        }
    }
}

impl Waiters {
    /// Nobody is waiting yet.
    pub fn new(order: WakeOrder) -> Self {
        Self {
            state: AtomicU64::new(0),
            order,
            lists: Mutex::default(),
        }
    }

    /// Call after adding to the supply, behind a fence or a lock as the module describes.
    #[inline]
    pub fn notify(&self, is_plentiful: impl FnOnce() -> bool) {
        match self.state.load(Relaxed) {
            0 | SEARCHER.. => {}
            NAPPERS if is_plentiful() => self.wake_one(Rest::Nap),
            NAPPERS => {}
            _ => self.wake_one(Rest::Sleep),
        }
    }

    /// Whether nobody is searching or asleep.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.state.load(Relaxed) == 0
    }

    /// Wakes everybody, after a change that concerns them all. It needs no fence.
    pub fn notify_all(&self) {
        let woken = self.edit(|lists| {
            let mut woken = std::mem::take(&mut lists.sleepers);
            woken.append(&mut lists.nappers);
            let searchers: u64 = woken.values().map(|sleeper| sleeper.searchers).sum();
            (woken, searchers.cast_signed())
        });
        for sleeper in woken.into_values() {
            contain(|| sleeper.waker.wake());
        }
    }

    /// Calls `attempt` until it succeeds, sleeping in between.
    ///
    /// `is_available` is the look of rules 3 and 4. It says whether an attempt is worth making.
    #[inline]
    pub fn wait_for<R>(
        &self,
        wait: &mut Wait<'_>,
        mut attempt: impl FnMut() -> Option<R>,
        is_available: impl Fn() -> bool,
    ) -> Result<R, WaitError> {
        wait.check()?;
        let _search = Search::begin(self, &is_available);
        if wait.is_in_stream {
            Backoff::keep_distance();
        }
        let mut backoff = Backoff::new();
        let mut rest = match self.order {
            WakeOrder::NewestFirst => Rest::Sleep,
            WakeOrder::OldestFirst => Rest::Nap,
        };
        loop {
            if !backoff.snooze() {
                self.rest(rest, wait, &is_available)?;
                rest = Rest::Sleep;
            }
            if let Some(found) = attempt() {
                return Ok(found);
            }
        }
    }

    /// Turns a searcher into a sleeper, and back.
    fn rest(
        &self,
        rest: Rest,
        wait: &mut Wait<'_>,
        is_available: &dyn Fn() -> bool,
    ) -> Result<(), WaitError> {
        let _registered = Registered {
            waiters: self,
            place: self.register(rest, wait.waker(), 1),
        };
        match rest {
            _ if is_available() => wait.check(),
            Rest::Nap => wait.nap(NAP),
            Rest::Sleep => wait.park(),
        }
    }

    /// Lines a future up. It must then look at the supply once more, and later [`leave`](Self::leave).
    pub fn line_up(&self, waker: Waker) -> Place {
        self.register(Rest::Sleep, waker, 0)
    }

    /// Takes a waiter out of line. Returns `false` if it has been woken: a future that then
    /// leaves some of the supply behind must [`notify`](Self::notify) the next.
    pub fn leave(&self, place: Place) -> bool {
        let sleeper = self.edit(|lists| {
            let sleeper = (lists.sleepers.remove(&place)).or_else(|| lists.nappers.remove(&place));
            let searchers = sleeper.as_ref().map_or(0, |sleeper| sleeper.searchers);
            (sleeper, searchers.cast_signed())
        });
        sleeper.is_some()
    }

    fn register(&self, rest: Rest, waker: Waker, searchers: u64) -> Place {
        let place = self.edit(|lists| {
            let place = Place(lists.next_place);
            lists.next_place += 1;
            lists.of(rest).insert(place, Sleeper { waker, searchers });
            (place, -searchers.cast_signed())
        });
        fence(SeqCst);
        place
    }

    #[cold]
    fn wake_one(&self, rest: Rest) {
        let chosen = self.edit(|lists| {
            let chosen = match self.order {
                // Another supplier has got here first.
                _ if self.state.load(Relaxed) >= SEARCHER => None,
                WakeOrder::NewestFirst => lists.of(rest).pop_last(),
                WakeOrder::OldestFirst => lists.of(rest).pop_first(),
            };
            let searchers = chosen.as_ref().map_or(0, |(_, sleeper)| sleeper.searchers);
            (chosen, searchers.cast_signed())
        });
        if let Some((_, sleeper)) = chosen {
            contain(|| sleeper.waker.wake());
        }
    }

    /// Changes the lists, then the flags and the number of searchers in one step.
    fn edit<R>(&self, edit: impl FnOnce(&mut Lists) -> (R, i64)) -> R {
        let mut lists = self.lists.lock();
        let flags_before = lists.flags();
        let (result, more_searchers) = edit(&mut lists);
        let change = (more_searchers.cast_unsigned().wrapping_mul(SEARCHER))
            .wrapping_add(lists.flags())
            .wrapping_sub(flags_before);
        if change != 0 {
            self.state.fetch_add(change, Relaxed);
        }
        result
    }
}

/// A thread's time as a searcher. Its end is rule 4, however the thread leaves.
struct Search<'a, F: Fn() -> bool> {
    waiters: &'a Waiters,
    is_available: &'a F,
}

impl<'a, F: Fn() -> bool> Search<'a, F> {
    #[inline]
    fn begin(waiters: &'a Waiters, is_available: &'a F) -> Self {
        waiters.state.fetch_add(SEARCHER, Relaxed);
        Self {
            waiters,
            is_available,
        }
    }
}

impl<F: Fn() -> bool> Drop for Search<'_, F> {
    #[inline]
    fn drop(&mut self) {
        let after = self.waiters.state.fetch_sub(SEARCHER, Relaxed) - SEARCHER;
        if after < SEARCHER && after & SLEEPERS != 0 {
            fence(SeqCst);
            if (self.is_available)() {
                self.waiters.wake_one(Rest::Sleep);
            }
        }
    }
}

/// A thread's time in a list. Afterwards it is a searcher, whether or not anybody woke it.
struct Registered<'a> {
    waiters: &'a Waiters,
    place: Place,
}

impl Drop for Registered<'_> {
    fn drop(&mut self) {
        self.waiters.leave(self.place);
    }
}
