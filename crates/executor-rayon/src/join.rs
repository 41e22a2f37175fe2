//! Two closures, in parallel if a thread is free.

use crate::global;
use executor_forkjoin::fixed;
use std::marker::PhantomData;

/// Tells a closure of [`join_context`] how it came to be called.
#[derive(Debug)]
pub struct FnContext {
    migrated: bool,
    /// It describes one thread, and so stays on it.
    _not_send: PhantomData<*mut ()>,
}

impl FnContext {
    #[inline]
    fn new(migrated: bool) -> Self {
        let _not_send = PhantomData;
        Self {
            migrated,
            _not_send,
        }
    }

    /// Whether another thread stole the closure, or the call came from outside the pool.
    #[inline]
    pub fn migrated(&self) -> bool {
        self.migrated
    }
}

/// Runs both closures, in parallel if a thread is free, and returns their results.
///
/// They may run one after the other, so neither may wait for the other. While the caller waits for a
/// thief it runs only parts of the stolen closure, so it may hold a lock across the call.
///
/// # Panics
///
/// Both closures run even if one panics. The panic then resumes here: the first closure's, if both do.
#[inline]
pub fn join<A, B, RA, RB>(oper_a: A, oper_b: B) -> (RA, RB)
where
    A: FnOnce() -> RA + Send,
    B: FnOnce() -> RB + Send,
    RA: Send,
    RB: Send,
{
    join_context(|_| oper_a(), |_| oper_b())
}

/// Like [`join`], and tells each closure whether it has [migrated](FnContext::migrated).
#[inline]
pub fn join_context<A, B, RA, RB>(oper_a: A, oper_b: B) -> (RA, RB)
where
    A: FnOnce(FnContext) -> RA + Send,
    B: FnOnce(FnContext) -> RB + Send,
    RA: Send,
    RB: Send,
{
    let is_outside = !fixed::is_worker();
    let join = move || {
        executor_forkjoin::join_context(
            move || oper_a(FnContext::new(is_outside)),
            move |is_stolen| oper_b(FnContext::new(is_outside || is_stolen)),
        )
    };
    if is_outside {
        global::install(join)
    } else {
        join()
    }
}
