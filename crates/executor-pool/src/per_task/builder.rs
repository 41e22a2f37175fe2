//! Configuring a thread-per-task executor.

use super::executor::ThreadPerTaskExecutor;
use super::spawner::Spawner;
use executor_core::kit::{CommonSettings, Lifecycle};
use executor_core::{Clock, ConfigError, WhenFull};

const DEFAULT_MAX_THREADS: usize = 1024;

/// Configures a [`ThreadPerTaskExecutor`]. The defaults are 1,024 threads and [`WhenFull::Abort`].
///
/// ```
/// use executor_pool::ThreadPerTaskExecutor;
///
/// let executor = ThreadPerTaskExecutor::builder().stack_size(256 * 1024).build()?;
/// assert_eq!(executor.max_threads(), 1024);
/// # Ok::<(), executor_pool::ConfigError>(())
/// ```
#[must_use = "a builder does nothing until `build` is called"]
#[derive(Debug, Default)]
pub struct ThreadPerTaskBuilder {
    common: CommonSettings,
    max_threads: Option<usize>,
    when_full: WhenFull,
}

impl ThreadPerTaskExecutor {
    /// Starts from the defaults.
    pub fn builder() -> ThreadPerTaskBuilder {
        ThreadPerTaskBuilder::default()
    }
}

impl ThreadPerTaskBuilder {
    executor_core::common_settings!(common);

    /// How many threads there may be at once. `usize::MAX` is no bound.
    pub fn max_threads(mut self, threads: usize) -> Self {
        self.max_threads = Some(threads);
        self
    }

    /// Whether a task beyond the bound is refused, or waits for a thread to end. One of the
    /// executor's own threads runs the task instead of waiting, since it might wait for itself.
    /// Once 32 tasks run inside each other, the next is accepted above the bound and waits for a
    /// thread to end. The bound on threads still holds.
    pub fn when_full(mut self, when_full: WhenFull) -> Self {
        self.when_full = when_full;
        self
    }

    /// The clock on which deadlines are read.
    pub fn clock(mut self, clock: impl Into<Clock>) -> Self {
        self.common = self.common.clock(clock);
        self
    }

    /// Makes the executor, or says which values cannot work.
    pub fn build(self) -> Result<ThreadPerTaskExecutor, ConfigError> {
        let max_threads = self.max_threads.unwrap_or(DEFAULT_MAX_THREADS);
        if max_threads == 0 {
            return Err(ConfigError::new("max_threads is 0; it must be at least 1"));
        }
        let lifecycle = Lifecycle::new("per-task", self.common)?;
        let spawner = Spawner::new(lifecycle, max_threads, self.when_full);
        Ok(ThreadPerTaskExecutor::new(spawner))
    }
}
