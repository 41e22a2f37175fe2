//! Saying which rule decided a step.
//!
//! Nothing here predicts. Each sentence is read off the step's outcome and the difference between
//! the snapshots before and after it.

mod activity;
mod pool;
mod scheduled;
mod stages;

use crate::session::Step;
use crate::snapshot::Snapshot::{Pool, Scheduler, Stages};

pub(super) fn step(step: &Step) -> Vec<String> {
    let sentences = match (&step.before, &step.after) {
        (Pool(before), Pool(after)) => pool::explain(step, before, after),
        (Scheduler(before), Scheduler(after)) => scheduled::explain(step, before, after),
        (Stages(before), Stages(after)) => stages::explain(step, before, after),
        _ => unreachable!("a scenario keeps its family"),
    };
    match sentences.is_empty() {
        true => vec!["Nothing changed.".into()],
        false => sentences,
    }
}
