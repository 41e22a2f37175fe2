//! The scheduler as its users see it. Time is a manual clock wherever it can be.
#![cfg(not(executor_loom))]

mod bound;
#[cfg(feature = "cron")]
mod cron;
mod crowded;
mod dropping;
mod extremes;
mod handles;
#[cfg(target_os = "linux")]
mod idle;
mod joining;
mod memory;
mod observing;
mod one_off;
mod panics;
mod periodic;
mod rig;
mod room;
mod series;
mod shutdown;
mod sleep;
mod third_party;
mod threads;
mod wall_clock;
