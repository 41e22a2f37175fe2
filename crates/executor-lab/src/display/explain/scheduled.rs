//! The rules of a scheduler.

use super::activity::{shared_step, subject, tasks, termination};
use crate::display::count;
use crate::observation::join;
use crate::rig::Fate;
use crate::session::Step;
use crate::snapshot::{Place, SchedulerSnapshot, Timer, Timing};

/// A long `advance` is not told to its end.
const MOST_TOLD: usize = 8;

pub(super) fn explain(
    step: &Step,
    before: &SchedulerSnapshot,
    after: &SchedulerSnapshot,
) -> Vec<String> {
    let mut said = shared_step(step, &before.activity, &after.activity);
    said.extend(own_step(step, before, after));
    said.extend(dead_entries(step, before, after));
    said.extend(runs(after));
    said.extend(
        after
            .timers
            .iter()
            .filter_map(|timer| next_for(timer, step, before, after)),
    );
    let overdue = after
        .timers
        .iter()
        .filter(|timer| timer.place == Place::Overdue);
    said.extend(
        tasks(overdue.map(|timer| &timer.id))
            .map(|tasks| format!("Due, but every worker is busy: {tasks}.")),
    );
    said.extend(termination(&before.activity, &after.activity));
    said
}

fn own_step(step: &Step, before: &SchedulerSnapshot, after: &SchedulerSnapshot) -> Option<String> {
    let id = subject(step);
    let was_queued = before
        .timer(id)
        .is_some_and(|it| it.place != Place::Elsewhere);
    let has_shrunk = after.activity.stats.queued < before.activity.stats.queued;
    Some(match (step.verb(), step.outcome.as_str()) {
        (_, "accepted") => format!(
            "Task {id} went into the heap, due at tick {}.",
            after.timer(id)?.first_due
        ),
        (_, "error") => "Refused: a period must be above 0.".into(),
        ("advance", _) if after.begun.is_empty() => {
            format!("No run began up to tick {}.", after.now)
        }
        ("cancel", "true") if was_queued && has_shrunk => "It left the heap at once.".into(),
        ("cancel", "true") if was_queued => {
            "With remove-on-cancel=no it stays in the heap until it is due and a worker skips it."
                .into()
        }
        _ => return None,
    })
}

/// The cancelled timers that have left the heap.
fn dead_entries(
    step: &Step,
    before: &SchedulerSnapshot,
    after: &SchedulerSnapshot,
) -> Option<String> {
    let dead = |scheduler: &SchedulerSnapshot| {
        let is_live = |it: &&Timer| it.place != Place::Elsewhere;
        (scheduler.activity.stats.queued)
            .saturating_sub(scheduler.timers.iter().filter(is_live).count())
    };
    let gone = dead(before)
        .checked_sub(dead(after))
        .filter(|&gone| gone > 0)?;
    let timers = count(gone, "cancelled timer");
    match step.verb() {
        "shutdown-now" => None,
        "shutdown" => Some(format!("The shutdown dropped {timers} from the heap.")),
        _ => Some(format!(
            "A worker took {timers} from the heap, and ran nothing."
        )),
    }
}

fn runs(after: &SchedulerSnapshot) -> Vec<String> {
    let ticks = Vec::from_iter(after.begun.chunk_by(|a, b| a.tick == b.tick));
    let mut said = Vec::from_iter(ticks.iter().take(MOST_TOLD).map(|runs| {
        let mut ids = Vec::from_iter(runs.iter().map(|run| run.id));
        if after.threads > 1 {
            ids.sort_unstable();
        }
        let more = if ids.len() > MOST_TOLD { ", ..." } else { "" };
        let told = join(ids.iter().take(MOST_TOLD), ", ") + more;
        let tick = runs[0].tick;
        match (ids.len(), after.threads) {
            (1, _) => format!("Tick {tick}: a worker took task {told}, which was due."),
            (_, 1) => format!(
                "Tick {tick}: the worker took {told}, earliest deadline first and then the oldest."
            ),
            _ => format!("Tick {tick}: workers took {told}, which were due."),
        }
    }));
    if ticks.len() > MOST_TOLD {
        said.push(format!(
            "Runs began at {}.",
            count(ticks.len() - MOST_TOLD, "later tick")
        ));
    }
    said
}

/// Why a timer repeats, or does not.
fn next_for(
    timer: &Timer,
    step: &Step,
    before: &SchedulerSnapshot,
    after: &SchedulerSnapshot,
) -> Option<String> {
    let id = timer.id;
    let was = before.timer(id);
    let became = |fate| after.activity.has(id, fate) && !before.activity.has(id, fate);
    let has_run = timer.runs > was.map_or(0, |it| it.runs) || before.activity.busy.contains(&id);
    let has_ended_a_run = step.verb() == "finish" && subject(step) == id;
    let is_cancel = step.verb() == "cancel";
    Some(match (timer.timing, timer.place) {
        (Timing::FixedRate(every), Place::DueAt(tick)) if has_run => {
            format!(
                "Fixed rate: task {id} is due again at tick {tick}, {every} after its last deadline."
            )
        }
        (Timing::FixedRate(_), _) if has_ended_a_run && after.activity.has(id, Fate::Pending) => {
            format!(
                "Fixed rate: the next deadline of task {id} had come already, so it catches up. Its runs never overlap."
            )
        }
        (Timing::FixedDelay(every), Place::DueAt(tick)) if has_run => {
            format!(
                "Fixed delay: task {id} is due again at tick {tick}, {every} after its last run ended."
            )
        }
        (Timing::Once, _) if became(Fate::Failed) && step.verb() != "fail" => {
            format!("Task {id} panicked.")
        }
        (Timing::Once, _) if became(Fate::Cancelled) && !is_cancel => {
            format!("Task {id} was not yet due, so delayed-after-shutdown=no cancelled it.")
        }
        (Timing::Once, _) => return None,
        _ if became(Fate::Failed) => format!("A run of task {id} panicked, so it does not repeat."),
        _ if became(Fate::Cancelled) && !is_cancel => {
            format!("Task {id} may not repeat after this shutdown, so it is cancelled.")
        }
        _ => return None,
    })
}
