//! What the monitor keeps for each pool.

use super::Target;
use crate::alarm::Watch;
use crate::probe::Probe;
use crate::registry::Common;
use crate::sizing::Sizer;
use crate::{SelfSizing, Settings, Thresholds};
use executor_core::ConfigError;
use parking_lot::Mutex;
use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

const MAX_NAME_BYTES: usize = 200;

pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) target: Target,
    pub(crate) common: Arc<Common>,
    pub(crate) probe: Arc<Probe>,
    pub(crate) watch: Mutex<Watch>,
    /// Only those that were given to this pool.
    pub(crate) thresholds: Mutex<Thresholds>,
    pub(crate) sizer: Mutex<Option<Sizer>>,
    /// What a setting goes back to when its key leaves the file.
    #[cfg(feature = "file")]
    pub(crate) as_registered: Settings,
    #[cfg(feature = "metrics")]
    pub(crate) reported: Mutex<crate::export::facade::Reported>,
    is_attached: AtomicBool,
}

impl Entry {
    /// Starts to time the pool's tasks.
    pub(crate) fn attach(
        name: String,
        target: Target,
        common: &Arc<Common>,
    ) -> Result<Arc<Self>, ConfigError> {
        check_name(&name)?;
        let mut probe = Probe::new(match &target {
            // Its timers' deadlines are on its own clock.
            Target::Scheduler(scheduler) => scheduler.clock(),
            _ => common.clock.clone(),
        });
        if let Some(context) = target.context() {
            let observer = context.observe(probe);
            let ours = observer.and_then(|it| (it as Arc<dyn Any + Send + Sync>).downcast().ok());
            probe = ours.ok_or_else(|| {
                ConfigError::new(format!(
                    "the pool offered as {name:?} is registered already, under another name or \
                     with another monitor"
                ))
            })?;
            // They are from an earlier registration, if any.
            probe.take_extremes();
        }
        let entry = Self {
            watch: Watch::new(target.service().stats().rejected).into(),
            #[cfg(feature = "file")]
            as_registered: target.settings(),
            #[cfg(feature = "metrics")]
            reported: Mutex::default(),
            name,
            target,
            common: Arc::clone(common),
            probe,
            thresholds: Mutex::default(),
            sizer: Mutex::default(),
            is_attached: AtomicBool::new(true),
        };
        entry.arm_probe();
        Ok(Arc::new(entry))
    }

    /// Leaves the pool as if it had never been registered, but for its settings.
    pub(crate) fn detach(&self) {
        if self.is_attached.swap(false, SeqCst) {
            self.sizer.lock().take();
            if let Some(context) = self.target.context() {
                context.stop_observing();
            }
        }
    }

    pub(crate) fn is_attached(&self) -> bool {
        self.is_attached.load(SeqCst)
    }

    /// Call after any change of the thresholds.
    pub(crate) fn arm_probe(&self) {
        let interrupts = self.thresholds_in_force().interrupt_long_runs;
        self.probe.set_interrupts(interrupts == Some(true));
    }

    fn thresholds_in_force(&self) -> Thresholds {
        let own = self.thresholds.lock().clone();
        own.or(&self.common.thresholds.lock())
    }

    pub(crate) fn settings(&self) -> Settings {
        let mut settings = self.target.settings().alarms(self.thresholds_in_force());
        if let Some(bounds) = self.sizer.lock().as_ref().map(Sizer::bounds) {
            settings = settings.self_sizing(SelfSizing::between(*bounds.start(), *bounds.end()));
        }
        settings
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.detach();
    }
}

fn check_name(name: &str) -> Result<(), ConfigError> {
    Err(ConfigError::new(match name {
        "" | "." | ".." => format!("{name:?} cannot be a pool's name, since no URL could hold it"),
        _ if name.len() > MAX_NAME_BYTES => format!(
            "a pool's name has {} bytes; the limit is {MAX_NAME_BYTES}",
            name.len()
        ),
        _ => return Ok(()),
    }))
}
