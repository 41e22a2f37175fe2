//! `OnceLock` under a model checker, which has none.

use super::{AtomicBool, Mutex};
use std::sync::atomic::Ordering::{Acquire, Release};

/// Promises what std's does and no more: one initializer runs, and `get` may miss a recent value.
#[derive(Debug)]
pub struct OnceLock<T> {
    value: std::sync::OnceLock<T>,
    is_set: AtomicBool,
    initializing: Mutex<()>,
}

impl<T> Default for OnceLock<T> {
    fn default() -> Self {
        Self::new()
    }
}

#[allow(missing_docs, reason = "the methods are the standard library's")]
impl<T> OnceLock<T> {
    pub fn new() -> Self {
        Self {
            value: std::sync::OnceLock::new(),
            is_set: AtomicBool::new(false),
            initializing: Mutex::default(),
        }
    }

    pub fn get(&self) -> Option<&T> {
        self.is_set.load(Acquire).then(|| self.value.get())?
    }

    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        self.get().unwrap_or_else(|| {
            let _initializing = self.initializing.lock();
            let value = self.value.get_or_init(make);
            self.is_set.store(true, Release);
            value
        })
    }
}
