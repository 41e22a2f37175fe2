//! Running a closure that borrows in a pool, and waiting for it.
#![allow(unsafe_code)]

use crate::blocking::managed_block;
use crate::pool::{Pool, position};
use crate::queue::{Closed, Entry, Kind};
use crate::worker::current;
use executor_core::runtime::{ErasedBorrow, TaskFrame, forward_interrupt, outside_fiber};
use executor_core::sync::Ordering::SeqCst;
use executor_core::sync::{Arc, fence, panicking};
use executor_core::{RejectReason, Rejected, RunState, Task, TaskError};
use std::panic::resume_unwind;

/// What the caller's interrupt does to a closure that is still queued.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum IfInterrupted {
    Refuse,
    /// For a caller that has no way to report a refusal.
    Wait,
}

impl Pool {
    pub(crate) fn invoke<R: Send>(
        self: &Arc<Self>,
        f: impl FnOnce() -> R + Send,
        if_interrupted: IfInterrupted,
    ) -> Result<R, Rejected> {
        if current::is_in(self) {
            return Ok(f());
        }
        // A worker of another pool releases its permit there, since `f` may call back into that pool.
        let outcome = managed_block(|| {
            TaskFrame::with_current_for_other_executor(|caller| {
                // SAFETY: the guard is a local of this closure, which `caller` and the borrows in
                // `f` and `R` outlive.
                let (task, guard, mut result) =
                    unsafe { ErasedBorrow::new(move || caller.enter(f)) };
                self.run_or_queue(task)?;
                if guard.raw().is_done() || if_interrupted == IfInterrupted::Wait {
                    return Ok(outside_fiber(|| result.join()));
                }
                let cancel = || self.discard(guard.raw());
                Ok(outside_fiber(|| {
                    forward_interrupt(&cancel, || result.join())
                }))
            })
        });
        match outcome? {
            Ok(result) => Ok(result),
            Err(TaskError::Panicked(panic)) => resume_unwind(panic.into_payload()),
            Err(_cancelled) => {
                let reason = match self.lifecycle.run_state() >= RunState::Stop {
                    true => RejectReason::Shutdown,
                    false => RejectReason::Interrupted,
                };
                Err(self.reject(Task::placeholder(), reason))
            }
        }
    }

    /// Takes the slot of an idle fixed thread, unless tasks are waiting for one. A caller in a loop is
    /// back sooner than that thread can wake, and would keep them waiting for ever.
    fn borrow_slot(&self) -> Option<usize> {
        // Code that asks `thread::panicking()` must not take the caller's unwinding for its own.
        let slots = (self.slots.as_ref()).filter(|slots| slots.lends() && !panicking())?;
        let is_needed = !self.submissions.tasks.is_empty()
            || slots.external.len() > 0
            || self.workers.has_left_tasks();
        (!is_needed).then(|| slots.lend())?
    }

    /// Runs a task that the caller will wait for: on this thread, if a permit is free.
    fn run_or_queue(self: &Arc<Self>, task: Task) -> Result<(), Rejected> {
        if let Err(Closed) = self.submissions.admit_awaited() {
            return Err(self.reject(task, RejectReason::Shutdown));
        }
        let (task, kind) = (self.lifecycle.prepare_part(task), Kind::Awaited);
        let slot = self.borrow_slot();
        if slot.is_some() {
            self.permits.acquire();
        } else if self.slots.is_some() || !self.permits.try_acquire() {
            self.push_shared(task, kind, position::SUBMITTED);
            self.signal();
            return Ok(());
        }
        let has_work = current::enter_pool(self, |caller| {
            caller.slot_index.set(slot);
            caller.borrows_slot.set(slot.is_some());
            caller.run_task(Entry { task, kind });
            caller.release_permit();
            fence(SeqCst);
            if let Some(slot) = caller.slot().filter(|slot| slot.has_broadcast()) {
                slot.changes.wake_all();
            }
            caller.sees_work()
        });
        // Outside the pool, or the last hook could fork into a pool that has ended.
        self.check_drained();
        if has_work {
            self.signal();
        }
        Ok(())
    }
}
