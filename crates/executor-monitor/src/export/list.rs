//! The metrics, listed once for the text and the facade. Their names follow Prometheus's conventions.

use crate::{AlarmKind, Histogram, Snapshot};

pub(super) struct Metric<Read> {
    pub(super) name: &'static str,
    pub(super) help: &'static str,
    pub(super) read: Read,
}

/// `None` where a kind of pool has no such thing.
type Gauge = Metric<fn(&Snapshot) -> Option<f64>>;
type Counter = Metric<fn(&Snapshot) -> Option<u64>>;
type Distribution = Metric<fn(&Snapshot) -> &Histogram>;

macro_rules! metrics {
    ($($name:literal, $help:literal, $read:expr;)*) => {
        [$(Metric { name: concat!("executor_pool_", $name), help: $help, read: $read }),*]
    };
}

pub(super) const GAUGES: [Gauge; 13] = metrics! {
    "threads", "Worker threads.", |pool| number(pool.stats.pool_size);
    "active_threads", "Workers that are running a task.", |pool| number(pool.stats.active);
    "largest_threads", "The most workers that there have been at once.",
        |pool| number(pool.stats.largest_pool_size);
    "core_threads", "Workers that are kept when idle.", |pool| number(pool.settings.core_threads?);
    "max_threads", "Workers that there may be.", |pool| number(pool.settings.max_threads?);
    "activity_ratio", "Busy workers over the most allowed.", |pool| pool.activity;
    "queued_tasks", "Tasks that are waiting for a worker.", |pool| number(pool.stats.queued);
    "queue_capacity", "Tasks that the queue may hold.", |pool| number(pool.settings.queue_capacity?);
    "queue_fill_ratio", "The share of the queue's capacity that is in use.", |pool| pool.queue_fill;
    "max_running_tasks", "Tasks of a share that may run at once.", |pool| number(pool.settings.max_running?);
    "weight", "A share's weight.", |pool| pool.settings.weight.map(f64::from);
    "pending_timers", "Timers that are not due yet.", |pool| number(pool.pending_timers?);
    "longest_running_seconds", "The age of the oldest task in progress.",
        |pool| Some(pool.longest_running.as_secs_f64());
};

pub(super) const COUNTERS: [Counter; 7] = metrics! {
    "submitted_tasks_total", "Tasks that were accepted.", |pool| Some(pool.stats.submitted);
    "completed_tasks_total", "Tasks that ran and ended in any way.", |pool| Some(pool.stats.completed);
    "rejected_tasks_total", "Tasks that were refused, or handed to a policy other than waiting.",
        |pool| Some(pool.stats.rejected);
    "expired_tasks_total", "Tasks whose deadline or queue timeout passed before they started.",
        |pool| Some(pool.stats.expired);
    "shed_tasks_total", "Stale tasks that were dropped under overload.", |pool| Some(pool.stats.shed);
    "panics_total", "Panics in tasks, hooks and destructors.", |pool| Some(pool.stats.panicked);
    "steals_total", "Work that idle threads took from others.", |pool| pool.steals;
};

pub(super) const DISTRIBUTIONS: [Distribution; 2] = metrics! {
    "queue_wait_seconds", "From a task's submission, or a timer's deadline, to its start.",
        |pool| &pool.queue_wait;
    "run_seconds", "From a task's start to its end.", |pool| &pool.run_time;
};

/// Gauges with a second label, which are 1 where it applies.
type Flags = Metric<fn(&Snapshot) -> Vec<(&'static str, String, bool)>>;

pub(super) const FLAGS: [Flags; 2] = metrics! {
    "info", "Is 1, with the pool's kind as a label.", |pool| vec![("kind", pool.kind.to_string(), true)];
    "alarm_firing", "Is 1 while the alarm fires, silenced or not.", |pool| {
        let fires = |kind| pool.alarms.iter().any(|alarm| alarm.kind == kind);
        AlarmKind::ALL.map(|kind| ("alarm", kind.to_string(), fires(kind))).into()
    };
};

pub(super) const FILE_REFUSED: Metric<fn(bool) -> f64> = Metric {
    name: "executor_monitor_file_refused",
    help: "Is 1 while the configuration file is refused, and older settings are in force.",
    read: f64::from,
};

fn number(count: usize) -> Option<f64> {
    Some(match count {
        usize::MAX => f64::INFINITY,
        _ => count as f64,
    })
}
