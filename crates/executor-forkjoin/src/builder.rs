//! Configuring a pool.

use crate::executor::{ForkJoinHandle, ForkJoinPool};
use crate::fixed::{Options, start_threads};
use crate::permits::{MAX_THREADS, check_parallelism};
use crate::pool::{Config, Pool};
use crate::queue::check_capacity;
use crate::slots::Slots;
use crate::worker::{run_stranded, run_worker};
use executor_core::kit::{CommonSettings, Lifecycle};
use executor_core::runtime::available_cpus;
use executor_core::sync::Arc;
use executor_core::{Clock, ConfigError, WhenFull};
use std::fmt;
use std::time::Duration;

const DEFAULT_CAPACITY: usize = 1024;
const DEFAULT_SPARE_THREADS: usize = 256;
const DEFAULT_KEEP_ALIVE: Duration = Duration::from_secs(1);

/// Configures a [`ForkJoinPool`].
///
/// Task [hooks](Self::hooks) surround each submission, fork and `invoke`, and each poll of a virtual
/// thread, but not the closures of a `join`. Thread hooks are not called for a caller of `invoke`.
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
    common: CommonSettings,
    parallelism: Option<usize>,
    async_mode: bool,
    fixed: Option<Options>,
    capacity: Option<usize>,
    when_full: WhenFull,
    max_spare_threads: Option<usize>,
    keep_alive: Option<Duration>,
    clock: Clock,
}

impl ForkJoinPool {
    /// Starts from the defaults.
    pub fn builder() -> Builder {
        Builder::default()
    }
}

impl Builder {
    executor_core::common_settings!(common);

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

    /// Starts `parallelism` threads at once, and has only those compute: no spare, and no caller of
    /// `invoke`. Each keeps its [index](crate::worker_index), and can be reached by a
    /// [`broadcast`](ForkJoinPool::broadcast). Nobody covers for one that blocks, and the
    /// parallelism cannot be changed.
    ///
    /// ```
    /// use executor_forkjoin::{ForkJoinPool, worker_index};
    ///
    /// let pool = ForkJoinPool::builder().parallelism(2).fixed_threads(true).build()?;
    /// assert_eq!(pool.broadcast(|_| worker_index())?, [Some(0), Some(1)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn fixed_threads(mut self, fixed: bool) -> Self {
        self.fixed = fixed.then(Options::default);
        self
    }

    /// How many submissions from outside the pool may wait for a busy worker. The default is 1,024, and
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
    /// [`managed_block`](crate::managed_block) or in a join: at most 32,767. The default is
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

    /// The clock that times the keep-alive. Tests give a [`ManualClock`](crate::ManualClock).
    pub fn clock(mut self, clock: impl Into<Clock>) -> Self {
        self.clock = clock.into();
        self
    }

    /// Makes the pool, or says which value cannot work. No thread starts until it is needed, unless
    /// the threads are [fixed](Self::fixed_threads).
    pub fn build(self) -> Result<ForkJoinPool, ConfigError> {
        let pool = self.into_pool(false).map(ForkJoinPool::new)?;
        if pool.pool().slots.is_some() {
            start_threads(pool.pool()).map_err(|cause| {
                ConfigError::new(format!("could not start the fixed threads: {cause}"))
            })?;
        }
        Ok(pool)
    }

    /// Makes a pool whose fixed threads the caller must start. Not a stable interface.
    #[doc(hidden)]
    pub fn build_unstarted(mut self, options: Options) -> Result<ForkJoinHandle, ConfigError> {
        let is_global = options.is_global;
        self.fixed = Some(options);
        self.into_pool(is_global).map(ForkJoinHandle::new)
    }

    pub(crate) fn build_common(self) -> ForkJoinHandle {
        ForkJoinHandle::new(self.into_pool(true).expect("its settings are valid"))
    }

    fn into_pool(self, is_common: bool) -> Result<Arc<Pool>, ConfigError> {
        let parallelism = (self.parallelism).unwrap_or_else(|| available_cpus().min(MAX_THREADS));
        check_parallelism(parallelism)?;
        let capacity = self.capacity.unwrap_or(DEFAULT_CAPACITY);
        check_capacity(capacity)?;
        let max_spare_threads = self.max_spare_threads.unwrap_or(DEFAULT_SPARE_THREADS);
        if max_spare_threads > MAX_THREADS {
            return Err(ConfigError::new(format!(
                "max_spare_threads is {max_spare_threads}; it must be at most {MAX_THREADS}"
            )));
        }
        let lifecycle = Lifecycle::new("forkjoin", self.common.clock(self.clock.clone()))?;
        let config = Config {
            async_mode: self.async_mode,
            when_full: self.when_full,
            max_spare_threads: self.fixed.as_ref().map_or(max_spare_threads, |_| 0),
            keep_alive: self.keep_alive.unwrap_or(DEFAULT_KEEP_ALIVE),
            is_common,
            clock: self.clock,
            run_worker,
            run_stranded,
        };
        let slots =
            (self.fixed).map(|it| Slots::new(parallelism, it.lends_slots, it.panic_handler));
        let pool = Pool::new(config, lifecycle, parallelism, capacity, slots);
        pool.remove_late_tasks();
        Ok(pool)
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("common", &self.common)
            .field("parallelism", &self.parallelism)
            .field("async_mode", &self.async_mode)
            .field("when_full", &self.when_full)
            .finish_non_exhaustive()
    }
}
