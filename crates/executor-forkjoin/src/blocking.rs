//! Blocking on a worker.

use crate::worker::current;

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
