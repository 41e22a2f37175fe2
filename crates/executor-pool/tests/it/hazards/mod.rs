//! Faults that users of other executors have reported. The tests of one fault share a number.

mod extremes;
#[cfg(target_os = "linux")]
mod kernel;
mod lost_tasks;
mod reentry;
mod sizing;
mod thread_factory;
