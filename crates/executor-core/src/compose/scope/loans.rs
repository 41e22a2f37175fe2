//! Tasks that borrow from their submitter's stack. This is all of a scope's `unsafe` code.
//!
//! A task is a `'static` ticket to a cell that holds the closure, and later its result. The ticket
//! can end up anywhere, and the handle can be leaked, so nothing here depends on either:
//!
//! 1. A [`Loans`] is made only by [`enter`], whose guard calls [`Loans::recall`] however the body
//!    ends. Neither the guard nor the `Loans` is ever handed out by value, so neither can be leaked.
//! 2. The body is generic over `'scope`, and `Loans` is invariant in it. So whatever outlives
//!    `'scope` is the scope itself or outlives `'env`; both last until `enter` returns.
//! 3. Every cell is on the list before its ticket exists outside [`Loans::lend`]. It leaves the list
//!    only when it has exited and its receipt has been taken, or when `recall` makes that so.
//! 4. Only code that holds a `'scope` borrow can lend, or can hold a receipt that it has taken. That
//!    is the body, which is over when `recall` starts; a task or its destructors, which are over
//!    when it has exited; or a destructor that `recall` itself runs.
//! 5. So when `recall` has dealt with every loan that it took and finds the list empty, no such code
//!    is running or ever will, and every cell is empty for good.
//!
//! None of this depends on the executor behaving well, or on the [`Batch`](crate::compose::batch::Batch).
#![allow(unsafe_code)]

use super::TryScope;
use crate::compose::batch::FIRST_SWEEP;
use crate::future::cell::allocate_borrowing;
use crate::future::{Body, Event, JoinRef, RawTask};
use crate::runtime::Wait;
use crate::sync::{Arc, Mutex};
use crate::{Executor, Task};
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::time::Duration;

/// Calls `body` with a new scope, and returns only when nothing borrows from the caller any more.
pub(super) fn enter<'env, E: 'env, R>(
    executor: &dyn Executor,
    timeout: Duration,
    body: impl for<'scope> FnOnce(&'scope TryScope<'scope, 'env, E>) -> R,
) -> R {
    struct Recall<'a, 'scope>(&'a Loans<'scope>);

    impl Drop for Recall<'_, '_> {
        fn drop(&mut self) {
            self.0.recall();
        }
    }

    let loans = Loans {
        list: Mutex::default(),
        _invariant: PhantomData,
    };
    let scope = TryScope::new(executor, timeout, loans);
    // Declared after the scope, which tasks may borrow, so that it is dropped before it.
    let _recall = Recall(&scope.as_scope().loans);
    body(&scope)
}

/// The tasks that may still hold something borrowed for `'scope`.
pub(super) struct Loans<'scope> {
    list: Mutex<List<'scope>>,
    _invariant: PhantomData<&'scope mut &'scope ()>,
}

#[derive(Default)]
struct List<'scope> {
    /// A value that is borrowed for `'scope` cannot have a destructor that uses `'scope`. It needs
    /// none, since `recall` leaves this without an allocation.
    loans: ManuallyDrop<Vec<Arc<dyn AnyLoan + 'scope>>>,
    sweep_at: usize,
    is_cancelled: bool,
}

struct Loan<T> {
    raw: RawTask,
    /// Taken by the handle; or by `recall`, if the handle has been leaked.
    join_ref: Mutex<Option<JoinRef<T>>>,
}

/// A [`Loan`], without the type of its result.
trait AnyLoan: Send + Sync {
    fn raw(&self) -> &RawTask;
    fn holds_join_ref(&self) -> bool;
    fn drop_join_ref(&self);
}

impl<T: Send> AnyLoan for Loan<T> {
    fn raw(&self) -> &RawTask {
        &self.raw
    }

    fn holds_join_ref(&self) -> bool {
        self.join_ref.lock().is_some()
    }

    fn drop_join_ref(&self) {
        let _dropped_after_the_lock = self.join_ref.lock().take();
    }
}

/// The right to a borrowing task's result, which the scope can revoke.
pub(super) struct Claim<'scope, T>(Arc<Loan<T>>, PhantomData<&'scope ()>);

impl<T> Claim<'_, T> {
    pub(super) fn raw(&self) -> &RawTask {
        &self.0.raw
    }

    /// Calls `collect` with the receipt, unless the scope's exit has revoked it.
    pub(super) fn redeem<R>(self, collect: impl FnOnce(&mut JoinRef<T>) -> R) -> Option<R> {
        let join_ref = self.0.join_ref.lock().take();
        join_ref.map(|mut join_ref| collect(&mut join_ref))
    }
}

impl<T> Drop for Claim<'_, T> {
    fn drop(&mut self) {
        let _dropped_after_the_lock = self.0.join_ref.lock().take();
    }
}

impl<'scope> Loans<'scope> {
    /// Makes a task of `body`. After [`cancel_all`](Self::cancel_all) it is born cancelled.
    pub(super) fn lend<B: Body<Output: 'scope> + 'scope>(
        &self,
        body: B,
        shared: B::Shared,
    ) -> (Task, Claim<'scope, B::Output>) {
        // SAFETY: the borrows in `B` and its output last until `enter` returns (2). By then the
        // task has exited and the receipt has been dropped (5), since the loan is listed below (3).
        // If listing it unwinds, the ticket and the receipt are dropped here, which does the same.
        let (run_ref, join_ref) = unsafe { allocate_borrowing(body, shared) };
        let loan = Arc::new(Loan {
            raw: join_ref.raw().erased().clone(),
            join_ref: Mutex::new(Some(join_ref.erase())),
        });

        let mut list = self.list.lock();
        if list.loans.len() >= list.sweep_at.max(FIRST_SWEEP) {
            // No user code runs here: what is swept holds neither a closure nor a result.
            (list.loans)
                .retain(|loan| !loan.raw().has_seen(Event::Exited) || loan.holds_join_ref());
            list.sweep_at = 2 * list.loans.len();
        }
        list.loans.push(Arc::<Loan<_>>::clone(&loan));
        let is_cancelled = list.is_cancelled;
        drop(list);

        if is_cancelled {
            loan.raw.cancel();
        }
        (Task::from_runnable(run_ref), Claim(loan, PhantomData))
    }

    /// Cancels and interrupts every task, present and future.
    pub(super) fn cancel_all(&self) {
        let mut list = self.list.lock();
        if mem::replace(&mut list.is_cancelled, true) {
            return;
        }
        let links: Vec<_> = list.loans.iter().map(|loan| loan.raw().clone()).collect();
        drop(list);
        // Newest first, so that a worker that we free does not start one of the rest.
        for raw in links.iter().rev() {
            raw.cancel_and_interrupt();
        }
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.list.lock().is_cancelled
    }

    /// Takes back all that was lent. It never unwinds: cells contain the panics of destructors and
    /// of wakers. It never waits for a queue either, since a cancel empties a queued task at once.
    fn recall(&self) {
        loop {
            let mut list = self.list.lock();
            list.is_cancelled = true;
            let loans = mem::take(&mut *list.loans);
            drop(list);
            if loans.is_empty() {
                return;
            }
            for loan in loans.iter().rev() {
                loan.raw().cancel_and_interrupt();
            }
            for loan in &loans {
                _ = (loan.raw()).wait_for(Event::Exited, &mut Wait::uninterruptible());
            }
            for loan in loans {
                loan.drop_join_ref();
            }
        }
    }
}
