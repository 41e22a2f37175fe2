//! Loom models of the scheduler, on its real pool. Run them with `cargo xtask loom`.
//!
//! Each model's comment names a fault that was seeded in the source, and that the model caught.
#![cfg(executor_loom)]

mod leader;
mod races;
mod series;

use executor_scheduled::{Builder, ManualClock, ScheduledThreadPoolExecutor};
use std::time::Duration;

const TICK: Duration = Duration::from_secs(1);
const HOUR: Duration = Duration::from_secs(3600);

/// A scheduler whose time moves only when the model says so. A lost wake-up is then a deadlock.
fn on_clock(clock: &ManualClock, threads: usize) -> Builder {
    (ScheduledThreadPoolExecutor::builder().threads(threads)).clock(clock.clone())
}
