//! Following the shares of one executor as they come and go.

use crate::pool::{Registration, ShareHandle, Target};
use crate::registry::Registry;
use executor_core::runtime::log_event;
use executor_core::{ConfigError, Shares};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::hash::Hash;
use std::sync::Arc;

/// Each share costs a history and a set of metrics, and keys are not bounded.
const MOST_SHARES: usize = 256;

pub(crate) struct ShareGroup {
    pub(crate) name: String,
    /// The shares that exist now, with the names that they have in the monitor.
    list: Box<dyn Fn() -> Vec<(String, ShareHandle)> + Send>,
    members: BTreeMap<String, Arc<Registration>>,
    /// Whether the last update left a share out, which is logged only when it begins.
    is_incomplete: bool,
}

impl ShareGroup {
    pub(crate) fn new<K>(name: String, shares: Shares<K>) -> Self
    where
        K: Clone + Display + Hash + Eq + Send + Sync + 'static,
    {
        let prefix = name.clone();
        let list = move || {
            let keys = shares.list().into_iter().map(|share| share.key().clone());
            let named = |key: K| {
                (
                    format!("{prefix}/{key}"),
                    ShareHandle::weak(shares.clone(), key),
                )
            };
            keys.map(named).collect()
        };
        Self {
            name,
            list: Box::new(list),
            members: BTreeMap::new(),
            is_incomplete: false,
        }
    }

    /// Removes the shares that have been forgotten, and has `register` add the new ones.
    pub(crate) fn update(
        &mut self,
        registry: &Registry,
        register: impl Fn(String, Target) -> Result<Arc<Registration>, ConfigError>,
    ) {
        self.members.retain(|_, pool| {
            // A share that was forgotten and made again has no observer, and has lost its settings.
            let is_same = matches!(&pool.target, Target::Share(share)
                if share.get().is_some_and(|it| !it.observe(Some(pool.timer.clone()))));
            if !is_same {
                pool.target.stop_observing();
                registry.remove(pool);
            }
            is_same
        });
        let mut failure = None;
        for (name, share) in (self.list)() {
            if self.members.contains_key(&name) {
                continue;
            }
            let outcome = match self.members.len() {
                MOST_SHARES => Err(ConfigError::new(format!(
                    "the limit is {MOST_SHARES} shares"
                ))),
                _ => register(name.clone(), Target::Share(share)),
            };
            match outcome {
                Ok(pool) => _ = self.members.insert(name, pool),
                Err(cause) => failure = Some((name, cause)),
            }
        }
        let was_incomplete = std::mem::replace(&mut self.is_incomplete, failure.is_some());
        if let Some((pool, cause)) = failure.filter(|_| !was_incomplete) {
            log_event!(warn, pool, "the share is not monitored: {cause}");
        }
    }

    pub(crate) fn remove_members(self, registry: &Registry) {
        self.members
            .values()
            .for_each(|pool| _ = registry.remove(pool));
    }
}
