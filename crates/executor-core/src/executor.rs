//! The traits that executors implement.

use crate::sync::Arc;
use crate::task::frame;
use crate::{Rejected, RunState, Stats, Task, Terminated, WaitError};
use std::time::Duration;

/// Something that runs tasks. [`ExecutorExt`](crate::ExecutorExt) has the calls that take closures.
///
/// ```
/// use executor_core::prelude::*;
/// use executor_core::{Rejected, Task};
///
/// struct OnTheSpot;
///
/// impl Executor for OnTheSpot {
///     fn execute_task(&self, task: Task) -> Result<(), Rejected> {
///         task.run();
///         Ok(())
///     }
///
///     fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
///         self.execute_task(task)
///     }
/// }
///
/// assert_eq!(OnTheSpot.submit(|| 6 * 7)?.join()?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Executor: Send + Sync {
    /// Accepts `task`, or hands it back. When the executor is full, its policy decides.
    fn execute_task(&self, task: Task) -> Result<(), Rejected>;

    /// The same, but never waits for room and never applies the policy.
    fn try_execute_task(&self, task: Task) -> Result<(), Rejected>;
}

/// An executor that can be shut down.
///
/// ```
/// use executor_core::ExecutorService;
/// use std::time::Duration;
///
/// /// Gives the accepted tasks ten seconds, then interrupts them.
/// fn stop(executor: &dyn ExecutorService) {
///     executor.shutdown();
///     if executor.await_termination(Duration::from_secs(10)).is_err() {
///         let unstarted = executor.shutdown_now();
///         eprintln!("{} tasks never started", unstarted.len());
///     }
/// }
/// ```
pub trait ExecutorService: Executor {
    /// Refuses new tasks from now on. The accepted ones still run; this does not wait for them.
    fn shutdown(&self);

    /// Also [interrupts](crate::interrupt) the running tasks, and returns the queued ones.
    /// Dropping those cancels their handles. A scope's tasks come back
    /// [cancelled already](Task::cancel_if_scoped).
    #[doc(alias = "shutdownNow")]
    fn shutdown_now(&self) -> Vec<Task>;

    /// Where the executor is in its life.
    fn run_state(&self) -> RunState;

    /// Waits until the executor has terminated, then joins its threads.
    ///
    /// The timeout does not cover the threads' last step, their thread-local destructors. On one
    /// of the executor's own threads the wait could never succeed, so it times out at once.
    #[doc(alias = "awaitTermination")]
    fn await_termination(&self, timeout: Duration) -> Result<(), WaitError>;

    /// A future that is ready once the executor has terminated.
    fn terminated(&self) -> Terminated;

    /// The executor's counts.
    fn stats(&self) -> Stats {
        Stats::default()
    }

    /// Whether it refuses new tasks.
    #[doc(alias = "isShutdown")]
    fn is_shutdown(&self) -> bool {
        self.run_state() >= RunState::Shutdown
    }

    /// Whether it is shut down, and no task or hook remains.
    #[doc(alias = "isTerminated")]
    fn is_terminated(&self) -> bool {
        self.run_state() == RunState::Terminated
    }

    /// Shuts down and waits for termination. An interrupt does not end the wait. On one of the
    /// executor's own threads it only shuts down.
    fn close(&self) {
        self.shutdown();
        _ = frame::outside(|| self.await_termination(Duration::MAX));
    }
}

/// Implements [`Executor`] and [`ExecutorService`] by passing every call to another executor.
#[macro_export]
#[doc(hidden)]
macro_rules! forward_service {
    (impl[$($generics:tt)*] for $type:ty, |$this:ident| $target:expr) => {
        $crate::forward_service!(@executor [$($generics)*] $type, |$this| $target);
        $crate::forward_service!(@service [$($generics)*] $type, |$this| $target);
    };
    (@executor [$($generics:tt)*] $type:ty, |$this:ident| $target:expr) => {
        impl<$($generics)*> $crate::Executor for $type {
            $crate::forward_service! { @methods |$this| $target;
                execute_task(task: $crate::Task) -> Result<(), $crate::Rejected>;
                try_execute_task(task: $crate::Task) -> Result<(), $crate::Rejected>;
            }
        }
    };
    (@service [$($generics:tt)*] $type:ty, |$this:ident| $target:expr) => {
        impl<$($generics)*> $crate::ExecutorService for $type {
            $crate::forward_service! { @methods |$this| $target;
                shutdown() -> ();
                shutdown_now() -> Vec<$crate::Task>;
                run_state() -> $crate::RunState;
                await_termination(timeout: ::std::time::Duration) -> Result<(), $crate::WaitError>;
                terminated() -> $crate::Terminated;
                stats() -> $crate::Stats;
                is_shutdown() -> bool;
                is_terminated() -> bool;
                close() -> ();
            }
        }
    };
    (@methods |$this:ident| $target:expr; $($name:ident($($arg:ident: $of:ty)?) -> $out:ty;)*) => {$(
        #[inline]
        fn $name(&self $(, $arg: $of)?) -> $out {
            let $this = self;
            $target.$name($($arg)?)
        }
    )*};
}

/// Implements `Display` and `Debug` for an [`ExecutorService`] that has a `name` method.
#[macro_export]
#[doc(hidden)]
macro_rules! describe_service {
    ($type:ident) => {
        /// The name, the state and the counts, on one line.
        impl ::std::fmt::Display for $type {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                use $crate::ExecutorService;
                write!(
                    f,
                    "{} [{}, {}]",
                    self.name(),
                    self.run_state(),
                    self.stats()
                )
            }
        }

        impl ::std::fmt::Debug for $type {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                use $crate::ExecutorService;
                f.debug_struct(stringify!($type))
                    .field("name", &self.name())
                    .field("state", &self.run_state())
                    .field("stats", &self.stats())
                    .finish_non_exhaustive()
            }
        }
    };
}

macro_rules! forward_through {
    ($($pointer:ty),*) => {$(
        forward_service!(@executor [E: Executor + ?Sized] $pointer, |this| **this);
        forward_service!(@service [E: ExecutorService + ?Sized] $pointer, |this| **this);
    )*};
}

forward_through!(&E, Box<E>, Arc<E>);
