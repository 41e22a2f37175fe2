//! Making a `'static` task of code that borrows.
//!
//! The task can end up anywhere, and its [`JoinRef`] can be leaked, so nothing depends on either.
//! Once the task has exited, the body is gone. The output is gone too, or else only the `JoinRef`
//! can reach it, and that has the output's type, so the compiler checks its borrows.
#![allow(unsafe_code)]

use crate::task::{Body, Event, JoinRef, Once, RawTask, Task, allocate_borrowing};
use crate::wait::blocking_call::Wait;

/// The guard of a task that borrows. Dropping it cancels the task and waits until it has exited.
///
/// The drop never unwinds, and never waits for a queue: a cancel empties a queued task at once.
#[derive(Debug)]
pub struct ErasedBorrow(RawTask);

impl ErasedBorrow {
    /// Makes a task of `f`. One that outlives the guard is cancelled and empty.
    ///
    /// # Safety
    ///
    /// The guard must be dropped before any borrow in `f` or its result ends.
    #[inline]
    pub unsafe fn new<T: Send>(f: impl FnOnce() -> T + Send) -> (Task, Self, JoinRef<T>) {
        // SAFETY: as required.
        unsafe { Self::of_body(Once::new(f), ()) }
    }

    /// The same for any body.
    ///
    /// # Safety
    ///
    /// The guard must be dropped before any borrow in `body` or its output ends.
    #[inline]
    pub unsafe fn of_body<B: Body>(body: B, shared: B::Shared) -> (Task, Self, JoinRef<B::Output>) {
        // SAFETY: the guard's destructor waits for the task to exit.
        let (run_ref, join_ref) = unsafe { allocate_borrowing(body, shared) };
        let guard = Self(join_ref.raw().erased().clone());
        (Task::from_runnable(run_ref), guard, join_ref.erase())
    }

    /// The task's state.
    #[inline]
    pub fn raw(&self) -> &RawTask {
        &self.0
    }
}

impl Drop for ErasedBorrow {
    #[inline]
    fn drop(&mut self) {
        self.0.cancel_and_interrupt();
        // This wait cannot fail.
        _ = (self.0).wait_for(Event::Exited, &mut Wait::uninterruptible());
    }
}
