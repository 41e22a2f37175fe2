//! Jobs that run when a [`Trigger`] says so: at a fixed rate, by the calendar, or by your own rule.
//!
//! ```
//! use executor_scheduled::trigger::Series;
//! use executor_scheduled::{Periodic, ScheduledThreadPoolExecutor};
//! use std::time::Duration;
//!
//! let scheduler = ScheduledThreadPoolExecutor::builder().build()?;
//! let hourly = Series::new(Periodic::fixed_rate(Duration::from_secs(3600))).stop_on_error(true);
//! let backup = scheduler.schedule_series(hourly, || Err::<(), _>("the disk is full"))?;
//! backup.run_now();
//! assert_eq!(backup.join()?, Err("the disk is full"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The feature `cron` adds `Cron`. Schedules are not stored: a restarted program must schedule its
//! jobs again, and does not know which runs it has missed.

#[cfg(feature = "cron")]
mod cron;
mod handle;
mod next_run;
mod runner;
mod series;

#[cfg(feature = "cron")]
pub use cron::{Cron, CronDialect, CronError};
pub use handle::SeriesHandle;
pub use next_run::{ClockReading, LastRun, NextRun, Trigger};
pub use series::{JobOutput, Series};
