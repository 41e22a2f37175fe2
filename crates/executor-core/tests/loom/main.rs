//! Loom models of the core's protocols. Run them with `cargo xtask loom`.
//!
//! Each model's comment names a fault that was seeded in the source, and that the model caught.
#![cfg(executor_loom)]

mod cell;
mod completions;
mod deadlines;
mod future;
mod interrupt;
mod kit;
mod observer;
mod recycler;
mod scope;
mod serial;
mod threads;
mod timed;
mod timers;
mod two_lock_queue;
mod waiters;
mod waiting;

use executor_core::runtime::{Latch, Wait};

/// Blocks until `latch` is set, whatever else happens.
fn pass(latch: &Latch) {
    latch.wait(&mut Wait::uninterruptible()).unwrap();
}
