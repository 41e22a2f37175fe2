//! The vocabulary of the executors, through its public interface and without any pool.
#![cfg(not(executor_loom))]

mod clock;
mod errors;
mod handle;
mod interrupt;
mod support;
mod task;
mod types;
