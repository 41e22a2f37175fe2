//! `fork`, and blocking on a worker.

use crate::common_pool;
use crate::queue::{Kind, Slim};
use crate::worker::{Worker, current};
use executor_core::runtime::Ticket;
use executor_core::{Executor, FutureTask, Task, TaskHandle};

/// Queues `f` on the current pool and returns its handle: Java's `fork()`.
///
/// Outside any pool it goes to the [common pool](common_pool). Unlike a submission, a fork is
/// accepted after `shutdown`, so that accepted work can finish; `shutdown_now` cancels it.
///
/// A worker that joins the handle runs the task itself if it is still queued. If it is running
/// elsewhere, a spare thread covers for the worker as in [`managed_block`]. A fork allocates, so
/// [`join`](crate::join()) is much cheaper where it fits.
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
    let (ticket, handle) = FutureTask::new(f).into_ticket();
    current::with_worker(|worker| match worker {
        Some(worker) if worker.pool.parts.supervisor.is_observed() => fork_observed(worker, ticket),
        Some(worker) => {
            ticket.link().set_home(worker.pool.id());
            worker.push_slim(Slim::Fork(ticket));
        }
        None => fork_from_outside(ticket),
    });
    handle
}

/// Only a whole task has room for the time of its submission.
#[inline(never)]
fn fork_observed(worker: &Worker, ticket: Ticket) {
    let task = worker.pool.adopt(Task::from_runnable(ticket));
    worker.push(task, Kind::Awaited);
}

#[cold]
fn fork_from_outside(ticket: Ticket) {
    // No thread could be started, or the wait for room was interrupted.
    if let Err(refused) = common_pool().execute_task(Task::from_runnable(ticket)) {
        refused.into_task().run();
    }
}

/// Runs `f`, which may block, while a spare thread covers for this worker.
///
/// A spare is started only if there is work for it, and never more than
/// [`max_spare_threads`](crate::Builder::max_spare_threads); beyond that `f` just blocks. When `f`
/// returns, this thread goes on at once, and the next worker to finish a task steps back. Outside
/// a pool it only calls `f`.
///
/// ```
/// use executor_forkjoin::{ForkJoinPool, managed_block, prelude::*};
/// use std::sync::mpsc;
///
/// let pool = ForkJoinPool::builder().parallelism(1).build()?;
/// let (send, receive) = mpsc::channel();
/// let receiver = pool.submit(move || managed_block(|| receive.recv()))?;
/// pool.execute(move || send.send(42).unwrap())?;
/// assert_eq!(receiver.join()?, Ok(42));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("managedBlock", "ManagedBlocker"))]
pub fn managed_block<R>(f: impl FnOnce() -> R) -> R {
    current::with_worker(|worker| match worker {
        Some(worker) => worker.without_seat(f),
        None => f(),
    })
}
