//! Which worker this thread is.
#![allow(unsafe_code)]

use super::state::Worker;
use crate::pool::Pool;
use executor_core::runtime::{forbid_fibers, outside_fiber, worker};
use executor_core::sync::Ordering::Relaxed;
use executor_core::sync::{Arc, AtomicBool};
use std::cell::Cell;
use std::ptr;
use std::rc::Rc;

// Invariant: each is null, or points into the worker that a call of `enter` on this thread's stack
// has borrowed, or into a leaked one. No fiber is suspended meanwhile. Neither has a destructor, so
// reading one is a plain load, and never fails.
executor_core::per_thread! {
    static WORKER: Cell<*const Worker> = Cell::new(ptr::null());
}
executor_core::per_thread! {
    /// A short cut to the flag on the worker's deque of jobs. It is apart from core's context because
    /// every `join` reads it.
    static IS_FULL: Cell<*const AtomicBool> = Cell::new(ptr::null());
}

/// Runs `body` with this thread as a worker of `pool`.
pub(crate) fn enter_pool<R>(pool: &Arc<Pool>, body: impl FnOnce(&Worker) -> R) -> R {
    let this = Rc::new(Worker::new(pool));
    let as_worker = || worker::enter(this.clone(), || body(&this));
    let result = outside_fiber(|| (pool.lifecycle.context()).enter(|| enter(&this, as_worker)));
    if let Some(this) = Rc::into_inner(this) {
        pool.workers.put_back(this.local);
    }
    result
}

/// Makes this thread, which must be in no pool, a worker of `pool` for the rest of its life.
pub(super) fn enter_pool_for_good(pool: &Arc<Pool>) -> &'static Worker {
    forbid_fibers();
    let worker: &Worker = Box::leak(Box::new(Worker::new(pool)));
    WORKER.with(|current| current.set(worker));
    IS_FULL.with(|current| current.set(&*worker.local.jobs.shared.is_full));
    worker
}

fn enter<R>(worker: &Worker, body: impl FnOnce() -> R) -> R {
    struct Restore(*const Worker, *const AtomicBool);

    impl Drop for Restore {
        fn drop(&mut self) {
            WORKER.with(|current| current.set(self.0));
            IS_FULL.with(|current| current.set(self.1));
        }
    }

    let _outer = Restore(
        WORKER.with(|current| current.replace(worker)),
        IS_FULL.with(|current| current.replace(&*worker.local.jobs.shared.is_full)),
    );
    body()
}

/// Shows `borrower` the worker that this thread is, if any.
#[inline]
pub(crate) fn with_worker<R>(borrower: impl FnOnce(Option<&Worker>) -> R) -> R {
    // SAFETY: by the invariant the worker outlives this call, and `borrower` cannot keep it.
    borrower(unsafe { WORKER.with(Cell::get).as_ref() })
}

/// Like [`with_worker`], but a worker of another pool does not count.
#[inline]
pub(crate) fn with_worker_of<R>(pool: &Pool, borrower: impl FnOnce(Option<&Worker>) -> R) -> R {
    with_worker(|worker| borrower(worker.filter(|worker| ptr::eq(&*worker.pool, pool))))
}

pub(crate) fn is_in(pool: &Pool) -> bool {
    with_worker_of(pool, |worker| worker.is_some())
}

/// Whether a `join` should just call its closures. This is all that most joins cost.
#[inline]
pub(crate) fn has_enough_jobs() -> bool {
    // SAFETY: by the invariant the worker is alive, and it keeps the flag alive.
    unsafe { IS_FULL.with(Cell::get).as_ref() }.is_some_and(|is_full| is_full.load(Relaxed))
}
