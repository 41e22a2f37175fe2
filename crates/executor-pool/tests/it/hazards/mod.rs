//! Faults that users of other executors have reported.

mod extremes;
#[cfg(target_os = "linux")]
mod kernel;
mod lost_tasks;
mod reentry;
mod sizing;
mod thread_factory;
