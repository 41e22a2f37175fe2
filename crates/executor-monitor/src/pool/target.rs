//! The kinds of pool, and reading each of them.

use crate::{SelfSizing, Settings};
use executor_core::ExecutorService;
use executor_core::runtime::ExecutorContext;
use executor_forkjoin::{ForkJoinHandle, ForkJoinPool};
use executor_pool::{
    Foundation, PoolHandle, ThreadPerTaskExecutor, ThreadPerTaskHandle, ThreadPoolExecutor,
};
use executor_scheduled::{ScheduledThreadPoolExecutor, SchedulerHandle};
use std::fmt;
use std::sync::Arc;

/// What a registered pool is. It displays as the file spells it.
///
/// ```
/// assert_eq!(executor_monitor::PoolKind::ForkJoin.to_string(), "fork_join");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PoolKind {
    /// A [`ThreadPoolExecutor`].
    ThreadPool,
    /// A [`ScheduledThreadPoolExecutor`].
    Scheduler,
    /// A [`ForkJoinPool`].
    ForkJoin,
    /// A [`ThreadPerTaskExecutor`].
    ThreadPerTask,
    /// Any other [`ExecutorService`].
    Service,
}

impl fmt::Display for PoolKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ThreadPool => "thread_pool",
            Self::Scheduler => "scheduler",
            Self::ForkJoin => "fork_join",
            Self::ThreadPerTask => "thread_per_task",
            Self::Service => "service",
        })
    }
}

/// The pools that [`Monitor::register`](crate::Monitor::register) takes: owners and handles alike.
///
/// Nothing else can implement it. Other executors go through
/// [`register_service`](crate::Monitor::register_service).
///
/// ```
/// let monitor = executor_monitor::Monitor::start()?;
/// monitor.register("common", executor_forkjoin::common_pool())?;
/// # Ok::<(), executor_monitor::ConfigError>(())
/// ```
pub trait Registrable {
    #[doc(hidden)]
    fn target(&self) -> Target;
}

macro_rules! registrable {
    ($($type:ty, $handle:ty => $make:expr;)*) => {$(
        registrable!(@one $type, $make);
        registrable!(@one $handle, $make);
    )*};
    (@one $type:ty, $make:expr) => {
        impl Registrable for $type {
            fn target(&self) -> Target {
                $make(self.handle())
            }
        }
    };
}

registrable! {
    ThreadPoolExecutor, PoolHandle => |pool| Target::ThreadPool(Foundation(pool));
    ScheduledThreadPoolExecutor, SchedulerHandle => Target::Scheduler;
    ForkJoinPool, ForkJoinHandle => Target::ForkJoin;
    ThreadPerTaskExecutor, ThreadPerTaskHandle => Target::ThreadPerTask;
}

impl<P: Registrable + ?Sized> Registrable for Arc<P> {
    fn target(&self) -> Target {
        P::target(self)
    }
}

#[allow(unreachable_pub, reason = "it seals `Registrable`")]
pub enum Target {
    ThreadPool(Foundation),
    Scheduler(SchedulerHandle),
    ForkJoin(ForkJoinHandle),
    ThreadPerTask(ThreadPerTaskHandle),
    Service(Box<dyn ExecutorService>),
}

impl Target {
    pub(crate) fn kind(&self) -> PoolKind {
        match self {
            Self::ThreadPool(_) => PoolKind::ThreadPool,
            Self::Scheduler(_) => PoolKind::Scheduler,
            Self::ForkJoin(_) => PoolKind::ForkJoin,
            Self::ThreadPerTask(_) => PoolKind::ThreadPerTask,
            Self::Service(_) => PoolKind::Service,
        }
    }

    #[inline]
    pub(crate) fn service(&self) -> &dyn ExecutorService {
        match self {
            Self::ThreadPool(pool) => &pool.0,
            Self::Scheduler(pool) => pool,
            Self::ForkJoin(pool) => pool,
            Self::ThreadPerTask(pool) => pool,
            Self::Service(pool) => pool,
        }
    }

    pub(super) fn context(&self) -> Option<&ExecutorContext> {
        Some(match self {
            Self::ThreadPool(pool) => pool.context(),
            Self::Scheduler(pool) => pool.foundation().context(),
            Self::ForkJoin(pool) => pool.context(),
            Self::ThreadPerTask(pool) => pool.context(),
            Self::Service(_) => return None,
        })
    }

    /// The thread pool that it is, or is built on.
    pub(super) fn foundation(&self) -> Option<&Foundation> {
        match self {
            Self::ThreadPool(pool) => Some(pool),
            Self::Scheduler(pool) => Some(pool.foundation()),
            _ => None,
        }
    }

    /// The settings that the pool itself knows.
    pub(crate) fn settings(&self) -> Settings {
        let sized = |core, max, capacity| {
            let settings = Settings::new().core_threads(core).max_threads(max);
            settings
                .queue_capacity(capacity)
                .self_sizing(SelfSizing::OFF)
        };
        match self {
            Self::ThreadPool(pool) => {
                let now = pool.settings();
                sized(now.core, now.max, pool.0.queue_capacity())
                    .keep_alive(now.keep_alive)
                    .allow_core_timeout(now.core_timeout)
                    .rejection_policy(now.policy)
                    .growth(pool.0.growth())
            }
            Self::Scheduler(pool) => {
                let size = pool.threads();
                sized(size, size, pool.queue_capacity())
            }
            Self::ForkJoin(pool) => {
                let size = pool.parallelism();
                sized(size, size, pool.queue_capacity())
            }
            Self::ThreadPerTask(pool) => Settings::new().max_threads(pool.max_threads()),
            Self::Service(_) => Settings::new(),
        }
    }

    /// The keys of [`Self::settings`] that cannot change.
    pub(crate) fn fixed_keys(&self) -> &'static [&'static str] {
        match self {
            Self::ThreadPool(_) => &["growth"],
            Self::ForkJoin(_) => &["queue_capacity"],
            Self::ThreadPerTask(_) => &["max_threads"],
            Self::Scheduler(_) | Self::Service(_) => &[],
        }
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}
