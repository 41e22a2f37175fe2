//! `fork`: a task with a handle, on the current pool.

use crate::common::common_pool;
use crate::queue::{Kind, LocalEntry};
use crate::worker::{Worker, current};
use executor_core::runtime::RunRef;
use executor_core::{Executor, FutureTask, Task, TaskHandle};

/// Queues `f` on the current pool and returns its handle: Java's `fork()`.
///
/// Outside any pool it goes to the [common pool](common_pool). Unlike a submission, a fork is
/// accepted after `shutdown`, so that accepted work can finish; `shutdown_now` cancels it.
///
/// A worker that joins the handle runs the task itself if it is still queued. If it is running
/// elsewhere, a spare thread covers for the worker as in [`managed_block`](crate::managed_block).
/// A fork allocates, so [`join`](crate::join()) is much cheaper where it fits.
///
/// ```
/// use executor_forkjoin::fork;
///
/// let left = fork(|| (1..=50).sum::<u32>());
/// let right: u32 = (51..=100).sum();
/// assert_eq!(left.join()? + right, 5050);
/// # Ok::<(), executor_forkjoin::TaskError>(())
/// ```
#[inline]
pub fn fork<T: Send + 'static>(f: impl FnOnce() -> T + Send + 'static) -> TaskHandle<T> {
    let (run_ref, handle) = FutureTask::new(f).into_run_ref();
    current::with_worker(|worker| match worker {
        Some(worker) => {
            let lifecycle = &worker.pool.lifecycle;
            if lifecycle.context().is_observed() || lifecycle.has_context() {
                return fork_as_task(worker, run_ref);
            }
            run_ref.raw().set_executor_id(worker.pool.id());
            worker.push_local(LocalEntry::Fork(run_ref));
        }
        None => fork_from_outside(run_ref),
    });
    handle
}

/// Only a whole task has room for a context, and for the time of its submission.
#[inline(never)]
fn fork_as_task(worker: &Worker, run_ref: RunRef) {
    let task = worker
        .pool
        .lifecycle
        .prepare_part(Task::from_runnable(run_ref));
    worker.push(task, Kind::Awaited);
}

#[cold]
fn fork_from_outside(run_ref: RunRef) {
    let pool = common_pool();
    let task = (pool.pool().lifecycle).prepare_part(Task::from_runnable(run_ref));
    // No thread could be started, or the wait for room was interrupted.
    if let Err(refused) = pool.execute_task(task) {
        refused.into_task().run();
    }
}
