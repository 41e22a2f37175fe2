//! Loom models of the queues and the pool. Run them with `cargo xtask loom`.
//!
//! Each model's comment names a fault that was seeded in the source, and that the model caught.
#![cfg(executor_loom)]

mod queues;
mod ring;

use executor_core::sync::loom::thread::{JoinHandle, spawn};
use std::sync::Arc;

/// Starts a model thread that works on `shared`.
fn spawn_with<S: 'static, R: 'static>(
    shared: &Arc<S>,
    work: impl FnOnce(&S) -> R + 'static,
) -> JoinHandle<R> {
    let shared = Arc::clone(shared);
    spawn(move || work(&shared))
}
