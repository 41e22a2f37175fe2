//! The tasks of a scenario, and what became of each.

use super::Future;
use crate::words::Words;
use anyhow::{Context, Result, bail, ensure};
use executor_pool::{RejectReason, Rejected, Task, TaskState};
use std::collections::BTreeMap;

/// A task's number. In a pool it is also the task's name.
pub(crate) type Id = u32;

pub(crate) fn id_of(name: Option<&str>) -> Result<Id> {
    let id = name.and_then(|name| name.parse().ok());
    id.with_context(|| format!("the executor has a task that no step made, named {name:?}"))
}

/// In the order of an observation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fate {
    Pending,
    Done,
    Failed,
    Cancelled,
    Rejected,
    Lost,
    Removed,
}

impl Fate {
    fn of(future: &Future) -> Self {
        match future.state() {
            TaskState::Succeeded => Self::Done,
            TaskState::Panicked => Self::Failed,
            TaskState::Cancelled => Self::Cancelled,
            _ => Self::Pending,
        }
    }

    /// Whether the task left the executor without running, so that no step may name it.
    pub(crate) fn is_gone(self) -> bool {
        self >= Self::Rejected
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
            Self::Rejected => "rejected",
            Self::Lost => "lost",
            Self::Removed => "removed",
        }
    }
}

#[derive(Default)]
pub(crate) struct Tasks(BTreeMap<Id, Record>);

#[derive(Default)]
struct Record {
    future: Option<Future>,
    /// How it left the executor without running. This hides the state of the future.
    gone: Option<Fate>,
}

impl Tasks {
    /// Reads the id of a new task. Ties are broken by id, so ids must follow the order of arrival.
    pub(crate) fn add(&mut self, words: &mut Words<'_>) -> Result<Id> {
        let id = words.word("the task's id")?.number()?;
        let next = self.next_id();
        ensure!(
            id >= next,
            "task ids count up from 1, so the next is {next}, not {id}"
        );
        self.0.insert(id, Record::default());
        Ok(id)
    }

    pub(crate) fn next_id(&self) -> Id {
        self.0.last_key_value().map_or(1, |(last, _)| last + 1)
    }

    /// Reads the id of a task that a step may name.
    pub(crate) fn named(&self, words: &mut Words<'_>) -> Result<Id> {
        let id = words.word("the task's id")?.number()?;
        match self.0.get(&id).map(|record| record.gone) {
            None => bail!("there is no task {id} in this scenario so far"),
            Some(Some(fate)) => bail!("task {id} was {}, so no step may name it", fate.name()),
            Some(None) => Ok(id),
        }
    }

    /// Finds a task that came back from the executor: by its future, or else by its name.
    pub(crate) fn identify(&self, task: &Task) -> Result<Id> {
        let mut futures = (self.0.iter()).filter_map(|(&id, it)| Some((id, it.future.as_ref()?)));
        match futures.find(|(_, future)| future.belongs_to(task)) {
            Some((id, _)) => Ok(id),
            None => id_of(task.name()),
        }
    }

    pub(crate) fn future(&self, id: Id) -> Result<&Future> {
        let future = self.0.get(&id).and_then(|record| record.future.as_ref());
        future.with_context(|| format!("task {id} has no future; use submit in place of execute"))
    }

    pub(crate) fn set_future(&mut self, id: Id, future: Future) {
        self.0.entry(id).or_default().future = Some(future);
    }

    pub(crate) fn set_gone(&mut self, id: Id, fate: Fate) {
        self.0.entry(id).or_default().gone = Some(fate);
    }

    /// Notes a refusal, and returns the step's outcome.
    pub(crate) fn reject(&mut self, id: Id, rejected: Rejected) -> Result<String> {
        self.set_gone(id, Fate::Rejected);
        match rejected.reason() {
            RejectReason::Saturated => Ok("rejected".into()),
            RejectReason::Shutdown => Ok("closed".into()),
            RejectReason::ZeroPeriod => Ok("error".into()),
            _ => Err(rejected.into()),
        }
    }

    /// A task without a future has a fate only once it is gone.
    pub(crate) fn fates(&self) -> BTreeMap<Id, Fate> {
        let fate = |record: &Record| record.gone.or_else(|| record.future.as_ref().map(Fate::of));
        (self
            .0
            .iter()
            .filter_map(|(&id, record)| Some((id, fate(record)?))))
        .collect()
    }
}
