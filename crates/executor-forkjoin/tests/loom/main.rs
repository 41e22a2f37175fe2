//! Loom models of the fork-join pool. Run them with `cargo xtask loom`.
//!
//! They run the whole pool through its public API. Only `crossbeam-deque` is trusted, and replaced
//! by a model of it. A lost wake-up shows as a deadlock. Each model's comment names a fault that was
//! seeded in the source, and that the model caught.
#![cfg(executor_loom)]

mod common;
mod deadlines;
mod fixed;
mod fork;
mod join;
mod submit;
mod threads;
mod virtual_threads;

use executor_core::runtime::{Latch, Wait};
use executor_forkjoin::{Builder, ForkJoinPool};

/// Loom has room for four threads beside the main one, so spares are off unless a model wants one.
fn builder(parallelism: usize) -> Builder {
    let builder = ForkJoinPool::builder().parallelism(parallelism);
    builder.max_spare_threads(0)
}

fn pool(parallelism: usize) -> ForkJoinPool {
    builder(parallelism).build().unwrap()
}

/// Blocks without telling the pool.
fn await_set(latch: &Latch) {
    latch.wait(&mut Wait::uninterruptible()).unwrap();
}
