//! The settings of a watch.

use super::codel::Shedding;
use std::time::Duration;

/// How long the tasks of a queue may wait.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Limits {
    pub(crate) queue_timeout: Duration,
    pub(crate) shedding: Option<Shedding>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            queue_timeout: Duration::MAX,
            shedding: None,
        }
    }
}
