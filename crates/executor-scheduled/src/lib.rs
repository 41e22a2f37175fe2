//! Java's `ScheduledThreadPoolExecutor`, for Rust: delayed and periodic tasks on a pool of threads.
//!
//! ```
//! use executor_scheduled::{ScheduledThreadPoolExecutor, prelude::*};
//! use std::time::Duration;
//!
//! let scheduler = ScheduledThreadPoolExecutor::builder().threads(2).build()?;
//! let period = Duration::from_millis(10);
//! let heartbeat = scheduler.schedule_at_fixed_rate(period, period, || println!("alive"))?;
//! let job = scheduler.schedule(Duration::from_millis(25), || 6 * 7)?;
//! assert_eq!(job.join()?, 42);
//! heartbeat.cancel();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The calls that schedule are on [`ScheduledExecutorExt`]. [`Periodic`] has the choices for a
//! repeating task, and [`ScheduledHandle`] can put a timer off. [`trigger`] has jobs that follow the
//! calendar or a rule of your own. Dropping the scheduler cancels the timers that are not yet due,
//! so keep it for as long as they should run.
//!
//! Everything of `executor-core` is re-exported, so this is the only dependency that you need.
//!
//! # Testing a schedule
//!
//! Give the scheduler a [`ManualClock`], move it, and call
//! [`await_quiescence`](ScheduledThreadPoolExecutor::await_quiescence), which returns when all that
//! became due has run. A day takes milliseconds:
//!
//! ```
//! use executor_scheduled::{ManualClock, ScheduledThreadPoolExecutor, prelude::*};
//! use std::{sync::mpsc, time::Duration};
//!
//! const HOUR: Duration = Duration::from_secs(3600);
//!
//! let clock = ManualClock::new();
//! let scheduler = ScheduledThreadPoolExecutor::builder().clock(clock.clone()).build()?;
//! let (report, reports) = mpsc::channel();
//! scheduler.schedule_with_fixed_delay(HOUR, 2 * HOUR, move || report.send(()).unwrap())?;
//!
//! for _ in 0..24 {
//!     clock.advance(HOUR);
//!     scheduler.await_quiescence(Duration::from_secs(60))?;
//! }
//! assert_eq!(reports.try_iter().count(), 12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Move the clock in steps no longer than the shortest period. After one long step a fixed delay
//! runs once, and a fixed rate has [missed ticks](MissedTicks).
//!
//! # A suspended machine
//!
//! Delays and periods are measured with [`Instant`](std::time::Instant), and the standard library
//! leaves open whether that counts a suspension. On Linux it does not: timers stand still, so each
//! is later by the length of the suspension, and no tick is missed. On Windows it does, which is
//! like one long step of a manual clock. A task that waits for the wall clock, as those of
//! [`schedule_at_system_time`](ScheduledThreadPoolExecutor::schedule_at_system_time) and of cron
//! do, is due within a second of the machine's waking, if its time has passed.

mod builder;
mod executor;
mod methods;
mod options;
mod queue;
mod scheduler;
mod timer_slack;
pub mod trigger;

pub use builder::Builder;
pub use executor::{ScheduledThreadPoolExecutor, SchedulerHandle};

pub use executor_core::exports::*;
