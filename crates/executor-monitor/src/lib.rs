//! See, tune and size pools while they run: metrics, alarms, live settings and a web console.
//!
//! ```
//! use executor_monitor::{Monitor, Settings, ThreadPoolExecutor, Thresholds, prelude::*};
//! use std::time::Duration;
//!
//! let monitor = Monitor::builder()
//!     .alarms(Thresholds::new().run_time(Duration::from_secs(10)))
//!     .on_alarm(|alarm| eprintln!("{alarm}"))
//!     .start()?;
//!
//! let pool = ThreadPoolExecutor::builder().threads(2).build()?;
//! let io = monitor.register("io", &pool)?;
//! assert_eq!(pool.submit(|| 6 * 7)?.join()?, 42);
//! assert_eq!(io.snapshot().queue_wait.count(), 1);
//!
//! io.tune(Settings::new().max_threads(37).queue_capacity(100))?;
//! assert_eq!(pool.max_threads(), 37);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Start at [`Monitor`]. A pool pays for timing its tasks only while it is registered.
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `file` | yes | `Monitor::watch`, for pools that are declared and tuned in TOML |
//! | `metrics` | yes | Reports to the recorder of the `metrics` facade, version 0.25 |
//! | `prometheus` | yes | `Monitor::prometheus_text` |
//! | `console` | no | `Monitor::console`: a web page, `/metrics` and a JSON interface |

mod alarm;
mod builder;
#[cfg(feature = "console")]
mod console;
mod context;
mod dump;
mod events;
#[cfg(any(feature = "metrics", feature = "prometheus"))]
mod export;
#[cfg(feature = "file")]
mod file;
mod histogram;
#[cfg(feature = "console")]
mod history;
mod kind;
mod monitor;
mod pool;
mod registry;
mod settings;
mod share_group;
mod sizing;
mod snapshot;
mod state;
mod timing;

pub use alarm::{Alarm, AlarmKind};
pub use builder::Builder;
#[cfg(feature = "console")]
pub use console::{Console, Server};
pub use dump::{QueuedTask, RunningTask, TaskDump};
#[cfg(feature = "file")]
pub use file::FileError;
pub use histogram::Histogram;
pub use kind::PoolKind;
pub use monitor::Monitor;
pub use pool::{MonitoredPool, Registrable};
pub use settings::{SelfSizing, Settings, Thresholds};
pub use snapshot::Snapshot;

pub use executor_core::exports::*;
pub use executor_forkjoin::{ForkJoinHandle, ForkJoinPool};
pub use executor_pool::{
    Growth, PoolHandle, RejectionPolicy, ThreadPerTaskExecutor, ThreadPerTaskHandle,
    ThreadPoolExecutor,
};
pub use executor_scheduled::{ScheduledThreadPoolExecutor, SchedulerHandle};
