//! The pools by name, and the check that goes over them.

use crate::alarm::Notifier;
use crate::pool::{Entry, Target};
use crate::{Snapshot, Thresholds};
use executor_core::runtime::RawTask;
use executor_core::{Clock, ConfigError};
use executor_scheduled::SchedulerHandle;
use parking_lot::{Mutex, ReentrantMutex};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

/// What every pool's entry needs of its monitor.
pub(crate) struct Common {
    pub(crate) clock: Clock,
    pub(crate) timers: SchedulerHandle,
    /// For pools with none of their own. Every key is set.
    pub(crate) thresholds: Mutex<Thresholds>,
    /// Makes changes take turns. Readers and pools never want it, and it is reentrant because a
    /// change can call a thread factory or a `tracing` subscriber, which may call us.
    pub(crate) changing: ReentrantMutex<()>,
}

pub(crate) struct Registry {
    pub(crate) common: Arc<Common>,
    pub(crate) notifier: Notifier,
    #[cfg(feature = "file")]
    pub(crate) file: crate::file::Source,
    pools: Mutex<BTreeMap<String, Arc<Entry>>>,
    /// Keeps readings, and so notices, in order.
    checking: ReentrantMutex<()>,
    /// Pools whose last notices and metrics are for the next check to send.
    departed: Mutex<Vec<Arc<Entry>>>,
}

impl Registry {
    pub(crate) fn new(common: Common, notifier: Notifier) -> Arc<Self> {
        #[cfg(feature = "file")]
        let file = crate::file::Source::new(common.thresholds.lock().clone());
        Arc::new(Self {
            #[cfg(feature = "file")]
            file,
            common: Arc::new(common),
            notifier,
            pools: Mutex::default(),
            checking: ReentrantMutex::default(),
            departed: Mutex::default(),
        })
    }

    pub(crate) fn register(&self, name: String, target: Target) -> Result<Arc<Entry>, ConfigError> {
        let _changing = self.common.changing.lock();
        if self.get(&name).is_some() {
            return Err(ConfigError::new(format!(
                "the name {name:?} is taken by another pool"
            )));
        }
        let entry = Entry::attach(name, target, &self.common)?;
        #[cfg(feature = "file")]
        self.file.welcome(&entry)?;
        self.insert(Arc::clone(&entry));
        Ok(entry)
    }

    pub(crate) fn insert(&self, entry: Arc<Entry>) {
        self.pools.lock().insert(entry.name.clone(), entry);
    }

    /// Returns whether it was still there.
    pub(crate) fn remove(&self, entry: &Arc<Entry>) -> bool {
        let mut pools = self.pools.lock();
        let is_listed = pools
            .get(&entry.name)
            .is_some_and(|it| Arc::ptr_eq(it, entry));
        if is_listed {
            entry.detach();
            self.departed.lock().extend(pools.remove(&entry.name));
        }
        is_listed
    }

    /// Removes the pool if it has terminated. No lock is held, since a service's answer is user code.
    fn stays(&self, entry: &Arc<Entry>) -> bool {
        let has_terminated = entry.target.service().is_terminated();
        if has_terminated {
            self.remove(entry);
        }
        !has_terminated
    }

    pub(crate) fn get(&self, name: &str) -> Option<Arc<Entry>> {
        let entry = self.pools.lock().get(name).cloned();
        entry.filter(|entry| self.stays(entry))
    }

    /// In the order of their names.
    pub(crate) fn all(&self) -> Vec<Arc<Entry>> {
        let mut entries: Vec<_> = self.pools.lock().values().cloned().collect();
        entries.retain(|entry| self.stays(entry));
        entries
    }

    /// Why the file is being refused, if it is.
    #[cfg(any(feature = "metrics", feature = "prometheus"))]
    pub(crate) fn file_error(&self) -> Option<String> {
        cfg_select! {
            feature = "file" => self.file.error().map(|error| error.to_string()),
            _ => None,
        }
    }

    pub(crate) fn check(&self) {
        let _checking = self.checking.lock();
        let entries = self.all();
        let departed = std::mem::take(&mut *self.departed.lock());
        for entry in departed {
            let notices = entry.watch.lock().end();
            notices
                .into_iter()
                .for_each(|it| self.notifier.announce(it));
            #[cfg(feature = "metrics")]
            crate::export::facade::retire(&entry);
        }
        for entry in entries {
            let _reading = self.check_pool(&entry);
            #[cfg(feature = "metrics")]
            crate::export::facade::report(&entry, &_reading);
        }
        #[cfg(feature = "metrics")]
        crate::export::facade::report_file(self.file_error().is_some());
        #[cfg(feature = "file")]
        self.file.release_terminated();
    }

    fn check_pool(&self, entry: &Entry) -> Snapshot {
        // In this order, a task that ends meanwhile is seen twice rather than never.
        let running = entry.probe.running();
        let (wait, ended) = entry.probe.take_extremes();
        let mut pool = entry.snapshot();
        let longest = running.iter().max_by_key(|run| run.length);
        let longest = longest
            .filter(|run| run.length > ended.length)
            .unwrap_or(&ended);

        let mut watch = entry.watch.lock();
        let notices = watch.check(self.common.clock.moment(), &pool, wait, longest);
        pool.alarms = watch.firing();
        drop(watch);
        notices
            .into_iter()
            .for_each(|it| self.notifier.announce(it));

        let limits = &pool.settings.alarms;
        if let (Some(limit), Some(true)) = (limits.run_time, limits.interrupt_long_runs) {
            interrupt_long_runs(entry, limit);
        }
        pool
    }
}

/// Looks afresh: while the notices went out, a periodic task may have begun its next run.
fn interrupt_long_runs(entry: &Entry, limit: Duration) {
    let mut runs = entry.probe.running();
    runs.retain(|run| {
        run.length >= limit && run.interrupter.as_ref().is_some_and(RawTask::interrupt)
    });
    for run in runs {
        let (pool, task) = (entry.name.as_str(), run.name.as_deref());
        tracing::warn!(pool, task, "interrupted a task after {:.1?}", run.length);
    }
}
