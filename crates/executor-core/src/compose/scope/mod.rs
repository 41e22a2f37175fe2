//! Tasks that cannot outlive a block of code, and so may borrow.
//!
//! Leaving a scope has two steps. The first, here, gives the accepted tasks time to finish. The
//! second, in [`loans`], cancels and awaits whatever is left; it alone is what makes borrowing safe.

mod fail_fast;
mod handle;
mod loans;
#[cfg(doctest)]
mod misuse;

pub(crate) use fail_fast::try_scope;
pub use fail_fast::{ScopeError, TryScope};
pub use handle::ScopedHandle;

use crate::compose::batch::{Batch, GiveWay, Setback};
use crate::future::{Body, Once, RawTask};
use crate::runtime::{Moment, Wait};
use crate::sync::AtomicBool;
use crate::sync::Ordering::{Acquire, Release};
use crate::time::SYSTEM_CLOCK;
use crate::{Executor, RejectReason, Rejected, Task, TaskError, WaitError};
use loans::Loans;
use std::convert::Infallible;
use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

/// Submits tasks that may borrow from outside the scope. Made by
/// [`scope`](crate::ExecutorExt::scope).
///
/// ```
/// use executor_core::{DirectExecutor, prelude::*};
///
/// let mut rows = [[3, 1, 2], [9, 8, 7]];
/// DirectExecutor.scope(|scope| {
///     for row in &mut rows {
///         scope.submit(|| row.sort()).unwrap();
///     }
/// });
/// assert_eq!(rows, [[1, 2, 3], [7, 8, 9]]);
/// ```
///
/// `'scope` is the time during which tasks run, and `'env` that of what they may borrow.
pub struct Scope<'scope, 'env: 'scope> {
    executor: &'scope dyn Executor,
    loans: Loans<'scope>,
    batch: Batch,
    deadline: Moment,
    has_timed_out: AtomicBool,
    _invariant: PhantomData<&'env mut &'env ()>,
}

pub(crate) fn scope<'env, R>(
    executor: &dyn Executor,
    timeout: Duration,
    body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> R,
) -> R {
    loans::enter::<Infallible, _>(executor, timeout, |scope| {
        let value = body(scope.as_scope());
        // There is no error to return, and returning normally would claim that the tasks had run.
        if let Err(error) = scope.as_scope().await_tasks() {
            panic!("a scope's tasks could not run: {error}");
        }
        value
    })
}

impl<'scope, 'env> Scope<'scope, 'env> {
    fn new(executor: &'scope dyn Executor, timeout: Duration, loans: Loans<'scope>) -> Self {
        let deadline = SYSTEM_CLOCK.deadline(timeout);
        Self {
            executor,
            loans,
            batch: Batch::new(deadline != Moment::NEVER),
            deadline,
            has_timed_out: AtomicBool::new(false),
            _invariant: PhantomData,
        }
    }

    /// Runs `f` on the scope's executor. Tasks may call this too.
    ///
    /// If the executor is full, this waits for one of the scope's tasks and tries again; an
    /// interrupt ends that wait. A task of the scope does not wait, since the others may be waiting
    /// for it: it runs `f` itself, or gets `WouldDeadlock` where the order is strict. So a full
    /// executor is an error only if the scope has no task outstanding.
    ///
    /// The task in a refusal is cancelled and empty, since it may borrow.
    #[doc(alias = "fork")]
    pub fn submit<T: Send + 'scope>(
        &'scope self,
        f: impl FnOnce() -> T + Send + 'scope,
    ) -> Result<ScopedHandle<'scope, T>, Rejected> {
        self.submit_body(Once::new(f), ())
    }

    /// Cancels and interrupts the unfinished tasks, and every one that is submitted from now on.
    ///
    /// It does not wait for them to stop; the scope's exit does.
    pub fn cancel_all(&self) {
        self.loans.cancel_all();
        self.batch.wake_submitters();
    }

    /// Whether the scope has been cancelled: by hand, by a failure or by its deadline.
    #[doc(alias = "isCancelled")]
    pub fn is_cancelled(&self) -> bool {
        self.enforce_deadline();
        self.loans.is_cancelled()
    }

    fn submit_body<B: Body<Output: 'scope> + 'scope>(
        &'scope self,
        body: B,
        shared: B::Shared,
    ) -> Result<ScopedHandle<'scope, B::Output>, Rejected> {
        let (task, claim) = self.loans.lend(body, shared);
        let mut wait = Wait::interruptible(self.time_left());
        let sent = self.send_within(task, &mut wait, None);
        if sent.is_err() {
            claim.raw().cancel_and_interrupt();
        }
        sent.map(|_| ScopedHandle::new(claim, self))
    }

    /// A task of this scope that has not been sent to the executor yet.
    pub(crate) fn prepare<T: Send + 'scope>(
        &'scope self,
        f: impl FnOnce() -> T + Send + 'scope,
    ) -> (Task, ScopedHandle<'scope, T>) {
        let (task, claim) = self.loans.lend(Once::new(f), ());
        (task, ScopedHandle::new(claim, self))
    }

    /// Submits a prepared task, and ignores interrupts. It comes back if the caller gives way.
    pub(crate) fn send(&self, task: Task, give_way: GiveWay<'_>) -> Result<Option<Task>, Rejected> {
        self.send_within(task, &mut self.until_deadline(), give_way)
    }

    fn send_within(
        &self,
        task: Task,
        wait: &mut Wait<'_>,
        give_way: GiveWay<'_>,
    ) -> Result<Option<Task>, Rejected> {
        self.enforce_deadline();
        match self.batch.submit(self.executor, task, wait, give_way) {
            Ok(()) => Ok(None),
            Err(Setback::GaveWay(task)) => Ok(Some(task)),
            Err(Setback::Refused(refused)) => Err(refused),
            Err(Setback::Wait(WaitError::TimedOut, _cancelled)) => {
                self.time_out();
                Ok(None)
            }
            // The scope's own cancel interrupts its submitters, and that is no refusal.
            Err(Setback::Wait(_, task)) if task.is_cancelled() => Ok(None),
            Err(Setback::Wait(_, task)) => Err(Rejected::new(task, RejectReason::Interrupted)),
        }
    }

    pub(crate) fn batch(&self) -> &Batch {
        &self.batch
    }

    /// The first step of the exit. It fails if it had to cancel tasks that are queued behind the
    /// caller in strict order.
    fn await_tasks(&self) -> Result<(), TaskError> {
        let mut outcome = Ok(());
        let mut give_up = |stuck: RawTask| {
            if stuck.cancel() {
                outcome = Err(TaskError::WouldDeadlock);
            }
        };
        self.outwait(|wait| self.batch.await_all(wait, &mut give_up));
        outcome
    }

    /// Makes a wait that no interrupt ends. If it reaches the deadline, the tasks are cancelled and
    /// it is made again.
    pub(crate) fn outwait<R>(
        &self,
        mut wait_for: impl FnMut(&mut Wait<'_>) -> Result<R, WaitError>,
    ) -> R {
        wait_for(&mut self.until_deadline()).unwrap_or_else(|_| {
            self.time_out();
            wait_for(&mut Wait::uninterruptible()).expect("this wait cannot fail")
        })
    }

    fn until_deadline(&self) -> Wait<'static> {
        Wait::idle(&SYSTEM_CLOCK, self.deadline, &|| false)
    }

    fn is_timed(&self) -> bool {
        self.deadline != Moment::NEVER
    }

    fn time_left(&self) -> Duration {
        match self.is_timed() {
            true => self.deadline.since(SYSTEM_CLOCK.moment()),
            false => Duration::MAX,
        }
    }

    fn enforce_deadline(&self) {
        if self.time_left().is_zero() {
            self.time_out();
        }
    }

    fn time_out(&self) {
        // A scope that was cancelled first is only waiting for its tasks to stop.
        if !self.loans.is_cancelled() {
            self.has_timed_out.store(true, Release);
            self.cancel_all();
        }
    }

    fn has_timed_out(&self) -> bool {
        self.has_timed_out.load(Acquire)
    }
}

impl fmt::Debug for Scope<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Scope")
            .field("cancelled", &self.loans.is_cancelled()))
        .finish_non_exhaustive()
    }
}
