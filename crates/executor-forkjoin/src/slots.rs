//! The slots of a pool with fixed threads: one for each thread, whose worker index it is.
//!
//! A thread computes only while it holds a slot, and keeps it while it waits. So an index is never
//! shared and never changes under a task, and there are no spare threads.
//!
//! # Lending a slot
//!
//! A caller of `invoke` may borrow the slot of an idle thread. That thread is then useless to
//! whoever has work, so when it notices, it leaves the pool's idle list and goes on *standby*. It
//! stays there after the slot is returned, which makes the next call cheap. To the
//! [signals](crate::pool) a thread on standby is a thread that has not been started: they wake it
//! when no other is idle.
//!
//! A broadcast must run on the slot's own thread. If the borrower waits while one is queued, it
//! *grants* the slot back, and sleeps until that thread has run it.

use crate::group::{GroupQueue, GroupTask};
use executor_core::runtime::Subscribers;
use executor_core::sync::Ordering::{AcqRel, Acquire, Relaxed};
use executor_core::sync::{Arc, AtomicBool, AtomicU32, AtomicUsize, CachePadded, Mutex};
use std::any::Any;
use std::collections::VecDeque;

/// Its own thread is computing.
const BUSY: u32 = 1;
/// A caller is.
const LENT: u32 = 2;
const STANDBY: u32 = 4;
const GRANTED: u32 = 8;

/// Is given the panic of a task that nobody waits for.
pub type PanicHandler = Box<dyn Fn(Box<dyn Any + Send>) + Send + Sync>;

/// Closures that must start in this order, whichever of their tasks is run first.
pub(crate) type Fifo = Arc<Mutex<VecDeque<Box<dyn FnOnce() + Send>>>>;

pub(crate) struct Slots {
    pub(crate) all: Box<[CachePadded<Slot>]>,
    /// The tasks of groups that were queued by threads without a slot here.
    pub(crate) external: CachePadded<GroupQueue>,
    /// Workers that wait for another pool. They are told when another pool waits for this one.
    pub(crate) cross_pool_waiters: Subscribers,
    pub(crate) panic_handler: Option<PanicHandler>,
    lends: AtomicBool,
    /// Held while a broadcast is queued, so that all threads see broadcasts in the same order.
    broadcasting: Mutex<()>,
}

#[derive(Default)]
pub(crate) struct Slot {
    state: AtomicU32,
    /// Is woken for a broadcast, a grant and its end, and the end of a standby.
    pub(crate) changes: Subscribers,
    pub(crate) tasks: CachePadded<GroupQueue>,
    pub(crate) fifo: Fifo,
    /// One more than the number of its thread's deques in the pool's list, once it has them.
    pub(crate) deques: AtomicUsize,
    broadcasts: Mutex<VecDeque<GroupTask>>,
    /// Mirrors `broadcasts`.
    has_broadcast: AtomicBool,
}

impl Slots {
    pub(crate) fn new(count: usize, lends: bool, panic_handler: Option<PanicHandler>) -> Self {
        Self {
            all: (0..count).map(|_| CachePadded::default()).collect(),
            external: CachePadded::default(),
            cross_pool_waiters: Subscribers::default(),
            panic_handler,
            lends: AtomicBool::new(lends),
            broadcasting: Mutex::default(),
        }
    }

    /// Every queue, in an order that spreads thieves out. That of slot `own` is last.
    pub(crate) fn queues(&self, own: usize) -> impl Iterator<Item = &GroupQueue> {
        let (before, after) = self.all.split_at(own + 1);
        let of_slots = after.iter().chain(before).map(|slot| &*slot.tasks);
        [&*self.external].into_iter().chain(of_slots)
    }

    pub(crate) fn has_tasks(&self) -> bool {
        self.queues(0).any(|queue| queue.len() > 0)
    }

    pub(crate) fn lends(&self) -> bool {
        self.lends.load(Relaxed)
    }

    /// Takes an idle thread's slot for a caller. The lowest is the likeliest to be on standby.
    pub(crate) fn lend(&self) -> Option<usize> {
        self.all.iter().position(|slot| slot.try_take(LENT))
    }

    pub(crate) fn has_standby(&self) -> bool {
        self.all.iter().any(|it| it.state.load(Acquire) == STANDBY)
    }

    /// Wakes one thread that is on standby and has its slot back. Returns whether there was one.
    pub(crate) fn wake_standby(&self) -> bool {
        let woken = self.all.iter().find(|slot| slot.try_end_standby());
        woken.map(|slot| slot.changes.wake_all()).is_some()
    }

    /// Queues one task for each thread, in the order of their indices.
    ///
    /// No slot is lent from now on: a program that broadcasts keeps state in the pool's threads.
    pub(crate) fn broadcast(&self, tasks: Vec<GroupTask>) {
        self.lends.store(false, Relaxed);
        let in_order = self.broadcasting.lock();
        for (slot, task) in self.all.iter().zip(tasks) {
            let mut broadcasts = slot.broadcasts.lock();
            broadcasts.push_back(task);
            slot.has_broadcast.store(true, Relaxed);
        }
        drop(in_order);
        self.wake_all();
    }

    pub(crate) fn wake_all(&self) {
        self.all.iter().for_each(|slot| slot.changes.wake_all());
    }
}

impl Slot {
    /// For its own thread. It fails only while the slot is lent.
    pub(crate) fn try_claim(&self) -> bool {
        self.try_take(BUSY)
    }

    fn try_take(&self, holder: u32) -> bool {
        self.update(|state| (state & (BUSY | LENT) == 0).then_some(state | holder))
    }

    pub(crate) fn release(&self) {
        self.state.fetch_and(STANDBY, AcqRel);
    }

    pub(crate) fn is_lent(&self) -> bool {
        self.state.load(Acquire) & LENT != 0
    }

    /// Returns `false`, and does nothing, unless the slot is lent.
    pub(crate) fn try_begin_standby(&self) -> bool {
        self.update(|state| (state & LENT != 0).then_some(state | STANDBY))
    }

    /// Returns `false`, and does nothing, if the slot is lent or the standby is over.
    pub(crate) fn try_end_standby(&self) -> bool {
        self.update(|state| (state == STANDBY).then_some(0))
    }

    pub(crate) fn is_on_standby(&self) -> bool {
        self.state.load(Acquire) & STANDBY != 0
    }

    pub(crate) fn grant(&self) {
        self.state.fetch_or(GRANTED, AcqRel);
        self.changes.wake_all();
    }

    pub(crate) fn end_grant(&self) {
        self.state.fetch_and(!GRANTED, AcqRel);
        self.changes.wake_all();
    }

    pub(crate) fn is_granted(&self) -> bool {
        self.state.load(Acquire) & GRANTED != 0
    }

    #[inline]
    pub(crate) fn has_broadcast(&self) -> bool {
        self.has_broadcast.load(Relaxed)
    }

    pub(crate) fn take_broadcast(&self) -> Option<GroupTask> {
        let mut broadcasts = self.has_broadcast().then(|| self.broadcasts.lock())?;
        self.has_broadcast.store(broadcasts.len() > 1, Relaxed);
        broadcasts.pop_front()
    }

    fn update(&self, change: impl Fn(u32) -> Option<u32>) -> bool {
        let mut seen = self.state.load(Acquire);
        while let Some(next) = change(seen) {
            match self.state.compare_exchange(seen, next, AcqRel, Acquire) {
                Ok(_) => return true,
                Err(actual) => seen = actual,
            }
        }
        false
    }
}
