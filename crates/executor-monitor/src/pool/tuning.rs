//! Changing pools, whole or not at all: first [`Plan`] each change, then [`commit`] them all.
//!
//! The caller holds the monitor's change lock from the first step to the last.

use super::registration::{Configured, Registration, Sizer};
use super::self_sizing;
use super::target::Target;
use crate::events::{EventKind, Source};
use crate::settings::{Origin, describe};
use crate::{PoolKind, Settings, Thresholds};
use executor_core::ConfigError;
use executor_core::runtime::log_event;
use std::sync::Arc;

/// A change that has been checked.
pub(crate) struct Plan {
    pub(crate) pool: Arc<Registration>,
    old: Settings,
    /// Differs from `old` in the sizes of a self-sizing pool.
    old_chosen: Settings,
    change: Settings,
    /// All of the pool's own, and not only those that change.
    thresholds: Thresholds,
}

/// Plans and commits one change.
pub(crate) fn tune(
    pool: &Arc<Registration>,
    change: Settings,
    source: Source,
) -> Result<(), ConfigError> {
    let _changing = pool.context.change_lock.lock();
    let thresholds = pool.thresholds.lock().clone();
    let plan = Plan::new(pool, change, &thresholds)?;
    commit(&[plan], source).map_err(|(_, error)| error)
}

impl Plan {
    /// `thresholds` are those of the pool's own that stay, unless the change sets them.
    pub(crate) fn new(
        pool: &Arc<Registration>,
        change: Settings,
        thresholds: &Thresholds,
    ) -> Result<Self, ConfigError> {
        if !pool.is_attached() {
            return Err(ConfigError::new("the pool has left its monitor"));
        }
        pool.record_direct_changes();
        let (target, old, old_chosen) = (&pool.target, pool.settings(), pool.chosen_settings());
        let mut change = normalize_sizes(target.kind(), change)?;
        check_keys(target, &old, &change)?;
        change.alarms.validate()?;
        bring_within_bounds(target, &old, &mut change)?;
        restore_fixed_sizes(&old, &old_chosen, &mut change);
        target.check(&change)?;
        change
            .queue_capacity
            .take_if(|new| old.queue_capacity == Some(*new));
        change
            .queue_timeout
            .take_if(|new| old.queue_timeout == Some(*new));
        change.shedding.take_if(|new| old.shedding == Some(*new));
        if change.queue_timeout.is_some_and(|it| it.is_zero()) {
            return Err(ConfigError::new(
                "queue_timeout is 0, so every task would expire; for no timeout, give \"never\"",
            ));
        }
        let zeros = [
            ("queue_capacity", change.queue_capacity == Some(0)),
            ("max_running", change.max_running == Some(0)),
            ("weight", change.weight == Some(0)),
        ];
        if let Some((key, _)) = zeros.into_iter().find(|&(_, is_zero)| is_zero) {
            return Err(ConfigError::new(format!("{key} is 0; make it at least 1")));
        }
        Ok(Self {
            pool: Arc::clone(pool),
            old_chosen,
            thresholds: change.alarms.clone().or(thresholds),
            old,
            change,
        })
    }

    fn set_capacity(&self, capacity: Option<usize>) -> Result<(), ConfigError> {
        let capacity = self.change.queue_capacity.and(capacity);
        capacity.map_or(Ok(()), |it| self.pool.target.set_queue_capacity(it))
    }

    fn finish(&self, source: Source) -> Result<(), ConfigError> {
        let pool = &self.pool;
        pool.target.apply(&self.change)?;
        let old_thresholds =
            std::mem::replace(&mut *pool.thresholds.lock(), self.thresholds.clone());
        pool.update_interrupts();
        let sizing = self.change.self_sizing;
        if let Some(sizing) = sizing.filter(|&it| Some(it) != self.old.self_sizing) {
            *pool.sizer.lock() = sizing.bounds().and_then(|bounds| {
                Some(Sizer {
                    timer: self_sizing::start(pool, bounds.clone())?,
                    bounds,
                    fixed_sizes: (self.old_chosen.core_threads, self.old_chosen.max_threads),
                })
            });
        }
        self.record(source, &old_thresholds);
        Ok(())
    }

    /// Logs the change, and keeps the values to which the console can reset the pool.
    fn record(&self, source: Source, old_thresholds: &Thresholds) {
        let (pool, chosen) = (&self.pool, self.pool.chosen_settings());
        let mut configured = pool.configured.lock();
        if source == Source::Http {
            for it in self.old_chosen.differences_to(&chosen) {
                let threshold = it.key.strip_prefix("alarms.");
                let before = configured.entry(it.key.clone()).or_insert(Configured {
                    value: it.old,
                    is_inherited: threshold
                        .is_some_and(|key| !old_thresholds.entries().contains_key(key)),
                });
                if before.value != it.new {
                    continue;
                }
                // A threshold that has been reset follows the monitor's again.
                if before.is_inherited {
                    let mut own = pool.thresholds.lock();
                    *own = own.clone().retain(|key| Some(key) != threshold);
                }
                configured.remove(&it.key);
            }
        } else {
            let changed = self.old_chosen.differences_to(&chosen).into_iter();
            let given = self.change.dotted_entries().map(|(key, _)| key);
            (changed.map(|it| it.key).chain(given)).for_each(|key| _ = configured.remove(&key));
        }
        drop(configured);
        *pool.last_seen.lock() = chosen.alarms(Thresholds::new());

        let differences = self.old.differences_to(&pool.settings());
        if !differences.is_empty() {
            let changes = describe(&differences);
            pool.record(EventKind::Change {
                source,
                differences,
            });
            log_event!(
                info,
                pool = pool.name,
                source = source.name(),
                "settings changed: {changes}"
            );
        }
    }
}

/// Applies all the plans, or none and says which was refused.
///
/// Only a queue knows which capacities it takes, so those go first and are undone at a refusal. The
/// rest has been checked, and fails only if the program changes the pool at the same time.
pub(crate) fn commit(plans: &[Plan], source: Source) -> Result<(), (&Plan, ConfigError)> {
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

/// Expands `threads`, and makes both sizes equal for the kinds that have only one.
pub(crate) fn normalize_sizes(kind: PoolKind, change: Settings) -> Result<Settings, ConfigError> {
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
        let message = match old.get(key) {
            None => format!("{key} is not a setting of a {kind}"),
            Some(old) if *old != new && target.fixed_keys().contains(&key) => {
                format!("{key} of a {kind} cannot change once it is built; it is {old}")
            }
            Some(_) => continue,
        };
        return Err(ConfigError::new(message));
    }
    Ok(())
}

/// If the pool is to size itself, checks the bounds and has the change bring it within them.
fn bring_within_bounds(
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
    target.check(&of_size(max)).map_err(|_| {
        ConfigError::new(format!(
            "self_sizing is up to {max} threads, which no pool can have"
        ))
    })?;
    let size = old.core_threads.unwrap_or(min).clamp(min, max);
    (change.core_threads, change.max_threads) = (Some(size), Some(size));
    Ok(())
}

/// If self-sizing is being turned off, adds the sizes from before that the change does not give.
fn restore_fixed_sizes(old: &Settings, chosen: &Settings, change: &mut Settings) {
    let is_turned_off = change.self_sizing.is_some_and(|it| it.bounds().is_none());
    if is_turned_off && old.sizing_bounds().is_some() {
        let max = (change.max_threads).or(chosen.max_threads.max(change.core_threads));
        change.core_threads = change.core_threads.or(chosen.core_threads.min(max));
        change.max_threads = max;
    }
}
