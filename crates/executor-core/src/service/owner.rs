//! Closing an executor when its owner is dropped.

use super::executor::ExecutorService;
use super::lifecycle::Lifecycle;
use super::run_state::{RunState, Terminated};
use super::stats::Stats;
use crate::error::WaitError;
use crate::sync;
use crate::task::Task;
use std::time::Duration;

/// Owns an executor: dropping this [closes](ExecutorService::close) it. It has the same traits.
///
/// During a panic the drop does not wait, because the tasks may be waiting for something that the
/// panicking code was going to do. It cancels the queued ones and interrupts the rest.
#[derive(Debug)]
pub struct Owner<E: ExecutorService> {
    handle: E,
    lifecycle: fn(&E) -> &Lifecycle,
}

impl<E: ExecutorService> Owner<E> {
    /// Takes a handle to the executor, and the way from that to its lifecycle.
    pub fn new(handle: E, lifecycle: fn(&E) -> &Lifecycle) -> Self {
        Self { handle, lifecycle }
    }

    /// The handle. A clone of it does not keep the executor open.
    pub fn handle(&self) -> &E {
        &self.handle
    }
}

impl<E: ExecutorService> Drop for Owner<E> {
    fn drop(&mut self) {
        (self.lifecycle)(&self.handle).close_on_drop(&self.handle);
    }
}

crate::forward_service!(@executor [E: ExecutorService] Owner<E>, |this| this.handle);

impl<E: ExecutorService> ExecutorService for Owner<E> {
    crate::forward_service! { @methods |this| this.handle;
        shutdown() -> ();
        shutdown_now() -> Vec<Task>;
        run_state() -> RunState;
        await_termination(timeout: Duration) -> Result<(), WaitError>;
        terminated() -> Terminated;
        stats() -> Stats;
        is_shutdown() -> bool;
        is_terminated() -> bool;
        close() -> ();
    }

    /// It works even if the handle has kept the trait's default.
    fn leave_on_drop(&self) {
        (self.lifecycle)(&self.handle).leave_on_drop();
        self.handle.leave_on_drop();
    }
}

impl Lifecycle {
    /// The destructor of an [`Owner`], for owners that are types of their own.
    #[doc(hidden)]
    pub fn close_on_drop(&self, executor: &dyn ExecutorService) {
        let is_busy = || !executor.is_terminated() || self.watch.delayed_end().is_some();
        if sync::panicking() {
            self.context().enter(|| drop(executor.shutdown_now()));
        } else if self.leaves_on_drop() && is_busy() {
            executor.shutdown();
        } else {
            executor.close();
        }
    }
}

/// Makes `$owner { handle: $handle, closes_on_drop: bool }` the owner of an executor: it writes
/// `shutdown_background`, `Drop`, and the traits by way of the handle.
#[macro_export]
#[doc(hidden)]
macro_rules! own_service {
    ($owner:ident, $handle:ident, |$this:ident| $lifecycle:expr) => {
        impl $owner {
            /// Shuts down without waiting. The accepted tasks still run, unless the process ends
            /// first.
            pub fn shutdown_background(mut self) {
                self.closes_on_drop = false;
                $crate::ExecutorService::shutdown(&self);
            }
        }

        $crate::limit_methods!($handle, |$this| $lifecycle);
        $crate::limit_methods!($owner, |this| this.handle);

        impl Drop for $owner {
            fn drop(&mut self) {
                let $this = &self.handle;
                if self.closes_on_drop {
                    $lifecycle.close_on_drop($this);
                }
            }
        }

        $crate::forward_service!(impl[] for $owner, |this| this.handle);

        // No panic leaves an executor half changed.
        impl ::std::panic::UnwindSafe for $handle {}
        impl ::std::panic::RefUnwindSafe for $handle {}
    };
}

/// Writes the methods of [`ExecutorService`] that a [`Lifecycle`] answers alone.
#[macro_export]
#[doc(hidden)]
macro_rules! lifecycle_methods {
    (|$this:ident| $lifecycle:expr) => {
        $crate::forward_service! { @methods |$this| $lifecycle;
            run_state() -> $crate::RunState;
            await_termination(timeout: ::std::time::Duration) -> Result<(), $crate::WaitError>;
            terminated() -> $crate::Terminated;
            leave_on_drop() -> ();
        }
    };
}
