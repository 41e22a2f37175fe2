//! A pool's settings, and changes to them.

use super::formats::{
    Bound, Count, Flag, Format, Order, Policy, SheddingOrOff, Sizing, Time, Weight,
};
use super::keys::keys;
use super::{Difference, RawValue, SelfSizing, Thresholds, differences};
use crate::PoolKind;
use executor_core::{ConfigError, Shedding};
use executor_pool::{Growth, RejectionPolicy};
use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

keys! {
    /// A pool's settings, or a change to them. The names are also the keys of the file and of JSON.
    ///
    /// In a change, what is `None` stays as it is. In a pool's own settings, `None` is what its kind
    /// does not have.
    ///
    /// ```
    /// use executor_monitor::{RejectionPolicy, Settings};
    ///
    /// let change = Settings::new().max_threads(37).rejection_policy(RejectionPolicy::Block);
    /// assert_eq!((change.core_threads, change.max_threads), (None, Some(37)));
    /// ```
    pub struct Settings {
        /// In a change, the core and the maximum size alike.
        threads: usize as Count by "Count::deserialize",
        /// How many workers are kept. A scheduler and a fork-join pool have one size, which either
        /// this or the maximum sets.
        core_threads: usize as Count by "Count::deserialize",
        /// How many workers there may be; `usize::MAX` is no bound.
        max_threads: usize as Bound by "Bound::deserialize",
        /// How long a surplus worker may be idle; `Duration::MAX` is for ever.
        keep_alive: Duration as Time by "Time::deserialize",
        /// Whether core workers retire too.
        allow_core_timeout: bool as Flag by "Flag::deserialize",
        /// The queue's bound; `usize::MAX` is none.
        queue_capacity: usize as Bound by "Bound::deserialize",
        /// What happens to a task when the pool is full.
        rejection_policy: RejectionPolicy as Policy by "Policy::deserialize",
        /// Whether the pool queues or grows first. It is fixed once the pool is built.
        growth: Growth as Order by "Order::deserialize",
        /// Whether the monitor chooses the number of threads.
        self_sizing: SelfSizing as Sizing by "Sizing::deserialize",
        /// How long a task may wait before it expires; `Duration::MAX` is for ever. A share with no
        /// timeout of its own has that of the executor underneath.
        queue_timeout: Duration as Time by "Time::deserialize",
        /// When stale tasks are shed; the inner `None` is off. A share for which it is off has that
        /// of the executor underneath.
        shedding: Option<Shedding> as SheddingOrOff by "SheddingOrOff::deserialize",
        /// How many of a share's tasks may run at once; `usize::MAX` is no limit.
        max_running: usize as Bound by "Bound::deserialize",
        /// A share's part of the workers' time, relative to the other shares.
        weight: u32 as Weight by "Weight::deserialize",
        ..
        /// The pool's thresholds. Those that a pool has never been given are the monitor's.
        pub alarms: Thresholds,
        #[serde(deserialize_with = "Origin::deserialize")]
        pub(crate) kind: Option<Origin>,
    }
}

impl Settings {
    /// Thresholds for this pool alone.
    pub fn alarms(mut self, thresholds: Thresholds) -> Self {
        self.alarms = thresholds;
        self
    }

    /// Puts `threads` into the two sizes that it stands for.
    pub(crate) fn expanded(mut self) -> Result<Self, ConfigError> {
        match self.threads.take() {
            None => Ok(self),
            Some(_) if self.sets_size() => Err(ConfigError::new(
                "threads stands for core_threads and max_threads alike; give it or them, not both",
            )),
            Some(threads) => Ok(self.core_threads(threads).max_threads(threads)),
        }
    }

    /// The keys and thresholds whose values are others in `new`.
    pub(crate) fn differences_to(&self, new: &Self) -> Vec<Difference> {
        let mut found = differences("", &self.entries(), &new.entries());
        found.extend(differences(
            "alarms.",
            &self.alarms.entries(),
            &new.alarms.entries(),
        ));
        found
    }

    /// The keys that are set, with `alarms.` before those of the thresholds.
    pub(crate) fn dotted_entries(&self) -> impl Iterator<Item = (String, RawValue)> {
        let tables = [("", self.entries()), ("alarms.", self.alarms.entries())];
        tables.into_iter().flat_map(|(prefix, entries)| {
            (entries.into_iter()).map(move |(key, value)| (format!("{prefix}{key}"), value))
        })
    }

    pub(crate) fn sets_size(&self) -> bool {
        self.threads
            .or(self.core_threads)
            .or(self.max_threads)
            .is_some()
    }

    pub(crate) fn sizing_bounds(&self) -> Option<RangeInclusive<usize>> {
        self.self_sizing?.bounds()
    }
}

/// What is set, as the lines of a pool's table in the file.
impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.dotted_entries()).try_for_each(|(key, value)| writeln!(f, "{key} = {value}"))
    }
}

/// The file's `kind`: where a pool comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Built(PoolKind),
    /// The program registers it, maybe later.
    Registered,
}

impl Format<Self> for Origin {
    const EXPECTED: &str =
        r#""thread_pool", "scheduler", "fork_join", "thread_per_task" or "registered""#;

    fn read(raw: &RawValue) -> Option<Self> {
        use PoolKind::{ForkJoin, Scheduler, ThreadPerTask, ThreadPool};
        let built = [ThreadPool, Scheduler, ForkJoin, ThreadPerTask].map(Self::Built);
        let mut origins = built.into_iter().chain([Self::Registered]);
        origins.find(|origin| Self::write(origin).word() == raw.word())
    }

    fn write(origin: &Self) -> RawValue {
        match origin {
            Self::Built(kind) => RawValue::Text(kind.to_string()),
            Self::Registered => "registered".into(),
        }
    }
}
