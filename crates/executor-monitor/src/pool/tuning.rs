//! Changing pools, whole or not at all: first [`Plan`] each change, then [`commit`] them all.
//!
//! The caller holds [`Common::changing`](crate::registry::Common) from the first to the last.

use super::{Entry, Target};
use crate::settings::{Origin, differences};
use crate::sizing::Sizer;
use crate::{PoolKind, Settings, Thresholds};
use executor_core::ConfigError;
use executor_forkjoin::ForkJoinHandle;
use std::sync::Arc;

/// A change that has been checked.
pub(crate) struct Plan {
    pub(crate) entry: Arc<Entry>,
    old: Settings,
    change: Settings,
    /// All of the pool's own, and not only those that change.
    thresholds: Thresholds,
}

/// Writes a change into a thread pool's settings, whose type has no public name.
macro_rules! writing {
    ($change:expr) => {
        |pool| {
            let change: &Settings = $change;
            pool.core = change.core_threads.unwrap_or(pool.core);
            pool.max = change.max_threads.unwrap_or(pool.max);
            pool.keep_alive = change.keep_alive.unwrap_or(pool.keep_alive);
            pool.core_timeout = change.allow_core_timeout.unwrap_or(pool.core_timeout);
            if let Some(policy) = &change.rejection_policy {
                pool.policy = policy.clone();
            }
        }
    };
}

impl Entry {
    /// Plans and commits one change.
    pub(crate) fn tune(
        self: &Arc<Self>,
        change: Settings,
        source: &str,
    ) -> Result<(), ConfigError> {
        let _changing = self.common.changing.lock();
        let thresholds = self.thresholds.lock().clone();
        let plan = Plan::new(self, change, &thresholds)?;
        commit(&[plan], source).map_err(|(_, error)| error)
    }
}

impl Plan {
    /// `thresholds` are those of the pool's own that stay, unless the change sets them.
    pub(crate) fn new(
        entry: &Arc<Entry>,
        change: Settings,
        thresholds: &Thresholds,
    ) -> Result<Self, ConfigError> {
        if !entry.is_attached() {
            return Err(ConfigError::new("the pool has left its monitor"));
        }
        let (target, old) = (&entry.target, entry.settings());
        let mut change = fit_sizes(target.kind(), change)?;
        check_keys(target, &old, &change)?;
        change.alarms.validate()?;
        fit_self_sizing(target, &old, &mut change)?;
        check_values(target, &change)?;
        change
            .queue_capacity
            .take_if(|new| old.queue_capacity == Some(*new));
        if change.queue_capacity == Some(0) {
            return Err(ConfigError::new("queue_capacity is 0; make it at least 1"));
        }
        Ok(Self {
            entry: Arc::clone(entry),
            thresholds: change.alarms.clone().or(thresholds),
            old,
            change,
        })
    }

    fn set_capacity(&self, capacity: Option<usize>) -> Result<(), ConfigError> {
        match (
            self.entry.target.foundation(),
            self.change.queue_capacity.and(capacity),
        ) {
            (Some(pool), Some(capacity)) => pool.0.set_queue_capacity(capacity),
            _ => Ok(()),
        }
    }

    fn finish(&self, source: &str) -> Result<(), ConfigError> {
        let entry = &self.entry;
        apply(&entry.target, &self.change)?;
        *entry.thresholds.lock() = self.thresholds.clone();
        entry.arm_probe();
        if let Some(sizing) = self
            .change
            .self_sizing
            .filter(|&it| Some(it) != self.old.self_sizing)
        {
            let sizer = sizing
                .bounds()
                .and_then(|bounds| Sizer::start(entry, bounds));
            *entry.sizer.lock() = sizer;
        }

        let (old, new) = (&self.old, entry.settings());
        let mut changes = differences("", &old.entries(), &new.entries());
        changes.extend(differences(
            "alarms.",
            &old.alarms.entries(),
            &new.alarms.entries(),
        ));
        if !changes.is_empty() {
            let changes = changes.join(", ");
            tracing::info!(pool = entry.name, source, "settings changed: {changes}");
        }
        Ok(())
    }
}

/// Applies all the plans, or none and says which is to blame.
///
/// Only a queue knows which capacities it takes, so those go first and are undone at a refusal. The
/// rest has been checked, and fails only if the program changes the pool behind the monitor's back.
pub(crate) fn commit<'a>(plans: &'a [Plan], source: &str) -> Result<(), (&'a Plan, ConfigError)> {
    let undo = |plans: &[Plan]| {
        for plan in plans {
            _ = plan.set_capacity(plan.old.queue_capacity);
        }
    };
    for (done, plan) in plans.iter().enumerate() {
        let outcome = plan.set_capacity(plan.change.queue_capacity);
        outcome
            .inspect_err(|_| undo(&plans[..done]))
            .map_err(|error| (plan, error))?;
    }
    for (done, plan) in plans.iter().enumerate() {
        let outcome = plan.finish(source);
        outcome
            .inspect_err(|_| undo(&plans[done..]))
            .map_err(|error| (plan, error))?;
    }
    Ok(())
}

/// Sets all but the capacity, in one step.
pub(crate) fn apply(target: &Target, change: &Settings) -> Result<(), ConfigError> {
    match (target, target.foundation(), change.max_threads) {
        (_, Some(pool), _) => pool.tune(writing!(change)),
        (Target::ForkJoin(pool), _, Some(size)) => pool.set_parallelism(size),
        _ => Ok(()),
    }
}

fn check_values(target: &Target, change: &Settings) -> Result<(), ConfigError> {
    match (target, target.foundation(), change.max_threads) {
        (_, Some(pool), _) => pool.check(writing!(change)),
        (Target::ForkJoin(_), _, Some(size)) => ForkJoinHandle::check_parallelism(size),
        _ => Ok(()),
    }
}

/// Puts the sizes as this kind of pool has them.
pub(crate) fn fit_sizes(kind: PoolKind, change: Settings) -> Result<Settings, ConfigError> {
    let change = change.expanded()?;
    let has_one_size = matches!(kind, PoolKind::Scheduler | PoolKind::ForkJoin);
    match (change.core_threads, change.max_threads) {
        _ if !has_one_size => Ok(change),
        (Some(core), Some(max)) if core != max => Err(ConfigError::new(format!(
            "core_threads ({core}) and max_threads ({max}) differ, but a {kind} has one size"
        ))),
        (Some(size), _) | (_, Some(size)) => Ok(change.core_threads(size).max_threads(size)),
        (None, None) => Ok(change),
    }
}

fn check_keys(target: &Target, old: &Settings, change: &Settings) -> Result<(), ConfigError> {
    let (kind, old) = (target.kind(), old.entries());
    if matches!(change.kind, Some(Origin::Built(wanted)) if wanted != kind) {
        return Err(ConfigError::new(format!(
            "kind cannot change: the pool is a {kind}"
        )));
    }
    for (key, new) in change.entries() {
        let complaint = match old.get(key) {
            None => format!("{key} is not a setting of a {kind}"),
            Some(old) if *old != new && target.fixed_keys().contains(&key) => {
                format!("{key} of a {kind} cannot change once it is built; it is {old}")
            }
            Some(_) => continue,
        };
        return Err(ConfigError::new(complaint));
    }
    Ok(())
}

/// If the pool is to size itself, checks the bounds and has the change bring it within them.
fn fit_self_sizing(
    target: &Target,
    old: &Settings,
    change: &mut Settings,
) -> Result<(), ConfigError> {
    let Some(bounds) = change.clone().or(old).sizing_bounds() else {
        return Ok(());
    };
    let (min, max) = bounds.into_inner();
    if change.sets_size() {
        return Err(ConfigError::new(
            "self_sizing is on, and chooses the number of threads; change its bounds, or turn it off",
        ));
    }
    let of_size = |size| Settings::new().core_threads(size).max_threads(size);
    if min == 0 || min > max {
        return Err(ConfigError::new(format!(
            "self_sizing is from {min} to {max} threads; it must start at 1 or more, and not end \
             before that"
        )));
    }
    check_values(target, &of_size(max)).map_err(|_| {
        ConfigError::new(format!(
            "self_sizing is up to {max} threads, which no pool can have"
        ))
    })?;
    let size = old.core_threads.unwrap_or(min).clamp(min, max);
    (change.core_threads, change.max_threads) = (Some(size), Some(size));
    Ok(())
}
