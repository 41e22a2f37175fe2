//! One call on each of a pool's threads.

use crate::error::accepted;
use crate::global::with_current_pool;
use executor_forkjoin::fixed::FixedPool;
use std::marker::PhantomData;

/// Tells a broadcast's closure which thread it is on.
#[derive(Debug)]
pub struct BroadcastContext<'a> {
    index: usize,
    num_threads: usize,
    /// It describes one thread, and so stays on it.
    _not_send: PhantomData<&'a *mut ()>,
}

impl BroadcastContext<'_> {
    pub(crate) fn new(index: usize, num_threads: usize) -> Self {
        Self {
            index,
            num_threads,
            _not_send: PhantomData,
        }
    }

    /// This thread's index in the pool.
    #[inline]
    pub fn index(&self) -> usize {
        self.index
    }

    /// How many threads the broadcast reaches.
    #[inline]
    pub fn num_threads(&self) -> usize {
        self.num_threads
    }
}

/// Like [`ThreadPool::broadcast`](crate::ThreadPool::broadcast), on this thread's pool or else the
/// global one.
///
/// From the first broadcast on, only the global pool's own threads compute in it.
pub fn broadcast<OP, R>(op: OP) -> Vec<R>
where
    OP: Fn(BroadcastContext<'_>) -> R + Sync,
    R: Send,
{
    with_current_pool(|pool| broadcast_in(pool, op))
}

/// Like [`broadcast`], but does not wait. A panic is treated as in [`spawn`](crate::spawn()).
pub fn spawn_broadcast<OP>(op: OP)
where
    OP: Fn(BroadcastContext<'_>) + Send + Sync + 'static,
{
    with_current_pool(|pool| spawn_broadcast_in(pool, op));
}

pub(crate) fn broadcast_in<R: Send>(
    pool: FixedPool<'_>,
    op: impl Fn(BroadcastContext<'_>) -> R + Sync,
) -> Vec<R> {
    let count = pool.thread_count();
    accepted(pool.broadcast(|index| op(BroadcastContext::new(index, count))))
}

pub(crate) fn spawn_broadcast_in(
    pool: FixedPool<'_>,
    op: impl Fn(BroadcastContext<'_>) + Send + Sync + 'static,
) {
    let count = pool.thread_count();
    accepted(pool.spawn_broadcast(move |index| op(BroadcastContext::new(index, count))));
}
