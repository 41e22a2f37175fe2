//! Loom models of stages. Run them with `cargo xtask loom stage`.
//!
//! Each model's comment names a fault that was seeded in the source, and that the model caught.
#![cfg(executor_loom)]

mod attaching;
mod ending;
mod leaving;

use executor_completable::CompletableFuture;
use executor_core::sync::loom::cell::UnsafeCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

type Stage = CompletableFuture<u32>;

/// Counts without ordering anything, so it hides no race from the checker.
#[derive(Clone, Default)]
struct Count(Arc<AtomicU32>);

impl Count {
    /// A closure that counts its call and passes its argument on.
    fn tap<T>(&self) -> impl FnOnce(T) -> T + Send + use<T> {
        let count = Arc::clone(&self.0);
        move |value| {
            count.fetch_add(1, Relaxed);
            value
        }
    }

    fn get(&self) -> u32 {
        self.0.load(Relaxed)
    }
}

/// A value that is not `Sync`. Loom reports any two uses of it that are not ordered.
struct Watched(UnsafeCell<u32>);

impl Watched {
    fn new(value: u32) -> Self {
        Self(UnsafeCell::new(value))
    }

    #[expect(unsafe_code)]
    fn get(&self) -> u32 {
        // SAFETY: the type is not `Sync`, and the pointer does not escape.
        self.0.with_mut(|value| unsafe { *value })
    }
}

impl Clone for Watched {
    fn clone(&self) -> Self {
        Self::new(self.get())
    }
}
