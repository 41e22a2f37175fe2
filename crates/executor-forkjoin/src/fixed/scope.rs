//! Tasks that borrow, in a pool with fixed threads: scopes, broadcasts and calls between pools.
#![allow(unsafe_code)]

use crate::blocking::managed_block;
use crate::group::{Group, GroupOptions, GroupRef, GroupTask};
use crate::pool::Pool;
use crate::queue::Closed;
use crate::stack_job::StackJob;
use crate::worker::{Awaited, Worker, current};
use executor_core::runtime::contain;
use executor_core::sync::Ordering::SeqCst;
use executor_core::sync::{Arc, Mutex, fence};
use executor_core::{Panic, RejectReason, Rejected, Task};
use std::any::Any;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::{fmt, mem};

/// Queues tasks that may borrow for `'scope`. Each is run, whatever panics.
pub struct Scope<'scope> {
    pool: Arc<Pool>,
    /// Alive whenever the scope is borrowed: only the body and the tasks are lent the scope.
    group: GroupRef,
    first_panic: Mutex<Option<Box<dyn Any + Send>>>,
    /// If `'scope` could shrink, a task could borrow from the body's own locals.
    _invariant: PhantomData<fn(&'scope ()) -> &'scope ()>,
}

impl Pool {
    /// Calls `body` on this thread, and returns when the tasks that it has spawned have ended.
    pub(crate) fn scope<'scope, R>(
        self: &Arc<Self>,
        is_fifo: bool,
        body: impl FnOnce(&Scope<'scope>) -> R,
    ) -> Result<R, Rejected> {
        let (result, panic) = self.while_open(|| {
            current::with_worker(|worker| {
                let worker = worker.filter(|worker| worker.slots().is_some());
                self.run_scope(worker, is_fifo, body)
            })
        })?;
        match panic {
            None => Ok(result.expect("the body has returned")),
            Some(panic) => {
                contain(|| drop(result));
                resume_unwind(panic)
            }
        }
    }

    fn run_scope<'scope, R>(
        self: &Arc<Self>,
        worker: Option<&Worker>,
        is_fifo: bool,
        body: impl FnOnce(&Scope<'scope>) -> R,
    ) -> (Option<R>, Option<Box<dyn Any + Send>>) {
        let is_cross_pool = worker.is_some_and(|it| !Arc::ptr_eq(&it.pool, self));
        let options = GroupOptions {
            is_fifo,
            is_cross_pool,
        };
        // Out here, since the tasks borrow it until the group has ended.
        let mut scope = None;
        let mut result = None;
        let run_body = |group| {
            let scope: &Scope<'scope> = scope.insert(Scope {
                pool: Arc::clone(self),
                group,
                first_panic: Mutex::default(),
                _invariant: PhantomData,
            });
            result = scope.catch(|| body(scope));
        };
        let wait = |job: &StackJob<'_>| match worker {
            Some(worker) => worker.await_parts(Awaited { job, is_cross_pool }),
            None => managed_block(|| job.await_outside()),
        };
        Group::run(worker.map(|it| &it.local.jobs), options, run_body, wait);
        let panic = scope.and_then(|scope| scope.first_panic.lock().take());
        (result, panic)
    }

    /// Keeps the pool from terminating during `body`, which must not unwind. A worker's task does
    /// that by itself.
    pub(super) fn while_open<R>(self: &Arc<Self>, body: impl FnOnce() -> R) -> Result<R, Rejected> {
        if current::is_in(self) {
            return Ok(body());
        }
        if let Err(Closed) = self.submissions.admit_awaited() {
            return Err(self.reject(Task::placeholder(), RejectReason::Shutdown));
        }
        self.counts.external_scopes.fetch_add(1, SeqCst);
        let result = body();
        self.counts.removed.fetch_add(1, SeqCst);
        self.check_drained();
        Ok(result)
    }

    /// Counts `count` tasks in. Returns the index of the caller's slot, if it has one here.
    pub(super) fn count_in(&self, count: usize) -> Option<usize> {
        current::with_worker_of(self, |worker| match worker {
            Some(worker) => {
                (0..count).for_each(|_| worker.local.shared.pushes.increment());
                worker.slots().map(|(_, index)| index)
            }
            None => {
                self.counts.external_forks.fetch_add(count as u64, SeqCst);
                None
            }
        })
    }

    /// Calls `f` on each of the pool's threads, and returns the results by index.
    pub(crate) fn broadcast<R: Send>(
        self: &Arc<Self>,
        f: impl Fn(usize) -> R + Sync,
    ) -> Result<Vec<R>, Rejected> {
        let results = Vec::from_iter(self.slots().all.iter().map(|_| Mutex::new(None)));
        let call = |index: usize| {
            let result = f(index);
            *results[index].lock() = Some(result);
        };
        self.scope(false, |it| it.spawn_broadcast(|_, index| call(index)))?;
        let take = |result: &Mutex<Option<R>>| result.lock().take().expect("no call panicked");
        Ok(results.iter().map(take).collect())
    }
}

impl<'scope> Scope<'scope> {
    /// Queues `f`.
    pub fn spawn(&self, f: impl FnOnce(&Self) + Send + 'scope) {
        // SAFETY: the task goes into the group.
        let task = unsafe { self.erase(f) };
        let (pool, slots, group) = (&self.pool, self.pool.slots(), self.group());
        match pool.count_in(1) {
            Some(index) => slots.all[index].tasks.push(group, task),
            None => slots.external.push(group, task),
        }
        if group.options.is_cross_pool {
            slots.cross_pool_waiters.wake_all();
        }
        fence(SeqCst);
        if pool.permits.has_free() && !group.job.wake_parked_ancestor(&pool.permits) {
            pool.wake_or_start_worker();
        }
    }

    /// Queues a call of `f` for each of the pool's threads, with its index.
    pub fn spawn_broadcast(&self, f: impl Fn(&Self, usize) + Send + Sync + 'scope) {
        let (slots, f) = (self.pool.slots(), Arc::new(f));
        let tasks = Vec::from_iter((0..slots.all.len()).map(|index| {
            let f = Arc::clone(&f);
            // SAFETY: the task goes into the group, or is dropped by a panic in this call.
            unsafe { self.erase(move |scope| f(scope, index)) }
        }));
        drop(f);
        self.pool.count_in(tasks.len());
        let into_group = |task| GroupTask::new(self.group(), task);
        slots.broadcast(tasks.into_iter().map(into_group).collect());
    }

    /// How many threads the pool has.
    pub fn thread_count(&self) -> usize {
        self.pool.slots().all.len()
    }

    fn group(&self) -> &Group<'_> {
        // SAFETY: whoever lent us `self` is unfinished.
        unsafe { self.group.get() }
    }

    /// # Safety
    ///
    /// The task must be run or dropped before the group ends.
    unsafe fn erase(&self, f: impl FnOnce(&Self) + Send + 'scope) -> Task {
        let call: Box<dyn FnOnce() + Send + '_> = Box::new(move || _ = self.catch(|| f(self)));
        // SAFETY: only the lifetime changes. The scope and `'scope` both outlive the group.
        let call: Box<dyn FnOnce() + Send> = unsafe { mem::transmute(call) };
        self.pool.lifecycle.prepare_part(Task::new(call))
    }

    /// Keeps the first panic for the scope's caller. Later ones go to the hooks.
    fn catch<R>(&self, f: impl FnOnce() -> R) -> Option<R> {
        let keep = |payload| {
            let mut first = self.first_panic.lock();
            if first.is_none() {
                return *first = Some(payload);
            }
            drop(first);
            drop(Panic::caught(payload, None));
        };
        catch_unwind(AssertUnwindSafe(f)).map_err(keep).ok()
    }
}

impl fmt::Debug for Scope<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Scope")
            .field("pool", &self.pool.lifecycle.name()))
        .finish_non_exhaustive()
    }
}
