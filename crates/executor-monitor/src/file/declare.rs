//! Building the pool that a table describes.

use crate::pool::Target;
use crate::pool::tuning::normalize_sizes;
use crate::{PoolKind, Registrable, Settings};
use executor_core::{Clock, ConfigError, ExecutorService};
use executor_forkjoin::ForkJoinPool;
use executor_pool::{ThreadPerTaskExecutor, ThreadPoolExecutor};
use executor_scheduled::ScheduledThreadPoolExecutor;

/// Dropping it closes the pool.
pub(super) type Owner = Box<dyn ExecutorService>;

/// Builds with each setting that is given, and with the builder's default for each that is not.
macro_rules! build {
    ($builder:expr, $($method:ident($value:expr)),*) => {{
        let mut builder = $builder;
        $(if let Some(value) = $value {
            builder = builder.$method(value);
        })*
        let pool = builder.build()?;
        (pool.target(), Box::new(pool))
    }};
}

/// No thread starts before the first task, so a pool that is not needed after all costs nothing.
pub(super) fn build(
    name: &str,
    kind: PoolKind,
    section: &Settings,
    clock: &Clock,
) -> Result<(Target, Owner), ConfigError> {
    let given = normalize_sizes(kind, section.clone())?;
    Ok(match kind {
        PoolKind::Scheduler => build!(
            ScheduledThreadPoolExecutor::builder()
                .name(name)
                .clock(clock.clone()),
            threads(given.max_threads),
            queue_capacity(given.queue_capacity)
        ),
        PoolKind::ForkJoin => build!(
            ForkJoinPool::builder().name(name).clock(clock.clone()),
            parallelism(given.max_threads),
            queue_capacity(given.queue_capacity)
        ),
        PoolKind::ThreadPerTask => build!(
            ThreadPerTaskExecutor::builder().name(name),
            max_threads(given.max_threads)
        ),
        PoolKind::ThreadPool | PoolKind::Service | PoolKind::Share => build!(
            ThreadPoolExecutor::builder()
                .name(name)
                .clock(clock.clone()),
            core_threads(given.core_threads),
            max_threads(given.max_threads),
            keep_alive(given.keep_alive),
            allow_core_timeout(given.allow_core_timeout),
            queue_capacity(given.queue_capacity),
            rejection_policy(given.rejection_policy),
            growth(given.growth)
        ),
    })
}
