//! Threads that wait for a supply of something, such as a queue's items or its room.
//!
//! A wake-up costs the waker about 10 µs and the sleeper 30 µs, a thousand times what it costs to
//! pass on an item. So a waiter *searches* for a while before it sleeps, and:
//!
//! 1. A supplier wakes one sleeper, and only if no searcher holds a valid [lease](super::lease).
//! 2. A sleeper gets the lease at the moment it is chosen, so a burst wakes only one.
//! 3. A searcher that goes to sleep gives up its lease, registers, and looks at the supply again.
//! 4. A searcher that leaves gives up its lease, looks, and wakes the next sleeper if there is more.
//!
//! # Why no wake-up is lost
//!
//! The supplier adds and then reads the state; a searcher that stops changes the state and then
//! looks. The danger is that each misses the other's write. A fence on both sides rules that out,
//! and the searcher always has one. The supplier needs none if it adds under a lock through which
//! the searcher's look passes: either the look came later and sees the item, or it came earlier
//! and the supplier sees the state. That is what keeps fences off a queue's fast path.
//!
//! This does not depend on time. A lease ends in a look, or is replaced by another that does. Its
//! expiry only adds wake-ups, so that a searcher that has lost its core holds up no supply.

use super::blocking_call::{Pace, Wait};
use super::lease::{BATCHERS, Lease, SLEEPERS, Snapshot, State};
use super::sleepers::{Lists, Sleeper, WakeOn, WakeOrder};
use crate::error::{WaitError, contain};
use crate::notify::wait_list::WaitKey;
use crate::sync::Ordering::SeqCst;
use crate::sync::{MODELLED, Mutex, SpinWait, back_off, current_core, fence, may_yield, nanos};
use crate::time::simulation;
use std::cell::Cell;
use std::task::Waker;
use std::time::Duration;

/// The nanoseconds for which a waiter [in a stream](Wait::set_in_stream) lets the other end get
/// ahead. Two threads that follow each other item by item share every cache line, and are five
/// times slower than two that are some hundred items apart.
const STREAM_PAUSE: u64 = 4_000;
/// How often it offers its core to the other end before it gives up on the stream.
const STREAM_YIELDS: usize = 6;
/// Its lease outlasts a yield that does no harm.
const YIELD_LEASE: u64 = 200_000;

/// A producer that is back within this many nanoseconds of its last pause got only a few slots for
/// it. Its consumers are slow, so it sleeps instead of following them.
const TRICKLE: u64 = 600;

thread_local!(static LAST_PAUSE: Cell<u64> = const { Cell::new(0) });

/// The longest that a producer in a stream overlooks room that is not plentiful.
const BATCH_DELAY: Duration = Duration::from_millis(1);

/// The waiters for one supply.
#[derive(Debug)]
pub struct Waiters {
    state: State,
    order: WakeOrder,
    lists: Mutex<Lists>,
}

/// A registered waiter's place in its list.
#[derive(Debug, Clone, Copy)]
pub struct Place(WakeOn, WaitKey);

impl Waiters {
    /// Creates an empty set of waiters.
    pub fn new(order: WakeOrder) -> Self {
        Self {
            state: State::default(),
            order,
            lists: Mutex::default(),
        }
    }

    /// Call after adding to the supply, behind a fence or a lock as the module describes.
    #[inline]
    pub fn notify(&self, is_plentiful: impl FnOnce() -> bool) {
        let state = self.state.load();
        if state.has(SLEEPERS | BATCHERS) {
            self.notify_sleeper(state, is_plentiful);
        }
    }

    #[inline(never)]
    fn notify_sleeper(&self, state: Snapshot, is_plentiful: impl FnOnce() -> bool) {
        if state.supplier_sees_searcher() {
            return;
        }
        if state.has(SLEEPERS) {
            self.wake_one(WakeOn::Any, state);
        } else if is_plentiful() {
            self.wake_one(WakeOn::Plenty, state);
        }
    }

    /// Whether nobody is asleep or holds the lease.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.state.load().is_empty()
    }

    /// Wakes everybody, after a change that concerns them all. It needs no fence.
    pub fn notify_all(&self) {
        let woken = self.edit(|lists| lists.sleepers.take_all().chain(lists.batchers.take_all()));
        for sleeper in woken {
            contain(|| sleeper.waker.wake());
        }
    }

    /// The same, but the futures stay in line.
    pub fn notify_threads(&self) {
        let woken = self.edit(|lists| {
            let (sleepers, batchers) = (&mut lists.sleepers, &mut lists.batchers);
            let threads = sleepers.iter().filter(|(_, sleeper)| sleeper.is_thread);
            let keys = Vec::from_iter(threads.map(|(key, _)| key));
            let threads = keys.into_iter().filter_map(|key| sleepers.remove(key));
            Vec::from_iter(threads.chain(batchers.take_all()))
        });
        woken.into_iter().for_each(|sleeper| sleeper.waker.wake());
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
        let mut search = Search {
            waiters: self,
            is_available: &is_available,
            lease: Lease::default(),
        };
        let mut wake_on = match (self.order, wait.pace) {
            (WakeOrder::OldestFirst, Pace::Stream) => WakeOn::Plenty,
            _ => WakeOn::Any,
        };
        let found = match (wait.pace, wake_on) {
            (Pace::Sleep, _) => None,
            (pace, _) if MODELLED || matches!(pace, Pace::Spin) => search.spin(&mut attempt),
            (_, WakeOn::Plenty) if nanos() - LAST_PAUSE.get() < TRICKLE => None,
            (_, WakeOn::Plenty) => search.follow_stream(&mut attempt),
            (_, WakeOn::Any) => {
                (search.follow_stream(&mut attempt)).or_else(|| search.spin(&mut attempt))
            }
        };
        if let Some(found) = found {
            return Ok(found);
        }
        loop {
            search.sleep(wake_on, wait)?;
            if let Some(found) = attempt() {
                return Ok(found);
            }
            wake_on = WakeOn::Any;
        }
    }

    /// Registers a future. It must then look at the supply again, and later [`leave`](Self::leave).
    pub fn line_up(&self, waker: Waker) -> Place {
        let future = Sleeper {
            waker,
            is_thread: false,
            core: None,
        };
        self.register(WakeOn::Any, future)
    }

    /// Takes a waiter out of its list. Returns `false` if it has been woken: a future that then
    /// leaves some of the supply behind must [`notify`](Self::notify) the next.
    pub fn leave(&self, Place(wake_on, key): Place) -> bool {
        let sleeper = self.edit(|lists| lists.of(wake_on).remove(key));
        sleeper.map(|it| contain(|| drop(it))).is_some()
    }

    fn register(&self, wake_on: WakeOn, sleeper: Sleeper) -> Place {
        let key = self.edit(|lists| lists.push(wake_on, sleeper));
        fence(SeqCst);
        Place(wake_on, key)
    }

    /// Wakes the next sleeper, unless a searcher has taken the lease since `seen` was read.
    #[cold]
    fn wake_one(&self, wake_on: WakeOn, seen: Snapshot) {
        let chosen = self.edit(|lists| {
            let (key, sleeper) = lists.next(wake_on, self.order)?;
            let is_chosen = !sleeper.is_thread || self.state.reserve(seen);
            is_chosen.then(|| lists.of(wake_on).remove(key))?
        });
        if let Some(sleeper) = chosen {
            contain(|| sleeper.waker.wake());
        }
    }

    /// Changes the lists, and the flags that mirror them.
    fn edit<R>(&self, edit: impl FnOnce(&mut Lists) -> R) -> R {
        let mut lists = self.lists.lock();
        let flags_before = lists.flags();
        let result = edit(&mut lists);
        self.state.change_flags(flags_before, lists.flags());
        result
    }
}

/// One thread's wait for the supply. Dropping it is rule 4, however the thread leaves.
struct Search<'a, F: Fn() -> bool> {
    waiters: &'a Waiters,
    is_available: &'a F,
    lease: Lease,
}

impl<F: Fn() -> bool> Search<'_, F> {
    /// Makes attempts for as long as spinning is worth it.
    #[inline]
    fn spin<R>(&mut self, mut attempt: impl FnMut() -> Option<R>) -> Option<R> {
        let mut spinner = SpinWait::new();
        self.renew(nanos());
        while spinner.spin() {
            if let found @ Some(_) = attempt() {
                return found;
            }
            self.renew(spinner.now());
        }
        None
    }

    /// Lets the other end of a stream get ahead, with an attempt after each pause.
    #[inline]
    fn follow_stream<R>(&mut self, mut attempt: impl FnMut() -> Option<R>) -> Option<R> {
        let (mut now, mut pause) = (nanos(), STREAM_PAUSE);
        for _ in 0..STREAM_YIELDS {
            let yields = may_yield(now);
            self.renew(now + if yields { YIELD_LEASE } else { pause });
            now = back_off(pause);
            LAST_PAUSE.set(now);
            let found = attempt();
            if found.is_some() || !yields {
                return found;
            }
            pause = STREAM_PAUSE / 8;
        }
        None
    }

    #[inline]
    fn renew(&mut self, now: u64) {
        if self.lease.needs_renewal(now) {
            self.lease = self.waiters.state.renew(self.lease, now);
        }
    }

    /// Rule 3. It returns when an attempt is worth making.
    fn sleep(&mut self, wake_on: WakeOn, wait: &mut Wait<'_>) -> Result<(), WaitError> {
        self.waiters.state.release(std::mem::take(&mut self.lease));
        // A lease runs out in real time, so a fiber takes none, like a future.
        let (waker, is_thread) = (wait.waker(), !simulation::is_on_fiber());
        // Waking it out of turn must not keep alive a worker that would have expired.
        let core = current_core().filter(|_| is_thread && wait.is_untimed());
        let sleeper = Sleeper {
            waker,
            is_thread,
            core,
        };
        let registered = Registered {
            place: self.waiters.register(wake_on, sleeper),
            search: self,
        };
        match wake_on {
            _ if (registered.search.is_available)() => wait.check(),
            WakeOn::Any => wait.park(),
            WakeOn::Plenty => wait.nap(BATCH_DELAY),
        }
    }
}

impl<F: Fn() -> bool> Drop for Search<'_, F> {
    #[inline]
    fn drop(&mut self) {
        let state = self.waiters.state.release(self.lease);
        if state.has(SLEEPERS) && !state.has_searcher() {
            fence(SeqCst);
            if (self.is_available)() {
                self.waiters.wake_one(WakeOn::Any, state);
            }
        }
    }
}

/// A thread's time in a list. If it was chosen meanwhile, it takes over the lease of rule 2.
struct Registered<'a, 'search, F: Fn() -> bool> {
    search: &'a mut Search<'search, F>,
    place: Place,
}

impl<F: Fn() -> bool> Drop for Registered<'_, '_, F> {
    fn drop(&mut self) {
        let waiters = self.search.waiters;
        if !waiters.leave(self.place) {
            self.search.lease = waiters.state.load().waking_lease();
        }
    }
}
