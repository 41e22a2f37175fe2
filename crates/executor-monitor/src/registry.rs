//! The pools by name.

use crate::PoolKind;
use crate::context::MonitorContext;
use crate::events::EventKind;
use crate::pool::{Registration, Target};
use executor_core::ConfigError;
use executor_core::runtime::contain;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) struct Registry {
    pub(crate) context: Arc<MonitorContext>,
    pools: Mutex<BTreeMap<String, Arc<Registration>>>,
    /// Pools that have left, and whose last notices and metrics the next check sends.
    removed: Mutex<Vec<Arc<Registration>>>,
}

impl Registry {
    pub(crate) fn new(context: MonitorContext) -> Self {
        Self {
            context: Arc::new(context),
            pools: Mutex::default(),
            removed: Mutex::default(),
        }
    }

    /// Starts to time a pool whose name is free. Keep the change lock until it is inserted.
    pub(crate) fn attach(
        &self,
        name: String,
        target: Target,
    ) -> Result<Arc<Registration>, ConfigError> {
        if self.get(&name).is_some() {
            return Err(ConfigError::new(format!(
                "the name {name:?} is taken by another pool"
            )));
        }
        Registration::attach(name, target, &self.context)
    }

    pub(crate) fn insert(&self, pool: Arc<Registration>) {
        self.pools.lock().insert(pool.name.clone(), pool);
    }

    /// Returns whether it was still there.
    pub(crate) fn remove(&self, pool: &Arc<Registration>) -> bool {
        let mut pools = self.pools.lock();
        let is_listed = (pools.get(&pool.name)).is_some_and(|it| Arc::ptr_eq(it, pool));
        if is_listed {
            self.removed.lock().extend(pools.remove(&pool.name));
            drop(pools);
            // Detaching a share hashes its key, which is user code.
            pool.detach();
            // Shares come and go all the time.
            if pool.target.kind() != PoolKind::Share {
                pool.record(EventKind::Note("the pool has left the monitor".to_owned()));
            }
        }
        is_listed
    }

    pub(crate) fn take_removed(&self) -> Vec<Arc<Registration>> {
        std::mem::take(&mut self.removed.lock())
    }

    /// No lock is held, since a service's `is_terminated` is user code.
    fn remove_if_terminated(&self, pool: &Arc<Registration>) -> bool {
        let mut has_terminated = false;
        contain(|| has_terminated = pool.target.service().is_terminated());
        if has_terminated {
            self.remove(pool);
        }
        has_terminated
    }

    pub(crate) fn get(&self, name: &str) -> Option<Arc<Registration>> {
        let pool = self.pools.lock().get(name).cloned();
        pool.filter(|pool| !self.remove_if_terminated(pool))
    }

    /// In the order of their names.
    pub(crate) fn all(&self) -> Vec<Arc<Registration>> {
        let mut pools = Vec::from_iter(self.pools.lock().values().cloned());
        pools.retain(|pool| !self.remove_if_terminated(pool));
        pools
    }
}
