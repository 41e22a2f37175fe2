//! What the monitor keeps for each pool.

use super::target::Target;
use crate::alarm::AlarmStates;
use crate::context::MonitorContext;
use crate::events::{Event, EventKind, EventLog, Source};
use crate::settings::{Difference, RawValue};
use crate::timing::TaskTimer;
use crate::{SelfSizing, Settings, Thresholds};
use executor_core::{Canceller, ConfigError};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

const MAX_NAME_BYTES: usize = 200;

pub(crate) struct Registration {
    pub(crate) name: String,
    pub(crate) target: Target,
    pub(crate) context: Arc<MonitorContext>,
    pub(crate) timer: Arc<TaskTimer>,
    /// How many running tasks the timer may not have seen start.
    pub(super) most_untimed: usize,
    pub(crate) alarms: Mutex<AlarmStates>,
    /// Only those that were given to this pool.
    pub(crate) thresholds: Mutex<Thresholds>,
    pub(super) sizer: Mutex<Option<Sizer>>,
    /// The pool's own settings as the monitor last saw them, to notice the program's changes.
    pub(super) last_seen: Mutex<Settings>,
    /// For each key that was last changed over HTTP, the value that the program or the file gave it.
    pub(crate) configured: Mutex<BTreeMap<String, Configured>>,
    pub(crate) events: EventLog,
    /// What a setting goes back to when its key leaves the file.
    #[cfg(feature = "file")]
    pub(crate) as_registered: Settings,
    /// The reading that the recorder of the `metrics` facade has had.
    #[cfg(feature = "metrics")]
    pub(crate) reported: Mutex<Option<crate::Snapshot>>,
    #[cfg(feature = "console")]
    pub(crate) history: Mutex<crate::history::History>,
    is_attached: AtomicBool,
}

/// What a setting was before it was changed over HTTP.
#[derive(serde::Serialize)]
#[serde(transparent)]
pub(crate) struct Configured {
    pub(crate) value: RawValue,
    /// Whether it was a threshold of the monitor, and not one of the pool's own.
    #[serde(skip)]
    pub(crate) is_inherited: bool,
}

/// A pool sizes itself for as long as this lives.
pub(super) struct Sizer {
    pub(super) bounds: RangeInclusive<usize>,
    /// The core and the maximum size from before, which return when self-sizing is turned off.
    pub(super) fixed_sizes: (Option<usize>, Option<usize>),
    pub(super) timer: Canceller,
}

impl Drop for Sizer {
    fn drop(&mut self) {
        self.timer.cancel();
    }
}

impl Registration {
    /// Starts to time the pool's tasks.
    pub(crate) fn attach(
        name: String,
        target: Target,
        context: &Arc<MonitorContext>,
    ) -> Result<Arc<Self>, ConfigError> {
        check_name(&name)?;
        let timer = TaskTimer::new(match &target {
            // Its timers' deadlines are on its own clock.
            Target::Scheduler(scheduler) => scheduler.clock(),
            _ => context.clock.clone(),
        });
        let (stats, settings) = (target.service().stats(), target.settings());
        let timer = target.observe(timer).ok_or_else(|| {
            ConfigError::new(format!(
                "the pool offered as {name:?} is registered already, under another name or with \
                 another monitor"
            ))
        })?;
        // They are from an earlier registration, if any.
        timer.take_extremes();
        let registration = Self {
            most_untimed: match target {
                Target::Service(_) => usize::MAX,
                _ => stats.active,
            },
            alarms: AlarmStates::new(stats.rejected).into(),
            #[cfg(feature = "console")]
            history: Mutex::default(),
            #[cfg(feature = "file")]
            as_registered: settings.clone(),
            last_seen: settings.into(),
            configured: Mutex::default(),
            events: EventLog::default(),
            #[cfg(feature = "metrics")]
            reported: Mutex::default(),
            name,
            target,
            context: Arc::clone(context),
            timer,
            thresholds: Mutex::default(),
            sizer: Mutex::default(),
            is_attached: AtomicBool::new(true),
        };
        registration.update_interrupts();
        Ok(Arc::new(registration))
    }

    /// Leaves the pool as if it had never been registered, but for its settings.
    pub(crate) fn detach(&self) {
        if self.is_attached.swap(false, SeqCst) {
            self.sizer.lock().take();
            self.target.stop_observing();
        }
    }

    pub(crate) fn is_attached(&self) -> bool {
        self.is_attached.load(SeqCst)
    }

    /// Call after any change of the thresholds.
    pub(crate) fn update_interrupts(&self) {
        let interrupts = self.thresholds_in_force().interrupt_long_runs;
        self.timer.set_interrupts(interrupts == Some(true));
    }

    fn thresholds_in_force(&self) -> Thresholds {
        let own = self.thresholds.lock().clone();
        own.or(&self.context.thresholds.lock())
    }

    /// The settings that are in force.
    pub(crate) fn settings(&self) -> Settings {
        let mut settings = self.target.settings().alarms(self.thresholds_in_force());
        if let Some(Sizer { bounds, .. }) = &*self.sizer.lock() {
            settings = settings.self_sizing(SelfSizing::between(*bounds.start(), *bounds.end()));
        }
        settings
    }

    /// The settings that somebody chose: a self-sizing pool has the sizes that it will return to.
    pub(crate) fn chosen_settings(&self) -> Settings {
        let mut settings = self.settings();
        if let Some(sizer) = &*self.sizer.lock() {
            (settings.core_threads, settings.max_threads) = sizer.fixed_sizes;
        }
        settings
    }

    /// Adds an event to this pool's log and to the monitor's.
    pub(crate) fn record(&self, kind: EventKind) {
        let event = Event::new(Some(&self.name), kind);
        self.events.add(Arc::clone(&event));
        self.context.events.add(event);
    }

    /// Records what the program has set on the pool itself. Call it with the change lock.
    pub(crate) fn record_direct_changes(&self) {
        let now = self.chosen_settings().alarms(Thresholds::new());
        let before = std::mem::replace(&mut *self.last_seen.lock(), now.clone());
        let differences = before.differences_to(&now);
        if !differences.is_empty() {
            let is_changed = |key: &str| differences.iter().any(|it: &Difference| it.key == key);
            self.configured.lock().retain(|key, _| !is_changed(key));
            self.record(EventKind::Change {
                source: Source::Code,
                differences,
            });
        }
    }
}

impl Drop for Registration {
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
