//! Configuring a thread-per-task executor.

use super::{Spawner, ThreadPerTaskExecutor, ThreadPerTaskHandle};
use executor_core::runtime::{ExecutorContext, ThreadOptions};
use executor_core::sync::JoinHandle;
use executor_core::{ConfigError, Hooks, WhenFull, WorkerThread};
use std::{fmt, io};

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
#[derive(Default)]
pub struct ThreadPerTaskBuilder {
    name: Option<String>,
    max_threads: Option<usize>,
    when_full: WhenFull,
    threads: ThreadOptions,
    hooks: Vec<Box<dyn Hooks>>,
}

impl ThreadPerTaskBuilder {
    /// Names the executor in errors and events, and its threads: see [`WorkerThread::name`].
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// How many threads there may be at once. `usize::MAX` is no bound.
    pub fn max_threads(mut self, threads: usize) -> Self {
        self.max_threads = Some(threads);
        self
    }

    /// Whether a task beyond the bound is refused, or waits for a thread to end. One of the
    /// executor's own threads runs the task instead of waiting, since it might wait for itself.
    pub fn when_full(mut self, when_full: WhenFull) -> Self {
        self.when_full = when_full;
        self
    }

    /// The size of each thread's stack, in bytes. The default is the standard library's.
    pub fn stack_size(mut self, bytes: usize) -> Self {
        self.threads.stack_size = Some(bytes);
        self
    }

    /// Starts the threads with `spawn`: see [`WorkerThread`]. If it fails, the task is refused.
    #[doc(alias = "ThreadFactory")]
    pub fn thread_factory(
        mut self,
        spawn: impl Fn(WorkerThread) -> io::Result<JoinHandle<()>> + Send + Sync + 'static,
    ) -> Self {
        self.threads.factory = Some(Box::new(spawn));
        self
    }

    /// Adds hooks. Several sets are called in the order in which they were added.
    pub fn hooks(mut self, hooks: impl Hooks) -> Self {
        self.hooks.push(Box::new(hooks));
        self
    }

    /// Makes the executor, or says which values cannot work.
    pub fn build(self) -> Result<ThreadPerTaskExecutor, ConfigError> {
        let max_threads = self.max_threads.unwrap_or(DEFAULT_MAX_THREADS);
        if max_threads == 0 {
            return Err(ConfigError::new("max_threads is 0; it must be at least 1"));
        }
        let context = ExecutorContext::new("per-task", self.name, self.hooks);
        self.threads.validate(context.name())?;
        let spawner = Spawner::new(context, self.threads, max_threads, self.when_full);
        Ok(ThreadPerTaskExecutor {
            handle: ThreadPerTaskHandle(spawner),
            closes_on_drop: true,
        })
    }
}

impl fmt::Debug for ThreadPerTaskBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadPerTaskBuilder")
            .field("name", &self.name)
            .field("max_threads", &self.max_threads)
            .field("when_full", &self.when_full)
            .finish_non_exhaustive()
    }
}
