//! From one version of the file to the next, for all its pools or for none.
//!
//! A table that has not changed is left alone, so an edit elsewhere undoes no tuning from code or the
//! console. One that has changed leaves its pool as a restart would.

use super::declare::{self, Owner};
use super::document::Document;
use super::error::FileError;
use crate::events::{Event, EventKind, Source};
use crate::pool::Registration;
use crate::pool::tuning::{self, Plan, commit};
use crate::registry::Registry;
use crate::settings::{Origin, describe, differences};
use crate::{PoolKind, Settings, Thresholds};
use executor_core::ConfigError;
use executor_core::runtime::log_event;
use parking_lot::Mutex;
use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

const SIZES: [&str; 2] = ["core_threads", "max_threads"];

/// The version of the file that is in force, and the pools that the file has declared.
#[derive(Default)]
pub(crate) struct AppliedFile {
    thresholds_from_code: Thresholds,
    document: Mutex<Arc<Document>>,
    declared: Mutex<Vec<(Arc<Registration>, Owner)>>,
    /// Tables that have been for a registered pool. They declare none when that has terminated.
    registered_names: Mutex<BTreeSet<String>>,
}

impl AppliedFile {
    pub(super) fn new(thresholds_from_code: Thresholds) -> Self {
        Self {
            thresholds_from_code,
            ..Self::default()
        }
    }

    /// Call it with the change lock.
    pub(super) fn apply(&self, registry: &Registry, new: Document) -> Result<(), FileError> {
        let old = Arc::clone(&self.document.lock());
        let names: BTreeSet<_> = new
            .content
            .pools
            .keys()
            .chain(old.content.pools.keys())
            .collect();
        let (mut plans, mut built) = (Vec::new(), Vec::new());
        for name in names.into_iter().filter(|name| !new.agrees_on(name, &old)) {
            let sections = [&old, &new].map(|document| document.content.pools.get(name));
            let plan = self.plan(registry, name, sections, &mut built);
            plans.extend(plan.map_err(|cause| new.error_in_pool(name, cause))?);
        }
        commit(&plans, Source::File)
            .map_err(|(plan, cause)| new.error_in_pool(&plan.pool.name, cause))?;

        for (registration, owner) in built {
            log_event!(info, pool = registration.name, kind = %registration.target.kind(), "pool declared");
            self.declared
                .lock()
                .push((Arc::clone(&registration), owner));
            registry.insert(registration);
        }
        let thresholds = new.content.alarms.clone().or(&self.thresholds_from_code);
        let before = mem::replace(&mut *registry.context.thresholds.lock(), thresholds.clone());
        registry
            .all()
            .iter()
            .for_each(|registration| registration.update_interrupts());
        let differences = differences("alarms.", &before.entries(), &thresholds.entries());
        for pool in registry.all() {
            let mut configured = pool.configured.lock();
            for it in &differences {
                if let Some(before) = configured.get_mut(&it.key).filter(|it| it.is_inherited) {
                    before.value = it.new.clone();
                }
            }
        }
        if !differences.is_empty() {
            let (source, changes) = (Source::File, describe(&differences));
            let event = Event::new(
                None,
                EventKind::Change {
                    source,
                    differences,
                },
            );
            registry.context.events.add(event);
            log_event!(info, source = source.name(), "settings changed: {changes}");
        }
        let names = old.content.pools.keys();
        let removed = names.filter(|&name| !new.content.pools.contains_key(name));
        for pool in removed.filter_map(|name| registry.get(name)) {
            if self.has_declared(&pool) {
                let note = "the pool is not in the file; it goes on as it is";
                pool.record(EventKind::Note(note.to_owned()));
                log_event!(warn, pool = pool.name, "{note}");
            }
        }
        *self.document.lock() = Arc::new(new);
        Ok(())
    }

    /// Gives a pool that is being registered its table, if there is one.
    pub(crate) fn apply_to_new(&self, registration: &Arc<Registration>) -> Result<(), ConfigError> {
        let document = Arc::clone(&self.document.lock());
        let Some(section) = document.content.pools.get(&registration.name) else {
            return Ok(());
        };
        self.registered_names
            .lock()
            .insert(registration.name.clone());
        let tuned = tuning::tune(registration, section.clone(), Source::File);
        tuned.map_err(|cause| {
            ConfigError::new(
                document
                    .error_in_pool(&registration.name, cause)
                    .to_string(),
            )
        })
    }

    fn plan(
        &self,
        registry: &Registry,
        name: &str,
        [old, new]: [Option<&Settings>; 2],
        built: &mut Vec<(Arc<Registration>, Owner)>,
    ) -> Result<Option<Plan>, ConfigError> {
        match (registry.get(name), new) {
            (Some(registration), _) if !self.has_declared(&registration) => {
                self.registered_names.lock().insert(name.to_owned());
                let none = Settings::new();
                for_registered(&registration, old.unwrap_or(&none), new.unwrap_or(&none)).map(Some)
            }
            (Some(registration), Some(section)) => for_declared(&registration, section).map(Some),
            (_, None) => Ok(None),
            (None, Some(section)) => {
                let kind = match section.kind {
                    Some(Origin::Built(kind)) => kind,
                    None if !self.registered_names.lock().contains(name) => PoolKind::ThreadPool,
                    _ => return Ok(None),
                };
                let (target, owner) = declare::build(name, kind, section, &registry.context.clock)?;
                let registration =
                    Registration::attach(name.to_owned(), target, &registry.context)?;
                let plan = Plan::new(&registration, section.clone(), &Default::default())?;
                built.push((registration, owner));
                Ok(Some(plan))
            }
        }
    }

    /// Whether the file declared this pool and no longer has it, so that a restart would not build it.
    #[cfg(feature = "console")]
    pub(crate) fn has_dropped(&self, pool: &Arc<Registration>) -> bool {
        let is_listed = self.document.lock().content.pools.contains_key(&pool.name);
        !is_listed && self.has_declared(pool)
    }

    /// Drops the declared pools that the program has shut down.
    pub(crate) fn release_terminated(&self) {
        let mut declared = self.declared.lock();
        let ended: Vec<_>;
        (ended, *declared) = (declared.drain(..)).partition(|(_, pool)| pool.is_terminated());
        // Dropping a pool joins its threads, so not under the lock.
        drop(declared);
        drop(ended);
    }

    pub(crate) fn close_pools(&self) {
        let declared = mem::take(&mut *self.declared.lock());
        drop(declared);
    }

    fn has_declared(&self, registration: &Arc<Registration>) -> bool {
        self.declared
            .lock()
            .iter()
            .any(|(ours, _)| Arc::ptr_eq(ours, registration))
    }
}

/// The change for a pool that the file built. A key that the table leaves out gets its default.
fn for_declared(registration: &Arc<Registration>, section: &Settings) -> Result<Plan, ConfigError> {
    let (fresh, _owner) = declare::build(
        &registration.name,
        registration.target.kind(),
        section,
        &registration.context.clock,
    )?;
    let sizes_itself = section.sizing_bounds().is_some();
    let defaults = fresh
        .settings()
        .retain(|key| !(sizes_itself && SIZES.contains(&key)));
    Plan::new(
        registration,
        section.clone().expanded()?.or(&defaults),
        &Default::default(),
    )
}

/// The change for a pool of the program. Only the keys that leave the file go back to its values.
fn for_registered(
    registration: &Arc<Registration>,
    old: &Settings,
    new: &Settings,
) -> Result<Plan, ConfigError> {
    let fit =
        |section: &Settings| tuning::normalize_sizes(registration.target.kind(), section.clone());
    let (old, new) = (fit(old)?, fit(new)?);
    let (old_keys, old_alarms) = (old.entries(), old.alarms.entries());
    let restored = registration
        .as_registered
        .clone()
        .retain(|key| match SIZES.contains(&key) {
            true if new.sizing_bounds().is_some() => false,
            true if old.sizing_bounds().is_some() => true,
            _ => old_keys.contains_key(key),
        });
    let thresholds = registration
        .thresholds
        .lock()
        .clone()
        .retain(|key| !old_alarms.contains_key(key));
    Plan::new(registration, new.or(&restored), &thresholds)
}
