//! The pool behind a registration: reading and writing the settings of each kind.

use super::share::ShareHandle;
use crate::timing::TaskTimer;
use crate::{PoolKind, SelfSizing, Settings};
use executor_core::runtime::{ExecutorContext, Moment};
use executor_core::{ConfigError, ExecutorService, Share, TaskInfo};
use executor_forkjoin::{ForkJoinHandle, ForkJoinPool};
use executor_pool::{
    PoolHandle, PoolInternals, ThreadPerTaskExecutor, ThreadPerTaskHandle, ThreadPoolExecutor,
};
use executor_scheduled::{ScheduledThreadPoolExecutor, SchedulerHandle};
use std::fmt;
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

/// The pools that [`Monitor::register`](crate::Monitor::register) takes: owners, handles and shares.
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
    ThreadPoolExecutor, PoolHandle => |pool| Target::ThreadPool(PoolInternals(pool));
    ScheduledThreadPoolExecutor, SchedulerHandle => Target::Scheduler;
    ForkJoinPool, ForkJoinHandle => Target::ForkJoin;
    ThreadPerTaskExecutor, ThreadPerTaskHandle => Target::ThreadPerTask;
}

impl<K: fmt::Display + Hash + Eq + Send + Sync + 'static> Registrable for Share<K> {
    fn target(&self) -> Target {
        Target::Share(ShareHandle::strong(self.clone()))
    }
}

impl<P: Registrable + ?Sized> Registrable for Arc<P> {
    fn target(&self) -> Target {
        P::target(self)
    }
}

/// Writes a change into a thread pool's settings, whose type has no public name.
macro_rules! writing {
    ($change:expr) => {
        |pool| {
            let change: &Settings = $change;
            pool.core = change.core_threads.unwrap_or(pool.core);
            pool.max = change.max_threads.unwrap_or(pool.max);
            pool.keep_alive = change.keep_alive.unwrap_or(pool.keep_alive);
            pool.core_timeout = change.allow_core_timeout.unwrap_or(pool.core_timeout);
            if let Some(policy) = &change.rejection_policy {
                pool.policy = policy.clone();
            }
        }
    };
}

/// Evaluates `$body` with the handle, for the kinds that have their own queue timeout and shedding.
macro_rules! with_executor {
    ($target:expr, |$pool:ident| $body:expr) => {
        match $target {
            Target::ThreadPool(PoolInternals($pool)) => Some($body),
            Target::Scheduler($pool) => Some($body),
            Target::ForkJoin($pool) => Some($body),
            Target::ThreadPerTask($pool) => Some($body),
            Target::Service(_) | Target::Share(_) => None,
        }
    };
}

/// A handle to a pool of any kind.
#[allow(unreachable_pub, reason = "it seals `Registrable`")]
pub enum Target {
    ThreadPool(PoolInternals),
    Scheduler(SchedulerHandle),
    ForkJoin(ForkJoinHandle),
    ThreadPerTask(ThreadPerTaskHandle),
    Service(Box<dyn ExecutorService>),
    Share(ShareHandle),
}

impl Target {
    pub(crate) fn kind(&self) -> PoolKind {
        match self {
            Self::ThreadPool(_) => PoolKind::ThreadPool,
            Self::Scheduler(_) => PoolKind::Scheduler,
            Self::ForkJoin(_) => PoolKind::ForkJoin,
            Self::ThreadPerTask(_) => PoolKind::ThreadPerTask,
            Self::Service(_) => PoolKind::Service,
            Self::Share(_) => PoolKind::Share,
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
            Self::Share(share) => share,
        }
    }

    fn context(&self) -> Option<&ExecutorContext> {
        Some(match self {
            Self::ThreadPool(pool) => pool.context(),
            Self::Scheduler(pool) => pool.foundation().context(),
            Self::ForkJoin(pool) => pool.context(),
            Self::ThreadPerTask(pool) => pool.context(),
            Self::Service(_) | Self::Share(_) => return None,
        })
    }

    /// Has the pool's tasks timed, unless they are already. An executor keeps its first timer for
    /// good, so the one that is returned may not be `timer`.
    pub(super) fn observe(&self, timer: Arc<TaskTimer>) -> Option<Arc<TaskTimer>> {
        match (self, self.context()) {
            (_, Some(executor)) => executor.observe(timer)?.into_any()?.downcast().ok(),
            (Self::Share(share), _) => {
                let is_free = share.get().is_none_or(|it| it.observe(Some(timer.clone())));
                is_free.then_some(timer)
            }
            _ => Some(timer),
        }
    }

    pub(crate) fn stop_observing(&self) {
        match (self, self.context()) {
            (_, Some(executor)) => executor.stop_observing(),
            (Self::Share(share), _) => _ = share.get().map(|it| it.observe(None)),
            _ => {}
        }
    }

    /// The thread pool that it is, or is built on.
    fn internals(&self) -> Option<&PoolInternals> {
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
        let settings = match self {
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
            Self::Share(share) => share.get().map(|it| it.settings()).unwrap_or_default(),
        };
        match with_executor!(self, |pool| (pool.queue_timeout(), pool.shedding())) {
            Some((timeout, shedding)) => settings.queue_timeout(timeout).shedding(shedding),
            None => settings,
        }
    }

    /// The keys of [`Self::settings`] that cannot change.
    pub(crate) fn fixed_keys(&self) -> &'static [&'static str] {
        match self {
            Self::ThreadPool(_) => &["growth"],
            Self::ThreadPerTask(_) => &["max_threads"],
            _ => &[],
        }
    }

    /// Whether [`Self::apply`] would accept `change`.
    pub(super) fn check(&self, change: &Settings) -> Result<(), ConfigError> {
        match (self, self.internals(), change.max_threads) {
            (_, Some(pool), _) => pool.check(writing!(change)),
            (Self::ForkJoin(_), _, Some(size)) => ForkJoinHandle::check_parallelism(size),
            _ => Ok(()),
        }
    }

    /// Applies a change that has been checked. The queue's capacity has a method of its own.
    pub(super) fn apply(&self, change: &Settings) -> Result<(), ConfigError> {
        match (self, self.internals(), change.max_threads) {
            (_, Some(pool), _) => pool.tune(writing!(change)),
            (Self::ForkJoin(pool), _, Some(size)) => pool.set_parallelism(size),
            (Self::Share(share), ..) => share.get().map_or(Ok(()), |it| it.apply(change)),
            _ => Ok(()),
        }?;
        if let Some(timeout) = change.queue_timeout {
            with_executor!(self, |pool| pool.set_queue_timeout(timeout));
        }
        if let Some(shedding) = change.shedding {
            with_executor!(self, |pool| pool.set_shedding(shedding));
        }
        Ok(())
    }

    pub(super) fn set_queue_capacity(&self, capacity: usize) -> Result<(), ConfigError> {
        match (self, self.internals()) {
            (_, Some(pool)) => pool.0.set_queue_capacity(capacity),
            (Self::ForkJoin(pool), _) => pool.set_queue_capacity(capacity),
            _ => Ok(()),
        }
    }

    /// The task that has waited longest, and for how long if it was stamped.
    pub(super) fn oldest_queued(&self, now: Moment) -> Option<(TaskInfo, Option<Duration>)> {
        match self {
            Self::ThreadPool(pool) => pool.oldest_queued(now),
            Self::Scheduler(pool) => pool.oldest_queued(now),
            Self::ForkJoin(pool) => pool.oldest_queued(now),
            Self::Share(share) => share.get()?.oldest(now),
            Self::ThreadPerTask(_) | Self::Service(_) => None,
        }
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}
