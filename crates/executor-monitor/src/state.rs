//! What a monitor shares with its threads and its console, and the check that goes over its pools.

use crate::Snapshot;
use crate::alarm::{Notifier, Transition};
use crate::events::EventKind;
use crate::pool::{Registration, Target};
use crate::registry::Registry;
use crate::share_group::ShareGroup;
use executor_core::ConfigError;
use executor_core::runtime::{Moment, RawTask, contain, log_event};
use parking_lot::{Mutex, ReentrantMutex};
use std::sync::Arc;
use std::time::Duration;

pub(crate) struct MonitorState {
    pub(crate) registry: Registry,
    pub(crate) notifier: Notifier,
    pub(crate) interval: Duration,
    #[cfg(feature = "file")]
    pub(crate) file: crate::file::WatchedFile,
    /// Changed only with the change lock.
    groups: Mutex<Vec<ShareGroup>>,
    /// When the last check ended, or the monitor started.
    pub(crate) checked_at: Mutex<Moment>,
    /// Held for the whole of a check, which keeps the notices in order.
    check_lock: ReentrantMutex<()>,
}

impl MonitorState {
    pub(crate) fn new(registry: Registry, notifier: Notifier, interval: Duration) -> Self {
        Self {
            #[cfg(feature = "file")]
            file: crate::file::WatchedFile::new(&registry),
            checked_at: registry.context.clock.moment().into(),
            groups: Mutex::default(),
            check_lock: ReentrantMutex::default(),
            registry,
            notifier,
            interval,
        }
    }

    pub(crate) fn register(
        &self,
        name: String,
        target: Target,
    ) -> Result<Arc<Registration>, ConfigError> {
        let _changing = self.registry.context.change_lock.lock();
        let pool = self.registry.attach(name, target)?;
        #[cfg(feature = "file")]
        self.file.applied.apply_to_new(&pool)?;
        self.registry.insert(Arc::clone(&pool));
        Ok(pool)
    }

    pub(crate) fn register_group(&self, mut group: ShareGroup) -> Result<(), ConfigError> {
        let _changing = self.registry.context.change_lock.lock();
        if self.groups.lock().iter().any(|it| it.name == group.name) {
            let cause = format!("the name {:?} is taken by other shares", group.name);
            return Err(ConfigError::new(cause));
        }
        group.update(&self.registry, |name, share| self.register(name, share));
        self.groups.lock().push(group);
        Ok(())
    }

    /// Removes the pool of that name, or else the group of shares.
    pub(crate) fn unregister(&self, name: &str) -> bool {
        let _changing = self.registry.context.change_lock.lock();
        if let Some(pool) = self.registry.get(name) {
            return self.registry.remove(&pool);
        }
        let mut groups = self.groups.lock();
        let group = (groups.iter().position(|it| it.name == name)).map(|at| groups.remove(at));
        drop(groups);
        group.map(|it| it.remove_members(&self.registry)).is_some()
    }

    /// The groups are taken out meanwhile, since a key's `Display` is user code.
    fn update_groups(&self) {
        let Some(_changing) = self.registry.context.change_lock.try_lock() else {
            return;
        };
        let mut groups = std::mem::take(&mut *self.groups.lock());
        for group in &mut groups {
            contain(|| group.update(&self.registry, |name, share| self.register(name, share)));
        }
        self.groups.lock().append(&mut groups);
    }

    /// Why the file is being refused, if it is.
    #[cfg(any(feature = "metrics", feature = "prometheus"))]
    pub(crate) fn file_error(&self) -> Option<String> {
        #[cfg(feature = "file")]
        return self.file.error().map(|error| error.to_string());
        #[cfg(not(feature = "file"))]
        None
    }

    /// Reads every pool, but for a service that panics when it is asked.
    #[cfg(feature = "prometheus")]
    pub(crate) fn prometheus_text(&self) -> String {
        let mut pools = Vec::new();
        (self.registry.all().iter()).for_each(|pool| contain(|| pools.push(pool.snapshot())));
        crate::export::text::render(&pools, self.file_error().is_some())
    }

    /// A service or a recorder that panics for one pool does not keep the others from their check.
    pub(crate) fn check(&self) {
        let _checking = self.check_lock.lock();
        self.update_groups();
        let pools = self.registry.all();
        for pool in self.registry.take_removed() {
            let transitions = pool.alarms.lock().end();
            self.publish(&pool, transitions);
            #[cfg(feature = "metrics")]
            contain(|| crate::export::facade::report_removed(&pool));
        }
        for pool in pools {
            contain(|| {
                let _reading = self.check_pool(&pool);
                #[cfg(feature = "metrics")]
                crate::export::facade::report(&pool, &_reading);
            });
        }
        #[cfg(feature = "metrics")]
        contain(|| crate::export::facade::report_file(self.file_error().is_some()));
        #[cfg(feature = "file")]
        self.file.applied.release_terminated();
        *self.checked_at.lock() = self.registry.context.clock.moment();
    }

    fn check_pool(&self, pool: &Registration) -> Snapshot {
        // Alarms must not wait for a change, or for a file on a slow disk.
        if let Some(_changing) = pool.context.change_lock.try_lock() {
            pool.record_direct_changes();
        }
        // In this order, a task that ends meanwhile is seen twice rather than never.
        let running = pool.timer.running();
        let (wait, ended) = pool.timer.take_extremes();
        let (mut reading, now) = (pool.snapshot(), pool.context.clock.moment());
        let longest = running.iter().max_by_key(|run| run.length);
        let longest = longest.filter(|run| run.length > ended.length);

        let mut alarms = pool.alarms.lock();
        let transitions = alarms.check(now, &reading, wait, longest.unwrap_or(&ended));
        reading.alarms = alarms.firing();
        drop(alarms);
        #[cfg(feature = "console")]
        pool.history.lock().add(now, &reading);
        self.publish(pool, transitions);

        let limits = &reading.settings.alarms;
        if let (Some(limit), Some(true)) = (limits.run_time, limits.interrupt_long_runs) {
            interrupt_long_runs(pool, limit);
        }
        reading
    }

    fn publish(&self, pool: &Registration, transitions: Vec<Transition>) {
        for Transition {
            alarm,
            is_new,
            is_silenced,
        } in transitions
        {
            if is_new {
                pool.record(EventKind::Alarm {
                    alarm: alarm.clone(),
                    is_silenced,
                });
            }
            if !is_silenced {
                self.notifier.announce(alarm);
            }
        }
    }
}

/// Reads the tasks again: while the notices went out, a periodic task may have begun its next run.
fn interrupt_long_runs(pool: &Registration, limit: Duration) {
    let mut runs = pool.timer.running();
    runs.retain(|run| {
        run.length >= limit && run.interrupter.as_ref().is_some_and(RawTask::interrupt)
    });
    for run in runs {
        let (pool, task) = (pool.name.as_str(), run.name.as_deref());
        log_event!(
            warn,
            pool,
            task,
            "interrupted a task after {:.1?}",
            run.length
        );
    }
}
