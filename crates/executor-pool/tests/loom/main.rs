//! Loom models of the queues and the pool. Run them with `cargo xtask loom`.
//!
//! Each model's comment names a fault that was seeded in the source, and that the model caught.
#![cfg(executor_loom)]

mod blocking;
mod failed_start;
mod free_workers;
mod helping;
mod per_task;
mod queues;
mod ring;
mod serving;
mod shutdown;
mod workers;

use executor_core::runtime::{Latch, Wait};
use executor_core::sync::loom::thread::{JoinHandle, spawn};
use executor_pool::{Builder, ThreadPoolExecutor};
use std::sync::Arc;
use std::time::Duration;

const SECOND: Duration = Duration::from_secs(1);

/// Starts a model thread that works on `shared`.
fn spawn_with<S: 'static, R: 'static>(
    shared: &Arc<S>,
    work: impl FnOnce(&S) -> R + 'static,
) -> JoinHandle<R> {
    let shared = Arc::clone(shared);
    spawn(move || work(&shared))
}

fn pool_of(threads: usize) -> Builder {
    ThreadPoolExecutor::builder().threads(threads)
}

/// Two closures: the first blocks until the second has run.
fn waiter_and_opener() -> (impl FnOnce() + Send, impl FnOnce() + Send) {
    let latch = Arc::new(Latch::new());
    let twin = Arc::clone(&latch);
    let waiter = move || twin.wait(&mut Wait::uninterruptible()).unwrap();
    (waiter, move || latch.set())
}
