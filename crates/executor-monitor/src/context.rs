//! What a monitor shares with each of its pools.

use crate::Thresholds;
use crate::events::EventLog;
use executor_core::Clock;
use executor_scheduled::SchedulerHandle;
use parking_lot::{Mutex, ReentrantMutex};

pub(crate) struct MonitorContext {
    pub(crate) clock: Clock,
    pub(crate) timers: SchedulerHandle,
    /// For pools with none of their own. Every key is set.
    pub(crate) thresholds: Mutex<Thresholds>,
    /// Held for the whole of a change. Readers and pools never take it. It is reentrant because a
    /// change can call a thread factory or a `tracing` subscriber, which may call the monitor.
    pub(crate) change_lock: ReentrantMutex<()>,
    /// The events of all pools, and of the file.
    pub(crate) events: EventLog,
}
