//! Tasks that borrow from their submitter's stack.
#![allow(unsafe_code)]

use crate::future::cell::allocate_borrowing;
use crate::future::{Event, Once, Receipt};
use crate::runtime::Wait;
use crate::{Task, TaskError};
use std::marker::PhantomData;

/// Makes tasks out of closures of type `F`, and takes back what they borrow when it is dropped.
///
/// The tasks are `'static` tickets. One that outlives this is cancelled and empty.
pub(super) struct Loans<T, F> {
    receipts: Vec<Receipt<T>>,
    /// Invariant, so that every closure's borrows outlive the call of [`Self::within`].
    _closures: PhantomData<fn(F) -> F>,
}

impl<T: Send, F: FnOnce() -> T + Send> Loans<T, F> {
    /// The only way to get one. `body` cannot leak it, so its destructor is sure to run.
    pub(super) fn within<R>(body: impl FnOnce(&mut Self) -> R) -> R {
        body(&mut Self {
            receipts: Vec::new(),
            _closures: PhantomData,
        })
    }

    pub(super) fn lend(&mut self, f: F) -> Task {
        // SAFETY: `self` keeps the receipt, and its destructor waits for the task to exit and then
        // drops the receipt. That happens inside `within`, which `F` and `T` outlive.
        let (ticket, receipt) = unsafe { allocate_borrowing(Once::new(f), ()) };
        self.receipts.push(receipt);
        Task::from_runnable(ticket)
    }

    /// Waits for the task that was lent as number `index`, as `TaskHandle::join` does.
    pub(super) fn join(&mut self, index: usize) -> Result<T, TaskError> {
        self.receipts[index].join()
    }
}

impl<T, F> Drop for Loans<T, F> {
    fn drop(&mut self) {
        // None of these calls unwinds.
        for receipt in self.receipts.iter().rev() {
            receipt.link().cancel_and_interrupt();
        }
        for receipt in &self.receipts {
            _ = (receipt.link()).wait_for(Event::Exited, &mut Wait::uninterruptible());
        }
    }
}
