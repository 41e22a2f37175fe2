//! The setting that turns self-sizing on.

use std::ops::RangeInclusive;

/// Whether the monitor chooses a pool's number of threads, and between which bounds.
///
/// While tasks are waiting, it tries more threads and fewer, and keeps a size for what it does to
/// the throughput. While none are, it gives threads up.
///
/// ```
/// use executor_monitor::{Monitor, SelfSizing, Settings};
/// use executor_pool::ThreadPoolExecutor;
///
/// let (monitor, pool) = (Monitor::start()?, ThreadPoolExecutor::builder().threads(1).build()?);
/// let change = Settings::new().self_sizing(SelfSizing::between(2, 64));
/// monitor.register("io", &pool)?.tune(change)?;
/// assert_eq!(pool.max_threads(), 2);
/// # Ok::<(), executor_monitor::ConfigError>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct SelfSizing(Option<(usize, usize)>);

impl SelfSizing {
    /// The pool has fixed sizes: those that the same change gives, or else those that it had before
    /// self-sizing was turned on.
    pub const OFF: Self = Self(None);

    /// From `min_threads`, which is at least 1, to `max_threads`.
    pub const fn between(min_threads: usize, max_threads: usize) -> Self {
        Self(Some((min_threads, max_threads)))
    }

    /// The bounds, unless it is off.
    pub fn bounds(self) -> Option<RangeInclusive<usize>> {
        self.0.map(|(min, max)| min..=max)
    }
}
