//! The pool and its queues, through their public interface.
#![cfg(not(executor_loom))]

mod batches;
mod configuration;
mod growth;
mod hazards;
mod helping;
mod hooks;
mod interrupts;
mod lifecycle;
mod observing;
mod panics;
mod policies;
mod queue;
mod submit_async;
mod support;
mod tuning;
mod types;
mod user_code;
