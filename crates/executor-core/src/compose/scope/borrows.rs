//! Tasks that borrow from their submitter's stack.
//!
//! A [`Task`] is a `'static` reference to a cell that holds the closure, and later its result. The
//! task can end up anywhere, and the handle can be leaked, so nothing here depends on either:
//!
//! 1. Each cell's [`ErasedBorrow`] is in the scope's [`TaskGroup`] before its task exists outside
//!    [`Borrows::task`]. It leaves only by being dropped, after which the task has exited.
//! 2. Each result is listed here until its handle is joined or dropped.
//! 3. Only code that holds a `'scope` borrow can create a task or hold a result. That is the body,
//!    which is over when [`Borrows::end`] starts; a task or its destructors, which are over when it
//!    has exited; or a destructor that `end` itself runs.
//! 4. So when `end` has dropped all that it took and finds both lists empty, no such code is running
//!    or ever will, and every cell is empty for good.
//!
//! None of this depends on the executor behaving well.
#![allow(unsafe_code)]

use crate::compose::batch::{CancelCause, TaskGroup};
use crate::error::TaskError;
use crate::future::ErasedBorrow;
use crate::sync::{Arc, Mutex};
use crate::task::{Body, JoinRef, RawTask, Task};
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};

/// The tasks and results that may still hold something borrowed for `'scope`.
pub(super) struct Borrows<'scope> {
    group: Arc<TaskGroup>,
    /// By the address of the task. A value that is borrowed for `'scope` cannot have a destructor
    /// that uses `'scope`. It needs none, since `end` leaves this without an allocation.
    results: Mutex<ManuallyDrop<BTreeMap<usize, Arc<dyn AnySlot + 'scope>>>>,
    _invariant: PhantomData<&'scope mut &'scope ()>,
}

/// Emptied by the handle; or by `end`, if the handle has been leaked.
type Slot<T> = Mutex<Option<JoinRef<T>>>;

/// A [`Slot`], without the type of its result.
trait AnySlot: Send + Sync {
    fn clear(&self);
}

impl<T: Send> AnySlot for Slot<T> {
    fn clear(&self) {
        let _dropped_after_the_lock = self.lock().take();
    }
}

/// A [`Borrows`], without the lifetime that would make a handle invariant in it.
trait ResultList: Sync {
    fn remove(&self, task: &RawTask);
}

/// The right to a borrowing task's result, which the end of the scope revokes.
pub(super) struct ScopedResult<'scope, T> {
    raw: RawTask,
    slot: Arc<Slot<T>>,
    list: &'scope dyn ResultList,
}

impl<T> ScopedResult<'_, T> {
    pub(super) fn raw(&self) -> &RawTask {
        &self.raw
    }

    /// Waits for the result. A task that would deadlock is still queued, so it is cancelled.
    pub(super) fn join(self) -> Result<T, TaskError> {
        let mut join_ref = self.slot.lock().take().ok_or(TaskError::Cancelled)?;
        join_ref.join().inspect_err(|_| _ = self.raw.cancel())
    }
}

impl<T> Drop for ScopedResult<'_, T> {
    fn drop(&mut self) {
        self.list.remove(&self.raw);
        let _dropped_after_the_lock = self.slot.lock().take();
    }
}

impl ResultList for Borrows<'_> {
    fn remove(&self, task: &RawTask) {
        // No user code runs under the lock: the caller has another reference to the slot.
        self.results.lock().remove(&task.address());
    }
}

impl<'scope> Borrows<'scope> {
    /// # Safety
    ///
    /// [`end`](Self::end) must be called before this or anything else that outlives `'scope` is
    /// gone, and after the last call of [`task`](Self::task) that rule 3 does not cover.
    pub(super) unsafe fn new(group: Arc<TaskGroup>) -> Self {
        Self {
            group,
            results: Mutex::default(),
            _invariant: PhantomData,
        }
    }

    /// Makes a task of `body`. If the group has been cancelled, so is the task.
    pub(super) fn task<B: Body<Output: 'scope> + 'scope>(
        &'scope self,
        body: B,
        shared: B::Shared,
    ) -> (Task, ScopedResult<'scope, B::Output>) {
        // SAFETY: the borrows in `B` and its output last until `end` has returned. By then the
        // guard and the `JoinRef` have been dropped (4), since they are listed below (1, 2).
        let (task, borrow, join_ref) = unsafe { ErasedBorrow::of_body(body, shared) };
        let raw = borrow.raw().clone();
        let slot = Arc::new(Mutex::new(Some(join_ref)));
        self.group.add(&raw, Some(borrow));
        (self.results.lock()).insert(raw.address(), Arc::<Slot<_>>::clone(&slot));
        (
            task,
            ScopedResult {
                raw,
                slot,
                list: self,
            },
        )
    }

    /// Ends every borrow. It never unwinds: cells contain the panics of destructors and of wakers.
    /// It never waits for a queue either, since a cancel empties a queued task at once.
    pub(super) fn end(&self) {
        self.group.cancel(CancelCause::Unneeded);
        loop {
            while self.group.clear() {}
            let results = mem::take(&mut **self.results.lock());
            if results.is_empty() {
                return;
            }
            results.values().for_each(|slot| slot.clear());
        }
    }
}
