//! What pools and schedulers have in common.

use crate::observation::join;
use crate::rig::{Fate, Id};
use crate::session::Step;
use crate::snapshot::Activity;
use executor_core::RunState;

/// Like `task 1` or `tasks 1, 2`, or `None` if there are none.
pub(super) fn tasks<'a>(ids: impl IntoIterator<Item = &'a Id>) -> Option<String> {
    match Vec::from_iter(ids).as_slice() {
        [] => None,
        [id] => Some(format!("task {id}")),
        ids => Some(format!("tasks {}", join(ids, ", "))),
    }
}

/// The task that the step names.
pub(super) fn subject(step: &Step) -> Id {
    let mut words = step.line.split(' ');
    words.find_map(|word| word.parse().ok()).unwrap_or_default()
}

/// What a shared step did itself, and the interrupts that followed.
pub(super) fn shared_step(step: &Step, before: &Activity, after: &Activity) -> Vec<String> {
    let id = subject(step);
    let mut said = vec![match (step.verb(), step.outcome.as_str()) {
        (_, "closed") => {
            format!("Refused: after a shutdown no task is accepted, so task {id} is handed back.")
        }
        ("finish" | "fail", _) if before.has(id, Fate::Cancelled) => {
            format!("Task {id} ended. Its future stays cancelled.")
        }
        ("finish", _) => format!("Task {id} returned."),
        ("fail", _) => {
            format!("Task {id} panicked. A panic is contained: it does not end the worker.")
        }
        ("cancel", "false") => format!("Too late: the future of task {id} had ended already."),
        ("cancel", _) if before.busy.contains(&id) && after.interrupted == before.interrupted => {
            format!("The future of task {id} is cancelled, but a body that has begun runs on.")
        }
        ("cancel", _) => format!("The future of task {id} is cancelled."),
        ("shutdown" | "shutdown-now", _) if after.state == before.state => return Vec::new(),
        ("shutdown", _) => "Shutdown: no new task is accepted, and none is interrupted.".into(),
        ("shutdown-now", _) => match tasks(after.returned.difference(&before.returned)) {
            Some(tasks) => format!(
                "Stop: no task is accepted or started. The caller gets {tasks} back, unrun."
            ),
            None => "Stop: no task is accepted or started. There was none to hand back.".into(),
        },
        _ => return Vec::new(),
    }];
    said.extend(after.interrupted.difference(&before.interrupted).map(|id| {
        match after.busy.contains(id) {
            true => format!("Task {id} was interrupted and runs on: an interrupt only asks."),
            false => format!("Task {id} was interrupted, and returned."),
        }
    }));
    said
}

pub(super) fn termination(before: &Activity, after: &Activity) -> Option<String> {
    (before.state != after.state && after.state == RunState::Terminated).then(|| {
        "No task and no worker is left, so the state went through Tidying to Terminated.".into()
    })
}
