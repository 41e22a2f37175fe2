//! The methods that the owner and its handles both have.

use crate::builder::{check_capacity, check_threads};
use crate::{ScheduledThreadPoolExecutor, SchedulerHandle};
use executor_core::{Clock, ConfigError, WaitError};
use std::time::Duration;

macro_rules! scheduler_methods {
    ($type:ident) => {
        impl $type {
            /// A handle to this scheduler.
            pub fn handle(&self) -> SchedulerHandle {
                self.as_handle().clone()
            }

            /// Waits until nothing is due or running. Timers that lie in the future stay as they are.
            ///
            /// Call it after moving a [`ManualClock`](crate::ManualClock): the [crate's front page](crate)
            /// shows how. On one of the scheduler's own workers it times out at once.
            pub fn await_quiescence(&self, timeout: Duration) -> Result<(), WaitError> {
                self.scheduler().pool().await_quiescence(timeout)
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

            /// The bound on pending tasks; `usize::MAX` if there is none.
            pub fn queue_capacity(&self) -> usize {
                self.scheduler().pool().queue_capacity()
            }

            /// The clock that says what is due, for `schedule_at`.
            pub fn clock(&self) -> Clock {
                self.scheduler().clock.clone()
            }

            /// Whether a cancelled timer leaves the queue at once.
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

scheduler_methods!(ScheduledThreadPoolExecutor);
scheduler_methods!(SchedulerHandle);
