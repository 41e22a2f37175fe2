//! From one version of the file to the next, for all its pools or for none.
//!
//! A table that has not changed is left alone, so an edit elsewhere undoes no tuning from code or the
//! console. One that has changed leaves its pool as a restart would.

use super::declare::{self, Owner};
use super::document::Document;
use super::{FileError, Source};
use crate::pool::Entry;
use crate::pool::tuning::{Plan, commit};
use crate::registry::Registry;
use crate::settings::{Origin, differences};
use crate::{PoolKind, Settings};
use executor_core::ConfigError;
use std::collections::BTreeSet;
use std::sync::Arc;

const SOURCE: &str = "file";
const SIZES: [&str; 2] = ["core_threads", "max_threads"];

impl Source {
    /// The caller holds the turn to make changes.
    pub(super) fn apply(&self, registry: &Registry, new: Document) -> Result<(), FileError> {
        let old = Arc::clone(&self.applied.lock());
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
            plans.extend(plan.map_err(|cause| new.blame_pool(name, cause))?);
        }
        commit(&plans, SOURCE).map_err(|(plan, cause)| new.blame_pool(&plan.entry.name, cause))?;

        for (entry, owner) in built {
            tracing::info!(pool = entry.name, kind = %entry.target.kind(), "pool declared");
            self.declared.lock().push((Arc::clone(&entry), owner));
            registry.insert(entry);
        }
        let thresholds = new.content.alarms.clone().or(&self.thresholds_from_code);
        let before = std::mem::replace(&mut *registry.common.thresholds.lock(), thresholds.clone());
        registry.all().iter().for_each(|entry| entry.arm_probe());
        let changes = differences("alarms.", &before.entries(), &thresholds.entries()).join(", ");
        if !changes.is_empty() {
            tracing::info!(source = SOURCE, "settings changed: {changes}");
        }
        *self.applied.lock() = Arc::new(new);
        Ok(())
    }

    /// Gives a pool that is being registered its table, if there is one.
    pub(crate) fn welcome(&self, entry: &Arc<Entry>) -> Result<(), ConfigError> {
        let document = Arc::clone(&self.applied.lock());
        let Some(section) = document.content.pools.get(&entry.name) else {
            return Ok(());
        };
        self.programs_names.lock().insert(entry.name.clone());
        let tuned = entry.tune(section.clone(), SOURCE);
        tuned.map_err(|cause| ConfigError::new(document.blame_pool(&entry.name, cause).to_string()))
    }

    fn plan(
        &self,
        registry: &Registry,
        name: &str,
        [old, new]: [Option<&Settings>; 2],
        built: &mut Vec<(Arc<Entry>, Owner)>,
    ) -> Result<Option<Plan>, ConfigError> {
        match (registry.get(name), new) {
            (Some(entry), _) if !self.has_declared(&entry) => {
                self.programs_names.lock().insert(name.to_owned());
                let none = Settings::new();
                for_registered(&entry, old.unwrap_or(&none), new.unwrap_or(&none)).map(Some)
            }
            (Some(entry), Some(section)) => for_declared(&entry, section).map(Some),
            (Some(_), None) => {
                tracing::warn!(
                    pool = name,
                    "the pool is not in the file; it goes on as it is"
                );
                Ok(None)
            }
            (None, None) => Ok(None),
            (None, Some(section)) => {
                let kind = match section.kind {
                    Some(Origin::Built(kind)) => kind,
                    None if !self.programs_names.lock().contains(name) => PoolKind::ThreadPool,
                    _ => return Ok(None),
                };
                let (target, owner) = declare::build(name, kind, section, &registry.common.clock)?;
                let entry = Entry::attach(name.to_owned(), target, &registry.common)?;
                let plan = Plan::new(&entry, section.clone(), &Default::default())?;
                built.push((entry, owner));
                Ok(Some(plan))
            }
        }
    }

    fn has_declared(&self, entry: &Arc<Entry>) -> bool {
        self.declared
            .lock()
            .iter()
            .any(|(ours, _)| Arc::ptr_eq(ours, entry))
    }
}

/// The table is all there is to say: what it leaves out is what a new pool would have.
fn for_declared(entry: &Arc<Entry>, section: &Settings) -> Result<Plan, ConfigError> {
    let (twin, _owner) = declare::build(
        &entry.name,
        entry.target.kind(),
        section,
        &entry.common.clock,
    )?;
    let sizes_itself = section.sizing_bounds().is_some();
    let defaults = twin
        .settings()
        .retain(|key| !(sizes_itself && SIZES.contains(&key)));
    Plan::new(
        entry,
        section.clone().expanded()?.or(&defaults),
        &Default::default(),
    )
}

/// The program has a say too, so only the keys that leave the file go back to what it had set.
fn for_registered(entry: &Arc<Entry>, old: &Settings, new: &Settings) -> Result<Plan, ConfigError> {
    let fit =
        |section: &Settings| crate::pool::tuning::fit_sizes(entry.target.kind(), section.clone());
    let (old, new) = (fit(old)?, fit(new)?);
    let (old_keys, old_alarms) = (old.entries(), old.alarms.entries());
    let restored = entry
        .as_registered
        .clone()
        .retain(|key| match SIZES.contains(&key) {
            true if new.sizing_bounds().is_some() => false,
            true if old.sizing_bounds().is_some() => true,
            _ => old_keys.contains_key(key),
        });
    let thresholds = entry
        .thresholds
        .lock()
        .clone()
        .retain(|key| !old_alarms.contains_key(key));
    Plan::new(entry, new.or(&restored), &thresholds)
}
