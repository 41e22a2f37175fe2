//! A process-wide directory.

use super::Arc;
use super::std_mutex::Mutex;
use std::collections::BTreeMap;
use std::sync::Weak;

/// Finds shared values by number, without keeping them alive.
///
/// It can be a `static`, which loom's types cannot. No model thread is ever switched while it
/// holds this lock, so the checker need not see it.
pub(crate) struct Registry<T>(Mutex<BTreeMap<u32, Weak<T>>>);

impl<T> Registry<T> {
    pub(crate) const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub(crate) fn insert(&self, id: u32, value: &Arc<T>) {
        self.0.lock().insert(id, Arc::downgrade(value));
    }

    pub(crate) fn remove(&self, id: u32) {
        self.0.lock().remove(&id);
    }

    pub(crate) fn get(&self, id: u32) -> Option<Arc<T>> {
        self.0.lock().get(&id)?.upgrade()
    }
}
