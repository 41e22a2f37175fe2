//! Writing what a step led to, as FORMAT.md says.

use crate::snapshot::{Activity, PoolSnapshot, SchedulerSnapshot, Snapshot};
use executor_core::RunState;
use std::fmt::Display;

/// The step's outcome, followed by sections of fields.
pub(crate) fn observation(outcome: &str, snapshot: &Snapshot) -> String {
    let sections = match snapshot {
        Snapshot::Pool(pool) => of_pool(pool),
        Snapshot::Scheduler(scheduler) => of_scheduler(scheduler),
        Snapshot::Stages(graph) => {
            let stages = graph.stages.iter();
            join(stages.map(|it| format!("{}={}", it.name, it.state())), " ")
        }
    };
    join([outcome, &sections], " | ")
}

fn of_pool(
    PoolSnapshot {
        activity, queue, ..
    }: &PoolSnapshot,
) -> String {
    let counts = [
        format!("size={}", activity.stats.pool_size),
        format!("active={}", activity.stats.active),
        format!("largest={}", activity.stats.largest_pool_size),
        format!("completed={}", activity.stats.completed),
    ];
    let tasks = [
        list("busy", &activity.busy),
        list("queue", queue),
        list("interrupted", &activity.interrupted),
    ];
    sections(activity, &counts, &tasks)
}

fn of_scheduler(scheduler: &SchedulerSnapshot) -> String {
    let activity = &scheduler.activity;
    let order = scheduler.begun.iter().filter(|_| scheduler.threads == 1);
    let started = scheduler.timers.iter().filter(|timer| timer.runs > 0);
    let counts = [
        format!("now={}", scheduler.now),
        format!("queued={}", activity.stats.queued),
    ];
    let tasks = [
        list("order", order.map(|run| run.id)),
        list("runs", started.map(|it| format!("{}:{}", it.id, it.runs))),
        list("busy", &activity.busy),
        list("interrupted", &activity.interrupted),
    ];
    sections(activity, &counts, &tasks)
}

fn sections(activity: &Activity, counts: &[String], tasks: &[String]) -> String {
    let state = match activity.state {
        RunState::Running => "running",
        RunState::Shutdown | RunState::Stop | RunState::Tidying => "shutting-down",
        RunState::Terminated => "terminated",
    };
    let counts = format!("{state} {}", counts.join(" "));
    let fates = (activity.by_fate().into_iter()).map(|(fate, ids)| list(fate.name(), ids));
    join([counts, join(tasks, " "), join(fates, " ")], " | ")
}

/// The field `key=a,b,c`, or nothing if the list is empty.
pub(crate) fn list(key: &str, items: impl IntoIterator<Item: Display>) -> String {
    match join(items, ",") {
        items if items.is_empty() => items,
        items => format!("{key}={items}"),
    }
}

/// Joins the parts that are not empty.
pub(crate) fn join(parts: impl IntoIterator<Item: Display>, separator: &str) -> String {
    let parts = parts.into_iter().map(|part| part.to_string());
    Vec::from_iter(parts.filter(|part| !part.is_empty())).join(separator)
}
