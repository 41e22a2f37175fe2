//! The settings that every executor's builder has.

use super::backlog_watch::BacklogWatch;
use super::hooks::Hooks;
use super::threads::{ThreadOptions, WorkerThread};
use crate::sync::JoinHandle;
use std::{fmt, io};

/// The settings that every executor has, for [`Lifecycle::new`](crate::kit::Lifecycle::new).
#[derive(Default)]
#[must_use]
pub struct CommonSettings {
    pub(super) name: Option<String>,
    pub(super) hooks: Vec<Box<dyn Hooks>>,
    pub(super) threads: ThreadOptions,
    pub(super) propagate_span: bool,
    pub(super) backlog_watch: Option<BacklogWatch>,
}

impl CommonSettings {
    /// Names the executor in errors and events, and its threads: see [`WorkerThread::name`].
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Adds hooks. Several sets are called in the order in which they were added.
    pub fn hooks(mut self, hooks: impl Hooks) -> Self {
        self.hooks.push(Box::new(hooks));
        self
    }

    /// The size of each thread's stack, in bytes. The default is the standard library's.
    pub fn stack_size(mut self, bytes: usize) -> Self {
        self.threads.stack_size = Some(bytes);
        self
    }

    /// Starts the threads with `spawn`: see [`WorkerThread`].
    pub fn thread_factory(
        mut self,
        spawn: impl Fn(WorkerThread) -> io::Result<JoinHandle<()>> + Send + Sync + 'static,
    ) -> Self {
        self.threads.factory = Some(Box::new(spawn));
        self
    }

    /// Runs each task inside the `tracing` span in which it was submitted. It is off by default.
    pub fn propagate_span(mut self, propagate: bool) -> Self {
        self.propagate_span = propagate;
        self
    }

    #[doc(hidden)]
    pub fn watch_backlog(mut self, watch: BacklogWatch) -> Self {
        self.backlog_watch = Some(watch);
        self
    }
}

impl fmt::Debug for CommonSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CommonSettings")
            .field("name", &self.name)
            .field("threads", &self.threads)
            .field("propagate_span", &self.propagate_span)
            .finish_non_exhaustive()
    }
}

/// Writes the methods of [`CommonSettings`] for a builder, which passes them on to its `$field`.
#[macro_export]
#[doc(hidden)]
macro_rules! common_settings {
    ($field:ident) => {
        $crate::common_settings! { $field:
            /// Names the executor in errors and events, and its threads: see
            /// [`WorkerThread::name`](crate::WorkerThread::name).
            name(name: impl Into<String>);

            /// Adds hooks. Several sets are called in the order in which they were added.
            hooks(hooks: impl $crate::Hooks);

            /// The size of each thread's stack, in bytes. The default is the standard library's.
            stack_size(bytes: usize);

            /// Starts the threads with `spawn`: see [`WorkerThread`](crate::WorkerThread).
            #[doc(alias("ThreadFactory", "ForkJoinWorkerThreadFactory"))]
            thread_factory(spawn: impl Fn($crate::WorkerThread)
                -> ::std::io::Result<$crate::sync::JoinHandle<()>> + Send + Sync + 'static);

            /// Runs each task inside the `tracing` span in which it was submitted. It is off by
            /// default, and then costs nothing.
            propagate_span(propagate: bool);

            /// For the unbounded factories. Not a stable interface.
            #[doc(hidden)]
            watch_backlog(watch: $crate::runtime::BacklogWatch);
        }
    };
    ($field:ident: $($(#[$doc:meta])* $method:ident($value:ident: $type:ty);)*) => {$(
        $(#[$doc])*
        pub fn $method(mut self, $value: $type) -> Self {
            self.$field = self.$field.$method($value);
            self
        }
    )*};
}
