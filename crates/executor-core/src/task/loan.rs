//! One task that borrows.
#![allow(unsafe_code)]

use crate::future::cell::allocate_borrowing;
use crate::future::{Event, Once};
use crate::runtime::{JoinRef, RawTask, Wait};
use crate::{Task, TaskError};

/// The handle of a task that borrows. Dropping it cancels the task and waits until it is gone.
#[derive(Debug)]
pub struct Loan<T>(JoinRef<T>);

impl<T: Send> Loan<T> {
    /// Makes a `'static` task of `f`. One that outlives the loan is cancelled and empty.
    ///
    /// # Safety
    ///
    /// The loan must be dropped before any borrow in `f` or its result ends.
    #[inline]
    pub unsafe fn new(f: impl FnOnce() -> T + Send) -> (Task, Self) {
        // SAFETY: our destructor waits for the task to exit, and then drops the receipt.
        let (run_ref, join_ref) = unsafe { allocate_borrowing(Once::new(f), ()) };
        (Task::from_runnable(run_ref), Self(join_ref))
    }

    /// The task's state.
    #[inline]
    pub fn raw(&self) -> &RawTask {
        self.0.raw()
    }

    /// Waits as [`join`](Self::join) does, and leaves a panic to report itself.
    pub fn discard(self) {
        _ = self.0.help_or_wait();
    }

    /// As `TaskHandle::join`.
    #[inline]
    pub fn join(mut self) -> Result<T, TaskError> {
        self.0.join()
    }
}

impl<T> Drop for Loan<T> {
    #[inline]
    fn drop(&mut self) {
        let raw = self.0.raw();
        raw.cancel_and_interrupt();
        // This wait cannot fail.
        _ = raw.wait_for(Event::Exited, &mut Wait::uninterruptible());
    }
}
