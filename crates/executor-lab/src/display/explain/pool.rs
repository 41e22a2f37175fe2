//! The rules of a pool.

use super::activity::{shared_step, subject, tasks, termination};
use crate::display::count;
use crate::rig::Fate;
use crate::session::Step;
use crate::snapshot::PoolSnapshot;
use executor_core::RunState;

pub(super) fn explain(step: &Step, before: &PoolSnapshot, after: &PoolSnapshot) -> Vec<String> {
    let mut said = shared_step(step, &before.activity, &after.activity);
    said.extend(match step.verb() {
        "execute" | "submit" if step.outcome != "closed" => Some(admission(step, before, after)),
        _ => own_step(step, before, after),
    });
    said.extend(backlog(step, before, after));
    said.extend(departures(before, after));
    said.extend(termination(&before.activity, &after.activity));
    said
}

/// The rules are numbered as in the documentation of `ThreadPoolExecutor`.
fn admission(step: &Step, before: &PoolSnapshot, after: &PoolSnapshot) -> String {
    let (id, size) = (subject(step), before.activity.workers());
    let had = format!("the pool had {}", count(size, "worker"));
    let &PoolSnapshot { core, max, .. } = before;
    let no_room = match before.capacity {
        Some(0) => "no idle worker was waiting",
        _ => "the queue was full",
    };
    let policy = match step.outcome.split_once('=') {
        Some((_, oldest)) => format!("Discard-oldest dropped task {oldest} to queue task {id}."),
        None if step.outcome == "rejected" => format!("Abort handed task {id} back."),
        None if step.outcome == "discarded" => format!("Discard dropped task {id}."),
        None if step.outcome == "caller-ran" => {
            format!("Caller-runs ran task {id} on the thread that offered it.")
        }
        None if after.queue.contains(&id) => {
            return format!(
                "Rule 2, the queue: the pool had reached its core size of {core}, and the queue had room for task {id}."
            );
        }
        None if after.activity.workers() <= size => {
            return format!(
                "Rule 2, the queue: the pool had reached its core size of {core}, so task {id} was offered to the queue. An idle worker took it at once."
            );
        }
        None if size < core => {
            return format!(
                "Rule 1, a core worker: {had}, below its core size of {core}, so task {id} got a new one."
            );
        }
        None if size == 0 => {
            return format!(
                "Rule 1, a first worker: even with a core size of 0, somebody must run task {id}."
            );
        }
        None => {
            return format!(
                "Rule 3, an extra worker: {no_room}, and {had}, below its maximum of {max}. So task {id} got a new one."
            );
        }
    };
    format!("Rule 4, the policy: {no_room}, and {had} with a maximum of {max}. {policy}")
}

fn own_step(step: &Step, before: &PoolSnapshot, after: &PoolSnapshot) -> Option<String> {
    let (id, &PoolSnapshot { core, max, .. }) = (subject(step), after);
    let started = (after.activity.workers()).saturating_sub(before.activity.workers());
    let started_workers = count(started, "worker");
    Some(match (step.verb(), step.outcome.as_str()) {
        ("cancel", "true") if after.queue.contains(&id) => {
            "It keeps its place in the queue until a worker skips it, or a purge.".into()
        }
        ("shutdown", _) if !after.queue.is_empty() => "The queued tasks will still run.".into(),
        ("remove", "true") => format!("Task {id} was taken out of the queue."),
        ("remove", _) => format!("Task {id} is not in the queue, so it cannot be removed."),
        ("purge", _) => format!(
            "The purge removed {}.",
            count(before.queue.len() - after.queue.len(), "cancelled task")
        ),
        ("prestart" | "prestart-all", _) if after.activity.is_closed() => {
            format!("Started {started_workers}: the pool is shut down.")
        }
        ("prestart" | "prestart-all", _) => {
            format!("Started {started_workers}; the core size is {core}.")
        }
        ("set-core", "error") => {
            format!("Refused: the core size may not exceed the maximum, {max}.")
        }
        ("set-core", _) if started > 0 => {
            format!("The core size is {core}, which started {started_workers} for the backlog.")
        }
        ("set-core", _) => format!("The core size is {core}."),
        ("set-max", "error") => {
            format!("Refused: the maximum must be at least 1, and at least the core size, {core}.")
        }
        ("set-max", _) => format!("The maximum is {max}."),
        ("core-timeout", "error") => "Refused: core timeout needs a keep-alive above 0.".into(),
        ("core-timeout", _) if after.core_timeout => "Core workers may expire too.".into(),
        ("core-timeout", _) => "Core workers do not expire.".into(),
        ("expire", _) if before.activity.idle() == 0 => {
            "No worker was idle, so none expired.".into()
        }
        ("expire", _) if after.activity.idle() > 0 => {
            format!("Idle workers stay as far as they make up the core size of {core}.")
        }
        _ => return None,
    })
}

/// The tasks that workers took from the queue.
fn backlog(step: &Step, before: &PoolSnapshot, after: &PoolSnapshot) -> Vec<String> {
    let now = &after.activity;
    let left = before.queue.iter().filter(|id| !after.queue.contains(id));
    let skipped = left.clone().filter(|&&id| {
        now.has(id, Fate::Cancelled) && !now.returned.contains(&id) && step.verb() != "purge"
    });
    let order = if after.has_priorities {
        "lowest priority number"
    } else {
        "oldest"
    };
    let skipped = tasks(skipped).map(|tasks| format!("A worker skipped the cancelled {tasks}."));
    let taken = (left.filter(|id| now.busy.contains(id)))
        .map(|id| format!("A free worker took task {id} from the queue: {order} first."));
    skipped.into_iter().chain(taken).collect()
}

fn departures(before: &PoolSnapshot, after: &PoolSnapshot) -> Option<String> {
    let size = after.activity.workers();
    let gone = before
        .activity
        .workers()
        .checked_sub(size)
        .filter(|&gone| gone > 0)?;
    let reason = match after.activity.state {
        _ if size >= after.max => format!("the pool was above its maximum of {}", after.max),
        RunState::Running if size < after.core => {
            "the keep-alive ran out, under core timeout".into()
        }
        RunState::Running => format!(
            "the keep-alive ran out above the core size of {}",
            after.core
        ),
        _ => "the pool is shut down, and its queue is empty".into(),
    };
    Some(format!("{} left: {reason}.", count(gone, "worker")))
}
