//! What time and waiting mean on a fiber: the system clock is a manual one, and a wait suspends
//! the fiber instead of the thread. `kit/fiber.rs` has the other side.
//!
//! Without the feature `fibers`, [`current`] is the constant `None`, and all of this compiles away.
#![cfg_attr(not(feature = "fibers"), allow(dead_code))]

use super::manual::ManualClock;
use super::moment::Moment;
use crate::sync::{Arc, Parker};
use std::cell::{Cell, RefCell};
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::mem::ManuallyDrop;
use std::rc::Rc;

/// The fiber that this thread is running, as the code on it sees it.
pub(crate) trait CurrentFiber {
    /// The clock that stands in for the system's.
    fn clock(&self) -> &ManualClock;

    /// Returns once the fiber has been resumed.
    fn suspend(&self, until: Suspension);

    /// Runs `body` on another fiber, where the library would otherwise start a thread.
    fn spawn_helper(&self, body: Box<dyn FnOnce()>);

    /// A number that the seed decides.
    fn random(&self) -> u64;

    /// Takes a panic that neither a handle nor an executor has taken.
    fn report_panic(&self, panic: &dyn fmt::Display);
}

/// A wait that ends when `parker` has a permit, or `clock` reaches `deadline`.
pub(crate) struct Suspension {
    pub(crate) parker: Arc<Parker>,
    pub(crate) clock: ManualClock,
    pub(crate) deadline: Moment,
    pub(crate) awaited: Awaited,
}

/// What a wait is for, for the report of a deadlock. Without the feature it is empty.
#[derive(Clone, Copy, Default)]
pub(crate) struct Awaited {
    /// The address of a task's cell.
    #[cfg(feature = "fibers")]
    pub(crate) task: Option<usize>,
    #[cfg(feature = "fibers")]
    pub(crate) description: Option<&'static str>,
}

impl Awaited {
    /// The library's own wait for its next deadline, in which it has lent nothing to anybody.
    pub(crate) const ALARM: Self = Self {
        #[cfg(feature = "fibers")]
        task: None,
        #[cfg(feature = "fibers")]
        description: Some(ALARM),
    };
}

/// The description of [`Awaited::ALARM`].
pub(crate) const ALARM: &str = "the library's next deadline";

type Slot = Option<Rc<dyn CurrentFiber>>;

thread_local! {
    /// It is empty whenever the thread can end, so it needs no destructor.
    static CURRENT: ManuallyDrop<RefCell<Slot>> = const { ManuallyDrop::new(RefCell::new(None)) };
    static IS_FORBIDDEN: Cell<bool> = const { Cell::new(false) };
}

/// The fiber that this thread is running, if any.
#[inline(always)]
pub(crate) fn current() -> Slot {
    if !cfg!(feature = "fibers") {
        return None;
    }
    CURRENT.try_with(|it| it.borrow().clone()).ok().flatten()
}

/// Whether this thread is running a fiber.
#[inline(always)]
pub(crate) fn is_on_fiber() -> bool {
    current().is_some()
}

/// The caller's parker. A fiber gets a fresh one, since fibers must not use up each other's permits.
pub(crate) fn parker() -> Arc<Parker> {
    match is_on_fiber() {
        true => Parker::fresh(),
        false => Parker::current(),
    }
}

/// Runs `body` with `fiber` as the current one. With `None`, time and waits are real again.
#[inline(always)]
pub(crate) fn with<R>(fiber: Slot, body: impl FnOnce() -> R) -> R {
    struct Restore(Slot);

    impl Drop for Restore {
        fn drop(&mut self) {
            _ = CURRENT.try_with(|it| it.replace(self.0.take()));
        }
    }

    if !cfg!(feature = "fibers") {
        return body();
    }
    let _outer = Restore(CURRENT.try_with(|it| it.replace(fiber)).ok().flatten());
    body()
}

/// Runs `body` with real time and real waits, even on a fiber. It is for code that keeps a pointer
/// to its stack in a thread-local, where another fiber would find it.
#[inline(always)]
pub fn outside_fiber<R>(body: impl FnOnce() -> R) -> R {
    with(None, body)
}

/// The same for the rest of this thread's life.
///
/// # Panics
///
/// On a fiber.
pub fn forbid_fibers() {
    assert!(!is_on_fiber(), "a fiber cannot give its thread to a pool");
    IS_FORBIDDEN.set(true);
}

/// Whether this thread has called [`forbid_fibers`].
pub(crate) fn is_forbidden() -> bool {
    IS_FORBIDDEN.get()
}

/// A random number, for jitter. On a fiber the seed decides it.
pub fn random() -> u64 {
    // Each `RandomState` has keys of its own.
    current().map_or_else(|| RandomState::new().hash_one(()), |fiber| fiber.random())
}
