//! The settings that decide how many workers there are.

use executor_core::ConfigError;
use executor_core::runtime::{Control, Moment};
use executor_core::sync::AtomicU64;
use executor_core::sync::Ordering::SeqCst;
use std::time::Duration;

/// Whether a pool that has its core workers prefers to queue or to grow.
///
/// ```
/// use executor_pool::{Growth, ThreadPoolExecutor};
///
/// // For tasks that block: up to 200 threads before anything waits in the queue.
/// let builder = ThreadPoolExecutor::builder().core_threads(10).max_threads(200);
/// let pool = builder.growth(Growth::ThreadsFirst).build()?;
/// # Ok::<(), executor_pool::ConfigError>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Growth {
    /// Grows only when the queue is full. This is the JDK's order.
    #[default]
    QueueFirst,
    /// Grows whenever no worker is idle, and queues only at the maximum. This is Tomcat's order.
    ThreadsFirst,
}

/// All that a pool's setters change, except the queue's capacity.
#[derive(Debug, Clone)]
#[allow(unreachable_pub, reason = "`PoolInternals` lends it to closures")]
pub struct Settings<Policy> {
    pub core: usize,
    pub max: usize,
    pub keep_alive: Duration,
    pub core_timeout: bool,
    pub policy: Policy,
    /// When a change last let more workers expire. Idle time before it does not count.
    pub(crate) expirable_since: Moment,
}

impl<Policy> Settings<Policy> {
    pub(crate) fn validate(&self) -> Result<(), ConfigError> {
        let Self { core, max, .. } = *self;
        let most = Control::MAX_WORKERS;
        Err(ConfigError::new(if max == 0 {
            format!("max_threads is 0 (core_threads is {core}); a pool needs at least 1 thread")
        } else if core > max {
            format!(
                "core_threads ({core}) is above max_threads ({max}); lower one or raise the other"
            )
        } else if core > most {
            format!("core_threads ({core}) is above the limit of {most}")
        } else if self.core_timeout && self.keep_alive.is_zero() {
            "keep_alive is 0 and core threads may time out, so every task would need a new \
             thread; give keep_alive a length"
                .to_owned()
        } else {
            return Ok(());
        }))
    }
}

/// The settings that are read for every task.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) core: usize,
    pub(super) max: usize,
    pub(super) core_timeout: bool,
}

impl Limits {
    /// Whether a worker expires when it is idle, if there are this many.
    pub(super) fn lets_expire(self, workers: usize) -> bool {
        self.core_timeout || workers > self.core
    }
}

/// [`Limits`] in one word, so that nobody sees half of a change.
pub(super) struct SharedLimits(AtomicU64);

impl SharedLimits {
    pub(super) fn new<Policy>(settings: &Settings<Policy>) -> Self {
        Self(AtomicU64::new(Self::pack(settings)))
    }

    pub(super) fn store<Policy>(&self, settings: &Settings<Policy>) {
        self.0.store(Self::pack(settings), SeqCst);
    }

    fn pack<Policy>(settings: &Settings<Policy>) -> u64 {
        let max = settings.max.min(Control::MAX_WORKERS);
        (settings.core as u64) << 32 | (max as u64) << 1 | u64::from(settings.core_timeout)
    }

    #[inline]
    pub(super) fn load(&self) -> Limits {
        let word = self.0.load(SeqCst);
        Limits {
            core: (word >> 32) as usize,
            max: (word as u32 >> 1) as usize,
            core_timeout: word & 1 == 1,
        }
    }
}
