//! Configuring a pool.

use crate::pool::{MAX_THREADS, Parts, Pool, check_parallelism};
use crate::{ForkJoinHandle, ForkJoinPool};
use executor_core::runtime::{
    BacklogWatch, ExecutorContext, ThreadOptions, Threads, available_cpus,
};
use executor_core::sync::{Arc, JoinHandle};
use executor_core::{Clock, ConfigError, Hooks, WhenFull, WorkerThread};
use std::time::Duration;
use std::{fmt, io};

const DEFAULT_CAPACITY: usize = 1024;
const DEFAULT_SPARE_THREADS: usize = 256;
const DEFAULT_KEEP_ALIVE: Duration = Duration::from_secs(1);

/// Configures a [`ForkJoinPool`].
///
/// ```
/// use executor_forkjoin::{ForkJoinPool, WhenFull};
///
/// let pool = ForkJoinPool::builder()
///     .name("events")
///     .parallelism(4)
///     .async_mode(true)
///     .queue_capacity(10_000)
///     .when_full(WhenFull::Block)
///     .build()?;
/// assert_eq!(pool.parallelism(), 4);
/// # Ok::<(), executor_forkjoin::ConfigError>(())
/// ```
#[must_use = "a builder does nothing until `build` is called"]
#[derive(Default)]
pub struct Builder {
    name: Option<String>,
    parallelism: Option<usize>,
    async_mode: bool,
    capacity: Option<usize>,
    when_full: WhenFull,
    max_spare_threads: Option<usize>,
    keep_alive: Option<Duration>,
    threads: ThreadOptions,
    hooks: Vec<Box<dyn Hooks>>,
    clock: Clock,
    backlog_watch: Option<BacklogWatch>,
}

impl Builder {
    /// Names the pool in errors and events, and its threads: see [`WorkerThread::name`].
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// How many threads compute at once, callers of `invoke` included: from 1 to 32,767. The
    /// default is the number of available CPUs.
    pub fn parallelism(mut self, workers: usize) -> Self {
        self.parallelism = Some(workers);
        self
    }

    /// Has each worker run the tasks that it forked or submitted oldest first, which suits tasks
    /// that are never joined. The default, newest first, suits recursion.
    #[doc(alias = "asyncMode")]
    pub fn async_mode(mut self, fifo: bool) -> Self {
        self.async_mode = fifo;
        self
    }

    /// How many submissions from outside the pool may wait to start. The default is 1,024, and
    /// `usize::MAX` is no bound. What the pool's own tasks fork or submit is not limited.
    pub fn queue_capacity(mut self, capacity: usize) -> Self {
        self.capacity = Some(capacity);
        self
    }

    /// Whether a submission from outside to a full pool is refused as `Saturated`, which is the
    /// default, or waits for room.
    pub fn when_full(mut self, when_full: WhenFull) -> Self {
        self.when_full = when_full;
        self
    }

    /// How many threads beyond the parallelism may cover for workers that are in
    /// [`managed_block`](crate::managed_block) or joining a handle: at most 32,767. The default is
    /// 256.
    #[doc(alias("maximumPoolSize", "maximumSpares"))]
    pub fn max_spare_threads(mut self, threads: usize) -> Self {
        self.max_spare_threads = Some(threads);
        self
    }

    /// How long a thread beyond the parallelism may be idle before it retires. The default is a
    /// second; `Duration::MAX` means never.
    #[doc(alias = "keepAliveTime")]
    pub fn keep_alive(mut self, idle: Duration) -> Self {
        self.keep_alive = Some(idle);
        self
    }

    /// The size of each worker's stack, in bytes. The default is the standard library's.
    pub fn stack_size(mut self, bytes: usize) -> Self {
        self.threads.stack_size = Some(bytes);
        self
    }

    /// Starts the threads with `spawn`: see [`WorkerThread`].
    #[doc(alias = "ForkJoinWorkerThreadFactory")]
    pub fn thread_factory(
        mut self,
        spawn: impl Fn(WorkerThread) -> io::Result<JoinHandle<()>> + Send + Sync + 'static,
    ) -> Self {
        self.threads.factory = Some(Box::new(spawn));
        self
    }

    /// Adds hooks. Several sets are called in the order in which they were added.
    ///
    /// The task hooks surround each submission, fork and `invoke`, and each poll of a virtual
    /// thread, but not the closures of a `join`. The thread hooks are for the pool's own threads,
    /// and not for a caller of `invoke`.
    pub fn hooks(mut self, hooks: impl Hooks) -> Self {
        self.hooks.push(Box::new(hooks));
        self
    }

    /// The clock that times the keep-alive. Tests give a [`ManualClock`](crate::ManualClock).
    pub fn clock(mut self, clock: impl Into<Clock>) -> Self {
        self.clock = clock.into();
        self
    }

    /// For the unbounded factories. Not a stable interface.
    #[doc(hidden)]
    pub fn watch_backlog(mut self, watch: BacklogWatch) -> Self {
        self.backlog_watch = Some(watch);
        self
    }

    /// Makes the pool, or says which value cannot work. No thread starts until it is needed.
    pub fn build(self) -> Result<ForkJoinPool, ConfigError> {
        self.into_pool(false).map(ForkJoinPool::new)
    }

    pub(crate) fn build_common(self) -> ForkJoinHandle {
        ForkJoinHandle::new(self.into_pool(true).expect("its settings are valid"))
    }

    fn into_pool(self, is_common: bool) -> Result<Arc<Pool>, ConfigError> {
        let parallelism = (self.parallelism).unwrap_or_else(|| available_cpus().min(MAX_THREADS));
        check_parallelism(parallelism)?;
        let capacity = self.capacity.unwrap_or(DEFAULT_CAPACITY);
        if capacity == 0 {
            return Err(ConfigError::new(
                "queue_capacity is 0; it must be at least 1",
            ));
        }
        let max_spare_threads = self.max_spare_threads.unwrap_or(DEFAULT_SPARE_THREADS);
        if max_spare_threads > MAX_THREADS {
            return Err(ConfigError::new(format!(
                "max_spare_threads is {max_spare_threads}; it must be at most {MAX_THREADS}"
            )));
        }
        let context = ExecutorContext::new("forkjoin", self.name, self.hooks);
        self.threads.validate(context.name())?;
        let parts = Parts {
            async_mode: self.async_mode,
            when_full: self.when_full,
            max_spare_threads,
            keep_alive: self.keep_alive.unwrap_or(DEFAULT_KEEP_ALIVE),
            is_common,
            clock: self.clock,
            backlog_watch: self.backlog_watch,
            threads: Threads::new(Arc::clone(&context), self.threads),
            context,
        };
        Ok(Pool::new(parts, parallelism, capacity))
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("name", &self.name)
            .field("parallelism", &self.parallelism)
            .field("async_mode", &self.async_mode)
            .field("when_full", &self.when_full)
            .finish_non_exhaustive()
    }
}
