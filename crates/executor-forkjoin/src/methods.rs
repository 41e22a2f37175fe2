//! The methods that the owner and its handles both have.
//!
//! A macro writes them twice. With `Deref` instead, `pool.clone()` would quietly give a handle.

use crate::executor::{ForkJoinHandle, ForkJoinPool};
use crate::invoke::IfInterrupted;
use crate::queue::check_capacity;
use executor_core::{ConfigError, Rejected, TaskHandle, WaitError, WhenFull};
use std::time::Duration;

macro_rules! pool_methods {
    ($type:ident) => {
        impl $type {
            /// A handle to this pool.
            pub fn handle(&self) -> ForkJoinHandle {
                ForkJoinHandle::new(self.pool().clone())
            }

            /// Runs `f`, which may borrow, with this pool as the current one, and returns its result.
            ///
            /// If a worker is idle, the calling thread computes in its place. Otherwise `f` is
            /// queued, whatever the bound, and the caller waits. `f` sees the calling task's
            /// [interrupt](crate::interrupt), and once it has started the caller waits for its end.
            ///
            /// To the caller's own executor `f` is an external thread, since any thread may run it. It
            /// must not close that executor, nor wait for a task or for room there unless another
            /// worker is free.
            ///
            /// It fails if the pool is shut down before `f` starts, or if the calling task is
            /// interrupted while `f` is queued. The task in the error is
            /// then cancelled and empty. Within this pool's own tasks it just calls `f`.
            ///
            /// # Panics
            ///
            /// A panic in `f` resumes here.
            #[doc(alias = "install")]
            pub fn invoke<R: Send>(&self, f: impl FnOnce() -> R + Send) -> Result<R, Rejected> {
                self.pool().invoke_anywhere(f, IfInterrupted::Refuse)
            }

            /// Calls `f` once on each of the pool's threads, with its
            /// [index](crate::worker_index), and returns the results in that order.
            ///
            /// A thread makes its call when it has run its own tasks, or while it waits in a `join`,
            /// for a scope or for a handle. It fails if the pool is shut down, except within the pool's
            /// own tasks.
            ///
            /// # Panics
            ///
            /// If the pool was not built with [`fixed_threads`](crate::Builder::fixed_threads). A
            /// panic in `f` resumes here, once every call has ended.
            pub fn broadcast<R: Send>(
                &self,
                f: impl Fn(usize) -> R + Sync,
            ) -> Result<Vec<R>, Rejected> {
                self.pool().broadcast(f)
            }

            /// Starts a virtual thread: a future that holds a worker only while it is polled.
            ///
            /// Cancelling the handle drops the future: at once if it is suspended, and otherwise
            /// when its poll returns. A shutdown waits for it, and `shutdown_now` cancels it. When
            /// it is woken it goes to the back of the pool's queue, so it cannot starve others.
            /// One that is suspended with no waker left could never go on, so it is cancelled.
            ///
            /// There is no reactor here, so it can await whatever needs no particular runtime.
            /// Wrap a blocking call in [`managed_block`](crate::managed_block).
            #[doc(alias("startVirtualThread", "newVirtualThreadPerTaskExecutor"))]
            pub fn spawn<F>(&self, future: F) -> Result<TaskHandle<F::Output>, Rejected>
            where
                F: Future + Send + 'static,
                F::Output: Send,
            {
                self.pool().spawn(future, self.pool().config.when_full)
            }

            /// Like [`spawn`](Self::spawn), but never waits for room.
            pub fn try_spawn<F>(&self, future: F) -> Result<TaskHandle<F::Output>, Rejected>
            where
                F: Future + Send + 'static,
                F::Output: Send,
            {
                self.pool().spawn(future, WhenFull::Abort)
            }

            /// Whether the caller is one of this pool's tasks or hooks. Not a stable interface.
            #[doc(hidden)]
            pub fn is_running_caller(&self) -> bool {
                self.pool().lifecycle.context().is_entered()
            }

            /// Waits until nothing is queued or running. The pool stays open, and suspended
            /// virtual threads are not waited for.
            ///
            /// In one of the pool's own tasks that cannot happen, so it times out at once.
            #[doc(alias = "awaitQuiescence")]
            pub fn await_quiescence(&self, timeout: Duration) -> Result<(), WaitError> {
                (self.pool().lifecycle).await_quiescence(timeout, || self.is_quiescent())
            }

            /// Whether nothing is queued or running.
            #[doc(alias = "isQuiescent")]
            pub fn is_quiescent(&self) -> bool {
                self.pool().is_quiescent()
            }

            /// Changes how many threads compute at once. Those above a lowered limit stop after
            /// their current task, and retire after the keep-alive.
            #[doc(alias = "setParallelism")]
            pub fn set_parallelism(&self, workers: usize) -> Result<(), ConfigError> {
                self.pool().set_parallelism(workers)
            }

            /// Changes the bound on submissions from outside. Lowering it removes no task.
            pub fn set_queue_capacity(&self, capacity: usize) -> Result<(), ConfigError> {
                check_capacity(capacity).map(|()| self.pool().submissions.set_capacity(capacity))
            }

            /// The pool's name.
            pub fn name(&self) -> &str {
                self.pool().lifecycle.name()
            }

            /// How many threads compute at once.
            #[doc(alias = "getParallelism")]
            pub fn parallelism(&self) -> usize {
                self.pool().permits.parallelism()
            }

            /// Whether workers run their own tasks oldest first.
            #[doc(alias = "getAsyncMode")]
            pub fn async_mode(&self) -> bool {
                self.pool().config.async_mode
            }

            /// The bound on submissions from outside; `usize::MAX` if there is none.
            pub fn queue_capacity(&self) -> usize {
                self.pool().submissions.capacity()
            }

            /// How many threads the pool has, spares included.
            #[doc(alias = "getPoolSize")]
            pub fn pool_size(&self) -> usize {
                self.pool().lifecycle.pool_size()
            }

            /// How many threads are in the middle of some work, callers of `invoke` included.
            #[doc(alias = "getActiveThreadCount")]
            pub fn active_count(&self) -> usize {
                self.pool().permits.active()
            }

            /// How many of the active threads are neither waiting in a join nor in `managed_block`.
            #[doc(alias = "getRunningThreadCount")]
            pub fn running_count(&self) -> usize {
                self.pool().permits.running()
            }

            /// How many tasks and closures of a `join` idle threads have taken from others.
            #[doc(alias = "getStealCount")]
            pub fn steal_count(&self) -> u64 {
                self.pool().sum_over_workers(|worker| worker.steals.get())
            }

            /// How many tasks are in the workers' own deques.
            #[doc(alias = "getQueuedTaskCount")]
            pub fn queued_task_count(&self) -> usize {
                self.pool().sum_over_workers(|worker| worker.tasks.len())
            }

            /// How many tasks are in the shared queue: submissions, and woken virtual threads.
            #[doc(alias = "getQueuedSubmissionCount")]
            pub fn queued_submission_count(&self) -> usize {
                self.pool().submissions.tasks.len()
            }

            /// How many virtual threads have been suspended at least once, and have not ended.
            pub fn virtual_thread_count(&self) -> usize {
                self.pool().virtual_threads.len()
            }
        }

        executor_core::describe_service!($type);
    };
}

pool_methods!(ForkJoinPool);
pool_methods!(ForkJoinHandle);
