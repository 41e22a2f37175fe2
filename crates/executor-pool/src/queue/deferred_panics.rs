//! Keeping a comparator's panics back while the queue's caller holds a lock of its own.
//!
//! Reporting a panic runs hooks and subscribers, which may use the pool.

use executor_core::Panic;
use std::cell::RefCell;

executor_core::per_thread! {
    static DEFERRED: RefCell<Option<Vec<Panic>>> = RefCell::new(None);
}

/// Keeps this thread's reports back until it is dropped.
pub(crate) struct DeferredPanics {
    outer: Option<Vec<Panic>>,
}

impl DeferredPanics {
    /// Call before taking the lock, so that the result outlives the lock's guard.
    pub(crate) fn begin() -> Self {
        let outer = replace(Some(Vec::new()));
        Self { outer }
    }
}

impl Drop for DeferredPanics {
    fn drop(&mut self) {
        report(replace(self.outer.take()).unwrap_or_default());
    }
}

fn replace(list: Option<Vec<Panic>>) -> Option<Vec<Panic>> {
    DEFERRED.try_with(|it| it.replace(list)).ok().flatten()
}

/// Reports `panics` now, or at the end of this thread's deferral.
pub(super) fn report(mut panics: Vec<Panic>) {
    if !panics.is_empty() {
        _ = DEFERRED.try_with(|it| {
            if let Some(deferred) = &mut *it.borrow_mut() {
                deferred.append(&mut panics);
            }
        });
    }
}
