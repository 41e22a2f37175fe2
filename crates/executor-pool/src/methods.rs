//! The methods that the owner and its handles both have.
//!
//! A macro writes them twice. With `Deref` instead, `pool.clone()` would quietly give a handle.

use crate::{Growth, PoolHandle, RejectionPolicy, SubmitAsync, ThreadPoolExecutor};
use executor_core::{
    ConfigError, ExecutorService, FutureTask, RunState, Task, TaskInfo, WaitError,
};
use std::time::Duration;

macro_rules! pool_methods {
    ($type:ident) => {
        impl $type {
            /// A handle to this pool.
            pub fn handle(&self) -> PoolHandle {
                PoolHandle(self.pool().clone())
            }

            /// Like `submit`, but awaits room without holding a thread. The policy is not applied.
            ///
            /// ```
            /// # use executor_pool::ThreadPoolExecutor;
            /// async fn length(pool: &ThreadPoolExecutor) -> Result<usize, Box<dyn std::error::Error>> {
            ///     let handle = pool.submit_async(|| "blocking work".len()).await?;
            ///     Ok(handle.await?)
            /// }
            /// ```
            pub fn submit_async<T: Send + 'static>(
                &self,
                f: impl FnOnce() -> T + Send + 'static,
            ) -> SubmitAsync<T> {
                SubmitAsync::new(self.pool().clone(), FutureTask::new(f))
            }

            /// Waits until nothing is queued or running. The pool stays open.
            ///
            /// On one of the pool's own workers that cannot happen, so it times out at once.
            #[doc(alias = "awaitQuiescence")]
            pub fn await_quiescence(&self, timeout: Duration) -> Result<(), WaitError> {
                (self.pool().lifecycle).await_quiescence(timeout, || self.is_quiescent())
            }

            /// Whether nothing is queued or running.
            #[doc(alias = "isQuiescent")]
            pub fn is_quiescent(&self) -> bool {
                self.pool().is_quiescent()
            }

            /// Starts a core worker ahead of its first task. Returns `false` if none is missing, or
            /// no thread could be started.
            #[doc(alias = "prestartCoreThread")]
            pub fn prestart_core_thread(&self) -> bool {
                self.pool().prestart_core_thread()
            }

            /// Starts every missing core worker, and returns how many it started.
            #[doc(alias = "prestartAllCoreThreads")]
            pub fn prestart_all_core_threads(&self) -> usize {
                let attempts = 0..self.core_threads();
                attempts.take_while(|_| self.prestart_core_thread()).count()
            }

            /// Describes the queued tasks, in the order in which they will be taken.
            #[doc(alias = "getQueue")]
            pub fn queued_tasks(&self) -> Vec<TaskInfo> {
                self.pool().view(Task::info)
            }

            /// Takes the tasks that `matches` picks out of the queue. Dropping them cancels them.
            /// A scope's tasks come back cancelled already, so that their scope can end.
            ///
            /// `matches` runs with the queue locked, so it must not use the pool. If it panics,
            /// nothing is removed.
            #[doc(alias = "remove")]
            pub fn remove_if(&self, mut matches: impl FnMut(&Task) -> bool) -> Vec<Task> {
                self.pool().remove_if(&mut matches)
            }

            /// Frees the room that cancelled tasks take in the queue. Returns how many there were.
            pub fn purge(&self) -> usize {
                self.pool().purge()
            }

            /// Sets both sizes at once, so that no order of calls is invalid.
            ///
            /// Queued tasks get new workers up to the core size. Workers above the maximum stop
            /// after their current task, and those above the core size after the keep-alive.
            pub fn resize(&self, core: usize, max: usize) -> Result<(), ConfigError> {
                self.pool()
                    .tune(|settings| (settings.core, settings.max) = (core, max))
            }

            /// Like [`resize`](Self::resize), with the maximum as it is.
            #[doc(alias = "setCorePoolSize")]
            pub fn set_core_threads(&self, core: usize) -> Result<(), ConfigError> {
                self.pool().tune(|settings| settings.core = core)
            }

            /// Like [`resize`](Self::resize), with the core size as it is.
            #[doc(alias = "setMaximumPoolSize")]
            pub fn set_max_threads(&self, max: usize) -> Result<(), ConfigError> {
                self.pool().tune(|settings| settings.max = max)
            }

            /// Changes the keep-alive, also for the workers that are idle now.
            #[doc(alias = "setKeepAliveTime")]
            pub fn set_keep_alive(&self, idle: Duration) -> Result<(), ConfigError> {
                self.pool().tune(|settings| settings.keep_alive = idle)
            }

            /// Changes whether core workers retire when they are idle.
            #[doc(alias = "allowCoreThreadTimeOut")]
            pub fn set_allow_core_timeout(&self, allow: bool) -> Result<(), ConfigError> {
                self.pool().tune(|settings| settings.core_timeout = allow)
            }

            /// Changes the queue's bound. Tasks above a lowered bound stay, and will run.
            pub fn set_queue_capacity(&self, capacity: usize) -> Result<(), ConfigError> {
                self.pool().set_queue_capacity(capacity)
            }

            /// Changes the policy. Submitters that are blocked already go on waiting.
            #[doc(alias = "setRejectedExecutionHandler")]
            pub fn set_rejection_policy(&self, policy: RejectionPolicy) {
                // No policy is invalid.
                _ = self.pool().tune(|settings| settings.policy = policy);
            }

            /// The pool's name.
            pub fn name(&self) -> &str {
                self.pool().name()
            }

            /// The core size.
            #[doc(alias = "getCorePoolSize")]
            pub fn core_threads(&self) -> usize {
                self.pool().settings().core
            }

            /// The maximum size.
            #[doc(alias = "getMaximumPoolSize")]
            pub fn max_threads(&self) -> usize {
                self.pool().settings().max
            }

            /// How long a surplus worker may be idle.
            #[doc(alias = "getKeepAliveTime")]
            pub fn keep_alive(&self) -> Duration {
                self.pool().settings().keep_alive
            }

            /// Whether core workers retire when they are idle.
            #[doc(alias = "allowsCoreThreadTimeOut")]
            pub fn allows_core_timeout(&self) -> bool {
                self.pool().settings().core_timeout
            }

            /// The queue's bound; `usize::MAX` if it has none.
            pub fn queue_capacity(&self) -> usize {
                self.pool().queue().capacity()
            }

            /// What happens to a task when the pool is full.
            #[doc(alias = "getRejectedExecutionHandler")]
            pub fn rejection_policy(&self) -> RejectionPolicy {
                self.pool().settings().policy
            }

            /// Whether it queues or grows first.
            pub fn growth(&self) -> Growth {
                self.pool().options.growth
            }

            /// Whether workers are forbidden to run tasks ahead of the queue.
            pub fn has_strict_order(&self) -> bool {
                self.pool().options.strict_order
            }

            /// How many workers there are.
            #[doc(alias = "getPoolSize")]
            pub fn pool_size(&self) -> usize {
                self.pool().lifecycle.pool_size()
            }

            /// As [`Stats::active`](crate::Stats::active).
            #[doc(alias = "getActiveCount")]
            pub fn active_count(&self) -> usize {
                self.stats().active
            }

            /// As [`Stats::largest_pool_size`](crate::Stats::largest_pool_size).
            #[doc(alias = "getLargestPoolSize")]
            pub fn largest_pool_size(&self) -> usize {
                self.stats().largest_pool_size
            }

            /// As [`Stats::submitted`](crate::Stats::submitted).
            #[doc(alias = "getTaskCount")]
            pub fn task_count(&self) -> u64 {
                self.stats().submitted
            }

            /// As [`Stats::completed`](crate::Stats::completed).
            #[doc(alias = "getCompletedTaskCount")]
            pub fn completed_task_count(&self) -> u64 {
                self.stats().completed
            }

            /// Whether it is shut down, but has not terminated yet.
            #[doc(alias = "isTerminating")]
            pub fn is_terminating(&self) -> bool {
                (RunState::Shutdown..RunState::Terminated).contains(&self.run_state())
            }
        }

        executor_core::describe_service!($type);
    };
}

pool_methods!(ThreadPoolExecutor);
pool_methods!(PoolHandle);
