//! The methods that the owner and its handles both have.

use crate::builder::{check_capacity, check_threads};
use crate::executor::{ScheduledThreadPoolExecutor, SchedulerHandle};
use crate::scheduler::Scheduler;
use crate::trigger::{JobOutput, Series, SeriesHandle};
use executor_core::runtime::Due;
use executor_core::{
    Clock, ConfigError, Rejected, ScheduledExecutorService, ScheduledHandle, Task, WaitError,
};
use std::time::{Duration, SystemTime};

macro_rules! scheduler_methods {
    ($type:ident, |$this:ident| $handle:expr) => {
        impl $type {
            fn as_handle(&self) -> &SchedulerHandle {
                let $this = self;
                $handle
            }

            fn scheduler(&self) -> &Scheduler {
                &self.as_handle().scheduler
            }

            /// A handle to this scheduler.
            pub fn handle(&self) -> SchedulerHandle {
                self.as_handle().clone()
            }

            /// Runs `f` once the wall clock has reached `time`, which may be in the past.
            ///
            /// If the clock is set, or the machine is suspended, the task still runs at `time` by
            /// that clock, or within a second of a jump past it. For this, one idle worker wakes
            /// each second while any task waits for the wall clock.
            pub fn schedule_at_system_time<T: Send + 'static>(
                &self,
                time: SystemTime,
                f: impl FnOnce() -> T + Send + 'static,
            ) -> Result<ScheduledHandle<T>, Rejected> {
                let (task, handle) = ScheduledHandle::one_off(Due::AtWall(time.into()), f);
                self.schedule_task(task).map(|()| handle)
            }

            /// Runs `job` whenever a [trigger](crate::trigger) says so. Its runs never overlap.
            ///
            /// For the bound and for a shutdown, the series is a periodic task.
            pub fn schedule_series<R: JobOutput>(
                &self,
                series: impl Into<Series>,
                job: impl FnMut() -> R + Send + 'static,
            ) -> Result<SeriesHandle<R::Error>, Rejected> {
                let SchedulerHandle {
                    scheduler,
                    timer_context,
                } = self.as_handle();
                SeriesHandle::start(scheduler, timer_context, series.into(), job)
            }

            /// Waits until nothing is due or running. Timers that lie in the future stay as they are.
            ///
            /// Call it after moving a [`ManualClock`](crate::ManualClock): the [crate's front page](crate)
            /// shows how. On one of the scheduler's own workers it times out at once.
            pub fn await_quiescence(&self, timeout: Duration) -> Result<(), WaitError> {
                self.scheduler().pool().await_quiescence(timeout)
            }

            /// Takes the tasks that `matches` picks out of the queue, due or not. Dropping them
            /// cancels them, and a periodic one that you run goes on as before.
            ///
            /// `matches` sees the earliest first. It runs with the queue locked, so it must not use
            /// the scheduler. If it panics, nothing is removed.
            #[doc(alias = "remove")]
            pub fn remove_if(&self, matches: impl FnMut(&Task) -> bool) -> Vec<Task> {
                self.scheduler().pool().remove_if(matches)
            }

            /// Removes the cancelled tasks that are still queued, and returns how many there were.
            pub fn purge(&self) -> usize {
                self.scheduler().pool().purge()
            }

            /// Starts every missing worker, and returns how many it started.
            pub fn prestart_all_core_threads(&self) -> usize {
                self.scheduler().pool().prestart_all_core_threads()
            }

            /// Changes the number of workers. Those above it stop after their current task.
            #[doc(alias = "setCorePoolSize")]
            pub fn set_threads(&self, threads: usize) -> Result<(), ConfigError> {
                self.scheduler()
                    .pool()
                    .resize(check_threads(threads)?, threads)
            }

            /// Changes the bound on pending tasks. Those above a lowered bound stay, and will run.
            pub fn set_queue_capacity(&self, capacity: usize) -> Result<(), ConfigError> {
                self.scheduler()
                    .pool()
                    .set_queue_capacity(check_capacity(capacity)?)
            }

            /// Changes [`Builder::remove_on_cancel`](crate::Builder) for later cancels.
            pub fn set_remove_on_cancel(&self, on: bool) {
                self.scheduler()
                    .change_options(|options| options.remove_on_cancel = on);
            }

            /// Changes [`Builder::run_delayed_after_shutdown`](crate::Builder), even after a shutdown.
            pub fn set_run_delayed_after_shutdown(&self, on: bool) {
                self.scheduler()
                    .change_options(|options| options.delayed_after_shutdown = on);
            }

            /// Changes [`Builder::run_periodic_after_shutdown`](crate::Builder), even after a shutdown.
            pub fn set_run_periodic_after_shutdown(&self, on: bool) {
                self.scheduler()
                    .change_options(|options| options.periodic_after_shutdown = on);
            }

            /// The scheduler's name.
            pub fn name(&self) -> &str {
                self.scheduler().pool().name()
            }

            /// How many tasks can run at once.
            pub fn threads(&self) -> usize {
                self.scheduler().pool().core_threads()
            }

            /// How many workers there are.
            #[doc(alias = "getPoolSize")]
            pub fn pool_size(&self) -> usize {
                self.scheduler().pool().pool_size()
            }

            /// The bound on pending tasks; `usize::MAX` if there is none.
            pub fn queue_capacity(&self) -> usize {
                self.scheduler().pool().queue_capacity()
            }

            /// The clock that says what is due, for `schedule_at`.
            pub fn clock(&self) -> Clock {
                self.scheduler().clock.clone()
            }

            /// Whether a cancelled task leaves the queue at once.
            pub fn removes_on_cancel(&self) -> bool {
                self.scheduler().options().remove_on_cancel
            }

            /// Whether one-off tasks that are not yet due at a shutdown still run.
            pub fn runs_delayed_after_shutdown(&self) -> bool {
                self.scheduler().options().delayed_after_shutdown
            }

            /// Whether periodic tasks go on after a shutdown.
            pub fn runs_periodic_after_shutdown(&self) -> bool {
                self.scheduler().options().periodic_after_shutdown
            }
        }

        executor_core::describe_service!($type);
    };
}

scheduler_methods!(ScheduledThreadPoolExecutor, |this| &this.handle);
scheduler_methods!(SchedulerHandle, |this| this);
