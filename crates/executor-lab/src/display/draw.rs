//! Pictures of executors.

use super::{BOLD, DIM, INDENT, WIDTH};
use crate::observation::{join, list};
use crate::rig::{Fate, Id};
use crate::snapshot::{Activity, Place, PoolSnapshot, SchedulerSnapshot, Snapshot, StagesSnapshot};
use executor_core::RunState;
use std::iter;

const LABEL_WIDTH: usize = 9;

/// What a line leaves for boxes and their note, after the label and the punctuation.
const ROW_WIDTH: usize = WIDTH - INDENT.len() - LABEL_WIDTH - 5;

const STATES: [RunState; 5] = [
    RunState::Running,
    RunState::Shutdown,
    RunState::Stop,
    RunState::Tidying,
    RunState::Terminated,
];

pub(super) fn snapshot(snapshot: &Snapshot) -> Vec<String> {
    match snapshot {
        Snapshot::Pool(pool) => self::pool(pool),
        Snapshot::Scheduler(scheduler) => self::scheduler(scheduler),
        Snapshot::Stages(graph) => stages(graph),
    }
}

fn pool(pool: &PoolSnapshot) -> Vec<String> {
    let PoolSnapshot {
        activity,
        queue,
        core,
        max,
        ..
    } = pool;
    let entries = queue.iter().map(|&id| task(activity, id)).collect();
    let (room, note) = match pool.capacity {
        Some(0) => (
            0,
            "holds nothing: a task is handed to an idle worker".into(),
        ),
        Some(bound) => (
            bound.saturating_sub(queue.len()),
            format!("{} of {bound}", queue.len()),
        ),
        None => (1, format!("{}, no bound", queue.len())),
    };
    let sizes = format!("{}, core {core}, max {max}", activity.workers());
    [
        vec![state(activity)],
        workers(activity, *max, &sizes),
        boxes("queue", entries, room, &note),
        fates(activity),
    ]
    .concat()
}

fn scheduler(scheduler: &SchedulerSnapshot) -> Vec<String> {
    let SchedulerSnapshot {
        activity,
        threads,
        now,
        ..
    } = scheduler;
    let mut timers = scheduler.timers.clone();
    timers.sort_by_key(|timer| timer.next_due());
    let mut entries = Vec::from_iter(timers.iter().filter_map(|timer| match timer.place {
        Place::Overdue => Some(format!("{} due", timer.id)),
        Place::DueAt(tick) => Some(format!("{} at {tick}", timer.id)),
        Place::Elsewhere => None,
    }));
    let unseen = activity.stats.queued.saturating_sub(entries.len());
    entries.extend(iter::repeat_n("cancelled".into(), unseen));
    let started = scheduler.timers.iter().filter(|timer| timer.runs > 0);
    let runs = started.map(|it| format!("task {} ×{}", it.id, it.runs));
    [
        vec![state(activity), row("clock", &format!("tick {now}"))],
        workers(
            activity,
            *threads,
            &format!("{} of {threads}", activity.workers()),
        ),
        boxes(
            "timers",
            entries,
            0,
            &format!("{} queued", activity.stats.queued),
        ),
        row_unless_empty("runs", &join(runs, ", ")),
        fates(activity),
    ]
    .concat()
}

fn stages(graph: &StagesSnapshot) -> Vec<String> {
    if graph.stages.is_empty() {
        return vec!["no stages yet".into()];
    }
    let widest = |texts: Vec<String>| texts.iter().map(|it| it.chars().count()).max().unwrap_or(0);
    let name_width = widest(graph.stages.iter().map(|it| it.name.clone()).collect());
    let state_width = widest(graph.stages.iter().map(|it| it.state()).collect());
    let rows = graph.stages.iter().map(|stage| {
        let mark = match stage.outcome {
            Some(_) => '●',
            None if stage.is_held => '◐',
            None => '○',
        };
        let (name, state) = (&stage.name, stage.state());
        let source = join([&stage.verb, &stage.arguments.join(" ")], " ");
        let note = if stage.is_held {
            "  (on its executor)"
        } else {
            ""
        };
        format!("{mark} {name:name_width$}  {state:state_width$}  ← {source}{note}")
    });
    rows.collect()
}

fn state(activity: &Activity) -> String {
    let states = STATES.map(|state| match state == activity.state {
        true => format!("{BOLD}[{state:?}]{BOLD:#}"),
        false => format!("{DIM}{state:?}{DIM:#}"),
    });
    row("state", &states.join(" → "))
}

fn workers(activity: &Activity, most: usize, note: &str) -> Vec<String> {
    let busy = activity.busy.iter().map(|&id| task(activity, id));
    let workers = busy.chain(iter::repeat_n("idle".into(), activity.idle()));
    boxes(
        "workers",
        workers.collect(),
        most.saturating_sub(activity.workers()),
        note,
    )
}

fn task(activity: &Activity, id: Id) -> String {
    match (
        activity.has(id, Fate::Cancelled),
        activity.interrupted.contains(&id),
    ) {
        (_, true) => format!("{id} interrupted"),
        (true, _) => format!("{id} cancelled"),
        _ => id.to_string(),
    }
}

fn fates(activity: &Activity) -> Vec<String> {
    let fates = (activity.by_fate().into_iter()).map(|(fate, ids)| list(fate.name(), ids));
    row_unless_empty(
        "tasks",
        &join(fates.chain([list("returned", &activity.returned)]), " "),
    )
}

/// A box for each text, and a dotted one for each free place, as far as they fit.
fn boxes(label: &str, texts: Vec<String>, free: usize, note: &str) -> Vec<String> {
    if texts.is_empty() && free == 0 {
        return vec![row(label, note)];
    }
    let full = texts.into_iter().map(|text| (text, "─", '│'));
    let empty = iter::repeat_n((String::new(), "╌", '╎'), free);
    let (mut top, mut middle, mut bottom) = (String::new(), String::new(), String::new());
    for (drawn, (text, across, side)) in full.chain(empty).enumerate() {
        let inside = format!(" {text:^4} ");
        if drawn > 0 && top.chars().count() + inside.len() + note.len() > ROW_WIDTH {
            middle += "…";
            break;
        }
        let edge = across.repeat(inside.len());
        top += &format!("┌{edge}┐");
        middle += &format!("{side}{inside}{side}");
        bottom += &format!("└{edge}┘");
    }
    vec![
        row("", &top),
        row(label, &format!("{middle}  {note}")),
        row("", &bottom),
    ]
}

fn row(label: &str, content: &str) -> String {
    format!("{label:LABEL_WIDTH$}{content}")
}

fn row_unless_empty(label: &str, content: &str) -> Vec<String> {
    Vec::from_iter((!content.is_empty()).then(|| row(label, content)))
}
