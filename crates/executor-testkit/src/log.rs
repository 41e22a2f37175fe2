//! A list that tasks write to.

use std::sync::{Arc, Mutex};

/// What happened, in order. Clones share one list.
#[derive(Debug, Clone, Default)]
pub struct Log<T>(Arc<Mutex<Vec<T>>>);

impl<T: Clone + Send> Log<T> {
    /// An empty log.
    pub fn new() -> Self {
        Self(Arc::default())
    }

    /// Adds `entry`.
    pub fn push(&self, entry: T) {
        self.0.lock().unwrap().push(entry);
    }

    /// A closure that adds `entry` each time that it runs.
    pub fn task(&self, entry: T) -> impl Fn() + Send + use<T> {
        let log = self.clone();
        move || log.push(entry.clone())
    }

    /// All entries so far.
    pub fn entries(&self) -> Vec<T> {
        self.0.lock().unwrap().clone()
    }
}
