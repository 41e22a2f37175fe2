//! What a task can ask of the worker that runs it.

use crate::worker::current;

/// Runs `f`, which may block, while a spare thread covers for this worker.
///
/// A spare is started only if there is work for it, and never more than
/// [`max_spare_threads`](crate::Builder::max_spare_threads); beyond that `f` just blocks. When `f`
/// returns, this thread goes on at once, and the next worker to finish a task releases its permit. Outside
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
        Some(worker) => worker.without_permit(f),
        None => f(),
    })
}

/// A number below the current pool's parallelism that no other running thread of that pool has.
///
/// Use it to index per-worker state. It belongs to the permit to compute and not to the thread, so
/// spares and callers of `invoke` have one too. It stays the same until the thread waits, in a join
/// or in [`managed_block`], or ends its task; so do not keep it, or what it indexes, across those.
///
/// It is `None` outside a pool and within `managed_block`. It can also be `None` for a moment while
/// more threads run than the parallelism allows: after `managed_block`, after joining a handle, or
/// after `set_parallelism`. In a pool that only runs closures and `join`s, it is always `Some`.
///
/// With [`fixed_threads`](crate::Builder::fixed_threads) it is the thread's own, and never changes.
///
/// ```
/// use executor_forkjoin::{ForkJoinPool, worker_index};
///
/// let pool = ForkJoinPool::builder().parallelism(2).build()?;
/// assert!(matches!(pool.invoke(worker_index)?, Some(0 | 1)));
/// assert_eq!(worker_index(), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("getPoolIndex", "current_thread_index"))]
pub fn worker_index() -> Option<usize> {
    current::with_worker(|worker| worker?.index())
}
