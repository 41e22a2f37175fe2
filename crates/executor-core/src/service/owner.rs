//! Closing an executor when its owner is dropped.

use super::executor::ExecutorService;
use super::lifecycle::Lifecycle;
use crate::sync;

impl Lifecycle {
    /// The destructor of the value that owns `executor`: it [closes](ExecutorService::close) it.
    ///
    /// During a panic it does not wait, because the tasks may be waiting for something that the
    /// panicking code was going to do. It cancels the queued ones and interrupts the rest.
    pub fn close_on_drop(&self, executor: &dyn ExecutorService) {
        if sync::panicking() {
            self.context().enter(|| drop(executor.shutdown_now()));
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
        }
    };
}
