//! Delivering alarms, so that a slow callback holds up nothing but later callbacks.

use super::Alarm;
use executor_core::runtime::{contain, log_event};
use executor_core::{ConfigError, ExecutorExt};
use executor_pool::{PoolHandle, ThreadPoolExecutor};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::Arc;

/// How many notices may wait for the callbacks.
const BACKLOG: usize = 1024;
/// How many notices are remembered.
const HISTORY: usize = 100;

pub(crate) type Callback = Box<dyn Fn(&Alarm) + Send + Sync>;

/// Sends notices to the log and to the callbacks, and keeps the latest.
pub(crate) struct Notifier {
    callbacks: Arc<[Callback]>,
    callback_pool: PoolHandle,
    recent: Mutex<VecDeque<Alarm>>,
}

impl Notifier {
    /// Also returns the owner of the callbacks' thread, which starts with the first notice.
    pub(crate) fn new(callbacks: Vec<Callback>) -> Result<(Self, ThreadPoolExecutor), ConfigError> {
        let callback_pool = ThreadPoolExecutor::builder().name("alarms").threads(1);
        let callback_pool = callback_pool.queue_capacity(BACKLOG).build()?;
        let notifier = Self {
            callbacks: callbacks.into(),
            callback_pool: callback_pool.handle(),
            recent: Mutex::default(),
        };
        Ok((notifier, callback_pool))
    }

    pub(crate) fn announce(&self, alarm: Alarm) {
        let (pool, kind, task) = (alarm.pool.as_str(), alarm.kind, alarm.task.as_deref());
        match alarm.is_recovery {
            true => log_event!(info, pool, alarm = %kind, "{}", alarm.message),
            false => log_event!(warn, pool, alarm = %kind, task, "{}", alarm.message),
        }
        if !self.callbacks.is_empty() {
            let (callbacks, alarm) = (Arc::clone(&self.callbacks), alarm.clone());
            let deliver = move || callbacks.iter().for_each(|call| contain(|| call(&alarm)));
            if let Err(cause) = self.callback_pool.execute(deliver) {
                log_event!(error, pool, alarm = %kind, %cause, "the callbacks miss this notice");
            }
        }
        let mut recent = self.recent.lock();
        recent.truncate(HISTORY - 1);
        recent.push_front(alarm);
    }

    /// Newest first.
    pub(crate) fn recent(&self) -> Vec<Alarm> {
        self.recent.lock().iter().cloned().collect()
    }
}
