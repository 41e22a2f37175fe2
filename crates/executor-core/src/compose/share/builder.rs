//! Configuring [`Shares`].

use super::settings::Settings;
use super::shares::Shares;
use crate::error::ConfigError;
use crate::service::executor::Executor;
use crate::task::Shedding;
use crate::time::Clock;
use std::hash::Hash;
use std::time::Duration;

/// The settings with which each share of a [`Shares`] begins. [`Share`](crate::Share) can change them.
///
/// ```
/// use executor_core::{DirectExecutor, SharesBuilder};
///
/// let tenants = SharesBuilder::new().max_running(4).queue_capacity(100).build(DirectExecutor)?;
/// assert_eq!(tenants.for_key("alice").max_running(), 4);
/// # Ok::<(), executor_core::ConfigError>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct SharesBuilder {
    defaults: Settings,
    clock: Clock,
}

impl SharesBuilder {
    /// Starts with no limit on running tasks, room for 1,024 waiting ones, and a weight of 1.
    pub fn new() -> Self {
        Self {
            defaults: Settings::DEFAULT,
            clock: Clock::system(),
        }
    }

    /// See [`Share::set_max_running`](crate::Share::set_max_running).
    pub fn max_running(mut self, max_running: usize) -> Self {
        self.defaults.max_running = max_running;
        self
    }

    /// See [`Share::set_queue_capacity`](crate::Share::set_queue_capacity).
    pub fn queue_capacity(mut self, capacity: usize) -> Self {
        self.defaults.queue_capacity = capacity;
        self
    }

    /// See [`Share::set_weight`](crate::Share::set_weight).
    pub fn weight(mut self, weight: u32) -> Self {
        self.defaults.weight = weight;
        self
    }

    /// See [`Share::set_queue_timeout`](crate::Share::set_queue_timeout).
    pub fn queue_timeout(mut self, timeout: Duration) -> Self {
        self.defaults.queue_timeout = Some(timeout);
        self
    }

    /// See [`Share::set_shedding`](crate::Share::set_shedding).
    pub fn shedding(mut self, shedding: Shedding) -> Self {
        self.defaults.shedding = Some(shedding);
        self
    }

    /// The clock that measures how long tasks run. A manual one makes the order repeatable.
    /// Deadlines are read on it only if the executor underneath has no clock.
    pub fn clock(mut self, clock: impl Into<Clock>) -> Self {
        self.clock = clock.into();
        self
    }

    /// Divides `executor`. It fails if a setting is 0.
    pub fn build<K: Hash + Eq + Send + Sync + 'static>(
        self,
        executor: impl Executor + 'static,
    ) -> Result<Shares<K>, ConfigError> {
        let defaults = self.defaults.checked()?;
        Ok(Shares::with(Box::new(executor), defaults, self.clock))
    }
}

impl Default for SharesBuilder {
    fn default() -> Self {
        Self::new()
    }
}
