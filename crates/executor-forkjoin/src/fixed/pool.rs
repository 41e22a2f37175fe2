//! What can be asked of a pool with fixed threads, and of its current worker.

use super::scope::Scope;
use crate::executor::ForkJoinHandle;
use crate::group::GroupTask;
use crate::invoke::IfInterrupted;
use crate::pool::Pool;
use crate::queue::Kind;
use crate::worker::{Worker, current};
use executor_core::sync::Arc;
use executor_core::{Panic, Rejected, Task};
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// A borrowed pool with fixed threads. Its methods fail once the pool is shut down, except in the
/// pool's own tasks.
#[derive(Clone, Copy)]
pub struct FixedPool<'a>(pub(super) &'a Arc<Pool>);

/// The calling thread, as a worker of a pool with fixed threads.
#[derive(Clone, Copy)]
pub struct FixedWorker<'a> {
    worker: &'a Worker,
    index: usize,
}

/// Shows `borrower` the worker that this thread is, if its pool has fixed threads.
#[inline]
pub fn with_worker<R>(borrower: impl FnOnce(Option<FixedWorker<'_>>) -> R) -> R {
    current::with_worker(|worker| {
        borrower(worker.and_then(|worker| {
            let index = worker.slot_index.get()?;
            Some(FixedWorker { worker, index })
        }))
    })
}

/// Whether [`with_worker`] would find one.
#[inline]
pub fn is_worker() -> bool {
    with_worker(|worker| worker.is_some())
}

impl<'a> FixedWorker<'a> {
    /// Its pool.
    #[inline]
    pub fn pool(self) -> FixedPool<'a> {
        FixedPool(&self.worker.pool)
    }

    /// Its worker index.
    #[inline]
    pub fn index(self) -> usize {
        self.index
    }

    /// Whether anything is queued that it has pushed.
    pub fn has_pending(self) -> bool {
        self.worker.has_pending()
    }

    /// Runs one piece of its own queued work, or with `steals` of any. Returns whether it found one.
    pub fn run_pending(self, steals: bool) -> bool {
        self.worker.run_pending(steals)
    }
}

impl<'a> FixedPool<'a> {
    /// # Panics
    ///
    /// If the pool's threads are not fixed.
    #[inline]
    pub fn of(handle: &'a ForkJoinHandle) -> Self {
        handle.pool().slots();
        Self(handle.pool())
    }

    /// Whether the two are the same pool.
    #[inline]
    pub fn is(self, other: FixedPool<'_>) -> bool {
        Arc::ptr_eq(self.0, other.0)
    }

    /// How many threads it has.
    #[inline]
    pub fn thread_count(self) -> usize {
        self.0.slots().all.len()
    }

    /// Has the threads end when the work has run out. Unlike a handle's, it ends a global pool too.
    pub fn shutdown(self) {
        self.0.shutdown();
    }

    /// Runs `f` on a worker, and waits for it whatever interrupts the caller.
    pub fn install<R: Send>(self, f: impl FnOnce() -> R + Send) -> Result<R, Rejected> {
        self.0.invoke_anywhere(f, IfInterrupted::Wait)
    }

    /// Calls `body` on this thread, and returns when the tasks that it has spawned have ended.
    pub fn scope<'scope, R>(
        self,
        is_fifo: bool,
        body: impl FnOnce(&Scope<'scope>) -> R,
    ) -> Result<R, Rejected> {
        self.0.scope(is_fifo, body)
    }

    /// Calls `f` on each thread, and returns the results by index.
    pub fn broadcast<R: Send>(self, f: impl Fn(usize) -> R + Sync) -> Result<Vec<R>, Rejected> {
        self.0.broadcast(f)
    }

    /// Queues `f`. With `is_fifo`, it starts after those that this worker has queued so before.
    pub fn spawn(self, is_fifo: bool, f: impl FnOnce() + Send + 'static) -> Result<(), Rejected> {
        let pool = self.0;
        let task = |task| pool.lifecycle.prepare_part(task);
        current::with_worker_of(pool, |worker| {
            let Some(worker) = worker else {
                return pool.submit(task(detached(f)), pool.config.when_full);
            };
            let Some(slot) = worker.slot().filter(|_| is_fifo) else {
                worker.push(task(detached(f)), Kind::Internal);
                return Ok(());
            };
            let fifo = Arc::clone(&slot.fifo);
            fifo.lock().push_back(Box::new(f));
            let run_oldest = move || {
                let oldest = fifo.lock().pop_front();
                oldest.expect("there is a closure for each task")();
            };
            worker.push(task(detached(run_oldest)), Kind::Internal);
            Ok(())
        })
    }

    /// Queues a call of `f` for each thread, with its index.
    pub fn spawn_broadcast(
        self,
        f: impl Fn(usize) + Send + Sync + 'static,
    ) -> Result<(), Rejected> {
        let (pool, f) = (self.0, Arc::new(f));
        let tasks = Vec::from_iter((0..self.thread_count()).map(|index| {
            let f = Arc::clone(&f);
            GroupTask::detached(pool.lifecycle.prepare_part(detached(move || f(index))))
        }));
        drop(f);
        pool.while_open(|| {
            pool.count_in(tasks.len());
            pool.slots().broadcast(tasks);
        })
    }
}

impl Pool {
    /// Like [`Pool::invoke`], but a fixed thread of another pool stays available to its own.
    pub(crate) fn invoke_anywhere<R: Send>(
        self: &Arc<Self>,
        f: impl FnOnce() -> R + Send,
        if_interrupted: IfInterrupted,
    ) -> Result<R, Rejected> {
        if self.slots.is_none() || !is_worker() || current::is_in(self) {
            return self.invoke(f, if_interrupted);
        }
        let mut result = None;
        self.scope(false, |scope| scope.spawn(|_| result = Some(f())))?;
        Ok(result.expect("the task has run"))
    }
}

fn detached(f: impl FnOnce() + Send + 'static) -> Task {
    Task::new(|| handle_panic(f))
}

/// Calls `f` on a worker. Its panic goes to the pool's handler, or goes on if there is none.
pub(super) fn handle_panic(f: impl FnOnce()) {
    let Err(payload) = catch_unwind(AssertUnwindSafe(f)) else {
        return;
    };
    current::with_worker(|worker| {
        match worker.and_then(|it| it.slots()?.0.panic_handler.as_ref()) {
            Some(handler) => handler(Panic::caught(payload, None).into_payload()),
            None => resume_unwind(payload),
        }
    });
}

impl fmt::Debug for FixedPool<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_tuple("FixedPool").field(&self.0.lifecycle.name())).finish()
    }
}

impl fmt::Debug for FixedWorker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FixedWorker").field(&self.index).finish()
    }
}
