//! Running a closure that borrows in a pool, and waiting for it.
#![allow(unsafe_code)]

use crate::managed_block;
use crate::pool::Pool;
use crate::worker::current;
use executor_core::runtime::{Loan, TaskFrame};
use executor_core::sync::Arc;
use executor_core::{RejectReason, Rejected, Task, TaskError};
use std::panic::resume_unwind;

impl Pool {
    pub(crate) fn invoke<R: Send>(
        self: &Arc<Self>,
        f: impl FnOnce() -> R + Send,
    ) -> Result<R, Rejected> {
        if current::is_in(self) {
            return Ok(f());
        }
        // A worker of another pool lends its seat there, since `f` may call back into that pool.
        let outcome = managed_block(|| {
            TaskFrame::with_current_abroad(|caller| {
                // SAFETY: the loan is a local that is joined or dropped in this closure, which
                // `caller` and the borrows in `f` and `R` outlive.
                let (task, loan) = unsafe { Loan::new(move || caller.enter(f)) };
                self.run_or_queue(task).map(|()| loan.join())
            })
        });
        match outcome? {
            Ok(result) => Ok(result),
            Err(TaskError::Panicked(panic)) => resume_unwind(panic.into_payload()),
            Err(_cancelled_by_shutdown_now) => {
                Err(self.reject(Task::placeholder(), RejectReason::Shutdown))
            }
        }
    }
}
