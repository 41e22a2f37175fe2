//! Tasks that nobody waits for.

use crate::error::accepted;
use crate::global::with_current_pool;

/// Queues `func` on this thread's pool, or else on the global one. It never waits.
///
/// A worker runs its own tasks newest first, and thieves take the oldest. A panic goes to the pool's
/// [panic handler](crate::ThreadPoolBuilder::panic_handler), and without one ends the process.
pub fn spawn<F>(func: F)
where
    F: FnOnce() + Send + 'static,
{
    accepted(with_current_pool(|pool| pool.spawn(false, func)));
}

/// Like [`spawn`], but the tasks that one thread queues with this start oldest first.
pub fn spawn_fifo<F>(func: F)
where
    F: FnOnce() + Send + 'static,
{
    accepted(with_current_pool(|pool| pool.spawn(true, func)));
}
