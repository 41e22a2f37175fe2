//! The settings that every executor's builder has.

use super::backlog_watch::BacklogWatch;
use super::hooks::Hooks;
use super::threads::{ThreadOptions, WorkerThread};
use crate::propagate::{ContextKind, TaskContext};
use crate::sync::JoinHandle;
use crate::task::{Limits, Shedding};
use crate::time::Clock;
use std::time::Duration;
use std::{fmt, io};
use tracing::Span;

/// The settings that every executor has, for [`Lifecycle::new`](crate::kit::Lifecycle::new).
#[derive(Default)]
#[must_use]
pub struct CommonSettings {
    pub(super) name: Option<String>,
    pub(super) hooks: Vec<Box<dyn Hooks>>,
    pub(super) threads: ThreadOptions,
    pub(super) context_kinds: Vec<ContextKind>,
    pub(super) limits: Limits,
    pub(super) clock: Clock,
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
        self.context_kinds
            .retain(|kind| *kind != ContextKind::of::<Span>());
        if propagate {
            self.propagate::<Span>()
        } else {
            self
        }
    }

    /// Carries a [`TaskContext`] from each submitter to its task. Several are entered in the order
    /// in which they were named.
    pub fn propagate<C: TaskContext>(self) -> Self {
        self.propagate_kind(ContextKind::of::<C>())
    }

    #[doc(hidden)]
    pub fn propagate_kind(mut self, kind: ContextKind) -> Self {
        self.context_kinds.push(kind);
        self
    }

    /// A task that has waited this long in the queue [expires](crate::TaskError::Expired). The
    /// default is `Duration::MAX`, which is never.
    pub fn queue_timeout(mut self, timeout: Duration) -> Self {
        self.limits.queue_timeout = timeout;
        self
    }

    /// Sheds stale tasks under overload. It is off by default.
    pub fn shedding(mut self, shedding: Shedding) -> Self {
        self.limits.shedding = Some(shedding);
        self
    }

    /// The clock on which deadlines and waits in the queue are read.
    pub fn clock(mut self, clock: impl Into<Clock>) -> Self {
        self.clock = clock.into();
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
            .field("propagate", &self.context_kinds)
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}

/// Writes the methods of [`CommonSettings`] for a builder, which passes them on to its `$field`.
#[macro_export]
#[doc(hidden)]
macro_rules! common_settings {
    ($field:ident) => {
        /// Carries a [`TaskContext`](crate::TaskContext) from each submitter to its task. Several
        /// are entered in the order in which they were named.
        pub fn propagate<C: $crate::TaskContext>(mut self) -> Self {
            self.$field = self.$field.propagate::<C>();
            self
        }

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

            /// A task that has waited this long in the queue [expires](crate::TaskError::Expired).
            /// The default is `Duration::MAX`, which is never.
            queue_timeout(timeout: ::std::time::Duration);

            /// [Sheds](crate::Shedding) stale tasks under overload. It is off by default.
            shedding(shedding: $crate::Shedding);

            /// For the factories. Not a stable interface.
            #[doc(hidden)]
            propagate_kind(kind: $crate::runtime::ContextKind);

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
