//! A pool other than the global one.

use crate::broadcast::{BroadcastContext, broadcast_in, spawn_broadcast_in};
use crate::current::Yield;
use crate::error::accepted;
use crate::join::join;
use crate::scope::{Scope, ScopeFifo};
use executor_forkjoin::ForkJoinHandle;
use executor_forkjoin::fixed::{self, FixedPool, FixedWorker};
use std::fmt;

/// A pool of your own, from a [`ThreadPoolBuilder`](crate::ThreadPoolBuilder).
///
/// Dropping it does not wait. Its threads finish the tasks that were spawned, and then end.
///
/// ```
/// let pool = rayon_core::ThreadPoolBuilder::new().num_threads(3).build()?;
/// assert_eq!(pool.install(rayon_core::current_num_threads), 3);
/// assert_eq!(pool.broadcast(|context| context.index()), [0, 1, 2]);
/// # Ok::<(), rayon_core::ThreadPoolBuildError>(())
/// ```
pub struct ThreadPool(pub(crate) ForkJoinHandle);

impl ThreadPool {
    /// The fork-join pool behind this one, for a monitor or for tasks of your own.
    ///
    /// If you shut it down, later calls into this pool panic. rayon itself has no such method.
    pub fn fork_join_handle(&self) -> &ForkJoinHandle {
        &self.0
    }

    /// Runs `op` on one of this pool's threads, so that parallel calls within it use this pool.
    ///
    /// A worker of another pool that waits here runs its broadcasts, and other pools' calls into its
    /// own. A panic in `op` resumes here.
    pub fn install<OP, R>(&self, op: OP) -> R
    where
        OP: FnOnce() -> R + Send,
        R: Send,
    {
        accepted(self.pool().install(op))
    }

    /// Calls `op` once on each of the pool's threads, and returns the results by index.
    ///
    /// A thread makes its call when it has run its own tasks, or while it waits.
    ///
    /// # Panics
    ///
    /// If calls panic, one of the panics resumes here once all have ended.
    pub fn broadcast<OP, R>(&self, op: OP) -> Vec<R>
    where
        OP: Fn(BroadcastContext<'_>) -> R + Sync,
        R: Send,
    {
        broadcast_in(self.pool(), op)
    }

    /// How many threads it has.
    #[inline]
    pub fn current_num_threads(&self) -> usize {
        self.pool().thread_count()
    }

    /// [`current_thread_index`](crate::current_thread_index), but `None` outside this pool.
    #[inline]
    pub fn current_thread_index(&self) -> Option<usize> {
        self.ask_worker(|worker| worker.index())
    }

    /// [`current_thread_has_pending_tasks`](crate::current_thread_has_pending_tasks), but `None`
    /// outside this pool.
    #[inline]
    pub fn current_thread_has_pending_tasks(&self) -> Option<bool> {
        self.ask_worker(|worker| worker.has_pending())
    }

    /// [`join`](crate::join()) in this pool.
    pub fn join<A, B, RA, RB>(&self, oper_a: A, oper_b: B) -> (RA, RB)
    where
        A: FnOnce() -> RA + Send,
        B: FnOnce() -> RB + Send,
        RA: Send,
        RB: Send,
    {
        self.install(|| join(oper_a, oper_b))
    }

    /// [`scope`](crate::scope()) in this pool.
    pub fn scope<'scope, OP, R>(&self, op: OP) -> R
    where
        OP: FnOnce(&Scope<'scope>) -> R + Send,
        R: Send,
    {
        self.install(|| self.in_place_scope(op))
    }

    /// [`scope_fifo`](crate::scope_fifo) in this pool.
    pub fn scope_fifo<'scope, OP, R>(&self, op: OP) -> R
    where
        OP: FnOnce(&ScopeFifo<'scope>) -> R + Send,
        R: Send,
    {
        self.install(|| self.in_place_scope_fifo(op))
    }

    /// [`in_place_scope`](crate::in_place_scope), whose tasks go to this pool.
    pub fn in_place_scope<'scope, OP, R>(&self, op: OP) -> R
    where
        OP: FnOnce(&Scope<'scope>) -> R,
    {
        Scope::run(self.pool(), op)
    }

    /// [`in_place_scope_fifo`](crate::in_place_scope_fifo), whose tasks go to this pool.
    pub fn in_place_scope_fifo<'scope, OP, R>(&self, op: OP) -> R
    where
        OP: FnOnce(&ScopeFifo<'scope>) -> R,
    {
        ScopeFifo::run(self.pool(), op)
    }

    /// [`spawn`](crate::spawn()) in this pool.
    pub fn spawn<OP>(&self, op: OP)
    where
        OP: FnOnce() + Send + 'static,
    {
        accepted(self.pool().spawn(false, op));
    }

    /// [`spawn_fifo`](crate::spawn_fifo) in this pool.
    pub fn spawn_fifo<OP>(&self, op: OP)
    where
        OP: FnOnce() + Send + 'static,
    {
        accepted(self.pool().spawn(true, op));
    }

    /// [`spawn_broadcast`](crate::spawn_broadcast) in this pool.
    pub fn spawn_broadcast<OP>(&self, op: OP)
    where
        OP: Fn(BroadcastContext<'_>) + Send + Sync + 'static,
    {
        spawn_broadcast_in(self.pool(), op);
    }

    /// [`yield_now`](crate::yield_now), but `None` outside this pool.
    pub fn yield_now(&self) -> Option<Yield> {
        self.ask_worker(|worker| Yield::by(worker, true))
    }

    /// [`yield_local`](crate::yield_local), but `None` outside this pool.
    pub fn yield_local(&self) -> Option<Yield> {
        self.ask_worker(|worker| Yield::by(worker, false))
    }

    #[inline]
    fn pool(&self) -> FixedPool<'_> {
        FixedPool::of(&self.0)
    }

    #[inline]
    fn ask_worker<R>(&self, ask: impl FnOnce(FixedWorker<'_>) -> R) -> Option<R> {
        fixed::with_worker(|worker| worker.filter(|it| it.pool().is(self.pool())).map(ask))
    }
}

impl Drop for ThreadPool {
    fn drop(&mut self) {
        self.pool().shutdown();
    }
}

impl fmt::Debug for ThreadPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadPool")
            .field("name", &self.0.name())
            .field("num_threads", &self.current_num_threads())
            .finish()
    }
}
