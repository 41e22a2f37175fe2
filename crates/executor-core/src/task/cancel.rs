//! Cancelling and interrupting a task. The numbered rules are those of [`super::state`].
#![allow(unsafe_code)]

use super::raw::RawTask;
use super::state::{Cancel, IfRunning, Late};
use super::{frame, nesting};
use crate::error::contain;
use crate::sync::{Arc, Registry};
use std::sync::Weak;

/// An executor that takes cancelled tasks out of its queue.
pub trait CancelListener: Send + Sync {
    /// Called on the canceller's thread, for a task that was not running and on which
    /// [`RawTask::report_cancel`] had been called. The task may have left the queue by now.
    fn cancelled(&self, task: &RawTask);
}

/// Leads from an executor's id to its [`CancelListener`], for as long as it is kept.
#[derive(Debug)]
pub struct CancelRegistration {
    executor_id: u32,
    listener: Weak<dyn CancelListener>,
}

static REGISTRATIONS: Registry<CancelRegistration> = Registry::new();

impl CancelRegistration {
    /// Registers `listener` for the tasks with that [executor id](RawTask::executor_id).
    pub fn new(executor_id: u32, listener: Weak<dyn CancelListener>) -> Arc<Self> {
        let registration = Arc::new(Self {
            executor_id,
            listener,
        });
        REGISTRATIONS.insert(executor_id, &registration);
        registration
    }
}

impl Drop for CancelRegistration {
    fn drop(&mut self) {
        REGISTRATIONS.remove(self.executor_id);
    }
}

/// The claim on a task that is too late to start. Dropping it drops the body and wakes the handle.
pub(super) struct Expiring(RawTask);

impl Drop for Expiring {
    fn drop(&mut self) {
        let raw = &self.0;
        // SAFETY: `begin_expiry` gave us the claim (rule 1), and it ends here.
        unsafe {
            contain(|| nesting::run(|| (raw.header().vtable.expired)(raw.0)));
            raw.empty_and_exit(false);
        }
    }
}

impl<S> RawTask<S> {
    /// Ends the task, if it is pending. It runs no user code, which is left to the result's drop.
    pub(super) fn begin_expiry(&self, why: Late) -> Option<Expiring> {
        (self.header().state.expire(why)).then(|| Expiring(self.erased().clone()))
    }

    /// Cancels the task, unless it is done. A running body runs on.
    pub fn cancel(&self) -> bool {
        self.cancel_with(IfRunning::LetItRun)
    }

    /// Cancels the task, unless it is done, and interrupts a running body.
    #[inline]
    pub fn cancel_and_interrupt(&self) -> bool {
        !self.is_done() && self.cancel_with(IfRunning::Interrupt)
    }

    /// Cancels the task as dropping it unrun would: only if it is not running, and without telling
    /// its executor, in whose queue it must not be.
    pub fn cancel_if_pending(&self) -> bool {
        self.cancel_with(IfRunning::Abstain)
    }

    /// Interrupts a running body without cancelling it, so the handle still gets what it returns.
    /// Of a periodic task, only this run is interrupted. Returns whether this call did it.
    pub fn interrupt(&self) -> bool {
        let before = self.header().state.interrupt();
        if before.is_some_and(|before| before.is_listened()) {
            self.notify();
        }
        before.is_some()
    }

    /// Has later cancels reported to the [`CancelListener`] of the task's executor. Set the
    /// executor's id first, and look for an earlier cancel when the task is put in the queue.
    #[inline]
    pub fn report_cancel(&self) {
        self.header().state.report_cancel();
    }

    #[inline(never)]
    fn cancel_with(&self, if_running: IfRunning) -> bool {
        match self.header().state.cancel(if_running) {
            Cancel::TooLate => return false,
            Cancel::Claimed(before) => {
                let mut has_run_ref = false;
                if if_running != IfRunning::Abstain {
                    // SAFETY: we hold a reference.
                    contain(|| has_run_ref = unsafe { (self.header().vtable.cancelled)(self.0) });
                    if before.reports_cancel() {
                        contain(|| self.tell_listener());
                    }
                }
                // SAFETY: the cancel gave us the claim (rule 1), and the body the reference.
                unsafe { self.empty_and_exit(has_run_ref) };
            }
            Cancel::WhileRunning(before) if before.is_listened() => self.notify(),
            Cancel::WhileRunning(_) => {}
        }
        true
    }

    fn tell_listener(&self) {
        let registration = REGISTRATIONS.get(self.executor_id());
        if let Some(listener) = registration.and_then(|it| it.listener.upgrade()) {
            listener.cancelled(self.erased());
        }
    }

    /// # Safety
    ///
    /// The caller holds the claim, which ends here. With `drops_reference` it owns a second
    /// reference besides `self`, and gives that up.
    #[inline(never)]
    pub(super) unsafe fn empty_and_exit(&self, drops_reference: bool) {
        // Dropping the body may cancel another task, and so on, so this is a level of nesting.
        // SAFETY: the claimer owns the slot.
        let empty = || nesting::run(|| unsafe { (self.header().vtable.empty_slot)(self.0) });
        match self.is_scoped() {
            // A destructor that submits to the scope must not wait for this very task to exit.
            true => frame::enter(Some(self.erased()), empty),
            false => empty(),
        }
        if self.header().state.exit(drops_reference).is_listened() {
            self.notify();
        }
    }
}
