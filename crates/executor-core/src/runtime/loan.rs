//! One task that borrows.
#![allow(unsafe_code)]

use super::{Link, Receipt, Wait};
use crate::future::cell::allocate_borrowing;
use crate::future::{Event, Once};
use crate::{Task, TaskError};

/// The handle of a task that borrows. Dropping it cancels the task and waits until it is gone.
#[derive(Debug)]
pub struct Loan<T>(Receipt<T>);

impl<T: Send> Loan<T> {
    /// Makes a `'static` task of `f`. One that outlives the loan is cancelled and empty.
    ///
    /// # Safety
    ///
    /// The loan must be dropped before any borrow in `f` or its result ends.
    #[inline]
    pub unsafe fn new(f: impl FnOnce() -> T + Send) -> (Task, Self) {
        // SAFETY: our destructor waits for the task to exit, and then drops the receipt.
        let (ticket, receipt) = unsafe { allocate_borrowing(Once::new(f), ()) };
        (Task::from_runnable(ticket), Self(receipt))
    }

    /// The task's state.
    #[inline]
    pub fn link(&self) -> &Link {
        self.0.link()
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
        let link = self.0.link();
        link.cancel_and_interrupt();
        // This wait cannot fail.
        _ = link.wait_for(Event::Exited, &mut Wait::uninterruptible());
    }
}
