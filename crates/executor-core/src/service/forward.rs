//! Macros that write what every executor, and every wrapper of one, would otherwise repeat.

use super::executor::{Executor, ExecutorService};
use crate::sync::Arc;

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
                watch_room(waker: &::std::task::Waker) -> Option<$crate::kit::RoomWatch>;
                capture_context(task: $crate::Task) -> $crate::Task;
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
                leave_on_drop() -> ();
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
