//! What the facade tells a thread's scheduler, and asks of it.

use std::cell::Cell;
use std::panic::Location;
use std::ptr;

/// Decides when one thread runs. The thread itself calls these methods, and may be kept in them.
pub trait Scheduler {
    /// The thread is about to use the atomic or the mutex at `address`.
    fn before(&self, address: usize, caller: &'static Location<'static>);

    /// The thread has done this. Whoever is blocked on its address must look again.
    fn after(&self, operation: Operation);

    /// The thread cannot go on until another has changed what is at `address`.
    fn block(&self, address: usize, awaited: Awaited);

    /// The thread starts another, which needs a scheduler of its own.
    fn spawn(&self, body: Box<dyn FnOnce() + Send>);

    /// Whether the seeded bug of that name is switched on.
    fn has_fault(&self, name: &str) -> bool;
}

/// One use of the facade.
#[derive(Debug, Clone, Copy)]
pub struct Operation {
    /// What was done.
    pub action: Action,
    /// What it was done to.
    pub address: usize,
    /// The line that called the facade. For an unlock, the one that took the lock.
    pub caller: &'static Location<'static>,
}

/// The kinds of [`Operation`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// A load gave this value.
    Read(u64),
    /// A store or a read-modify-write replaced the first value with the second.
    Write(u64, u64),
    /// A compare-and-swap found this value, and not the one that it expected.
    FailedSwap(u64),
    /// A mutex was taken.
    Lock,
    /// A mutex was released.
    Unlock,
    /// A thread was unparked, or the joiner of a thread may go on.
    Wake,
}

/// What a blocked thread waits for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Awaited {
    /// The release of a lock.
    Lock,
    /// A wake-up.
    WakeUp,
}

// It has no destructor, so the destructors of other thread-locals can still use it.
thread_local!(static CURRENT: Cell<Option<&'static dyn Scheduler>> = const { Cell::new(None) });

/// Gives the calling thread its scheduler. A thread without one cannot use the facade.
pub fn set_scheduler(scheduler: &'static dyn Scheduler) {
    CURRENT.set(Some(scheduler));
}

/// The switch that `cargo xtask level` puts before a seeded bug.
pub fn has_fault(name: &str) -> bool {
    current().has_fault(name)
}

pub(super) fn current() -> &'static dyn Scheduler {
    (CURRENT.get()).expect("under `--cfg executor_levels` the executors work only in a level")
}

pub(super) fn address_of<T>(object: &T) -> usize {
    ptr::from_ref(object).addr()
}

/// Does `operate` to `object` once the scheduler allows it.
#[track_caller]
pub(super) fn perform<T, R>(object: &T, operate: impl FnOnce() -> (R, Action)) -> R {
    let (address, caller) = (address_of(object), Location::caller());
    current().before(address, caller);
    let (result, action) = operate();
    report(address, action, caller);
    result
}

pub(super) fn report(address: usize, action: Action, caller: &'static Location<'static>) {
    current().after(Operation {
        action,
        address,
        caller,
    });
}
