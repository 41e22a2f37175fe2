//! The vocabulary of the executors, through its public interface and without any pool.
#![cfg(not(executor_loom))]

mod cell;
mod clock;
mod errors;
mod foreign_panics;
mod freeing;
mod handle;
mod interrupt;
mod lock_waiters;
mod nesting;
mod support;
mod task;
mod types;
