//! How a pool's idle worker waits in a queue that does its own waiting.
//!
//! The worker calls `poll_timeout`, because that is all that a wrapper around the queue forwards.
//! But its wait has more terms than a timeout: the pool's clock, and changes in the pool that end
//! it early. Those travel past the wrapper in a thread-local, which only this crate can use.

use super::{Signals, TakeError};
use executor_core::runtime::{Moment, Wait};
use executor_core::{Clock, interrupt};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

executor_core::per_thread! {
    static CURRENT: RefCell<Option<Rc<dyn IdleWorker>>> = RefCell::new(None);
}

/// The terms of an idle worker's wait.
pub(crate) trait IdleWorker {
    /// Whether `signals` are those of its pool's queue.
    fn waits_on(&self, signals: &Signals) -> bool;

    /// The pool's clock, and the end of the keep-alive on it.
    fn deadline(&self) -> (&Clock, Moment);

    /// Whether the wait should end early. Whoever makes that true wakes the worker.
    fn is_recalled(&self) -> bool;
}

/// Runs `poll_timeout` on the terms of `worker`.
pub(crate) fn wait_as<R>(worker: Rc<dyn IdleWorker>, poll_timeout: impl FnOnce() -> R) -> R {
    struct Reset;

    impl Drop for Reset {
        fn drop(&mut self) {
            _ = CURRENT.try_with(RefCell::take);
        }
    }

    _ = CURRENT.try_with(|current| current.replace(Some(worker)));
    let _reset = Reset;
    poll_timeout()
}

/// Calls `take` with the wait of a `poll_timeout`. `clock` is the queue's own, if it has one.
pub(super) fn with_wait<T>(
    signals: &Signals,
    clock: Option<&Clock>,
    timeout: Duration,
    take: impl FnOnce(&mut Wait<'_>) -> Result<T, TakeError>,
) -> Result<T, TakeError> {
    let worker = CURRENT.try_with(|current| current.borrow().clone());
    let Some(worker) = (worker.ok().flatten()).filter(|worker| worker.waits_on(signals)) else {
        interrupt::check().map_err(|_| TakeError::Interrupted)?;
        let system = Clock::system();
        return take(&mut Wait::interruptible_on(
            clock.unwrap_or(&system),
            timeout,
        ));
    };
    let (pools, mut deadline) = worker.deadline();
    // A thread sleeps on one clock. If there are two, that of the items matters more.
    let clock = clock.unwrap_or(pools);
    if clock.manual_moment().is_some() != pools.manual_moment().is_some() {
        deadline = clock.moment().after(timeout);
    }
    take(&mut Wait::idle(clock, deadline, &|| worker.is_recalled()))
}
