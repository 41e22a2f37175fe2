//! The settings of one queue.

use crate::error::ConfigError;
use crate::task::Shedding;
use std::time::Duration;

#[derive(Debug, Clone, Copy)]
pub(super) struct Settings {
    pub(super) max_running: usize,
    pub(super) queue_capacity: usize,
    pub(super) weight: u32,
    /// With `None`, these two are those of the executor underneath.
    pub(super) queue_timeout: Option<Duration>,
    pub(super) shedding: Option<Shedding>,
}

impl Settings {
    pub(super) const DEFAULT: Self = Self {
        max_running: usize::MAX,
        queue_capacity: 1024,
        weight: 1,
        queue_timeout: None,
        shedding: None,
    };

    pub(super) fn has_limits(&self) -> bool {
        self.queue_timeout.is_some() || self.shedding.is_some()
    }

    pub(super) fn checked(self) -> Result<Self, ConfigError> {
        let name = match self {
            Self { max_running: 0, .. } => "max_running",
            Self {
                queue_capacity: 0, ..
            } => "queue_capacity",
            Self { weight: 0, .. } => "weight",
            _ => return Ok(self),
        };
        Err(ConfigError::new(format!(
            "a share's {name} is 0; it must be at least 1"
        )))
    }
}
