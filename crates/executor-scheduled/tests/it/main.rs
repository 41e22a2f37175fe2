//! The scheduler as its users see it. Time is a manual clock wherever it can be.
#![cfg(not(executor_loom))]

mod bound;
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
mod shutdown;
mod sleep;
mod third_party;
mod threads;
