//! The pool and its queues, through their public interface.
#![cfg(not(executor_loom))]

mod batches;
mod comparator_panics;
mod composition;
mod configuration;
mod free_workers;
mod growth;
mod hazards;
mod helping;
mod hooks;
mod interrupts;
mod lifecycle;
mod nesting;
mod observing;
mod panics;
mod per_task;
mod per_task_room;
mod policies;
mod queue;
mod remove_on_cancel;
mod submit_async;
mod support;
mod tuning;
mod types;
mod user_code;
mod wrappers;
