//! What can be seen of an executor at rest, through its public methods and its tasks' bodies.

use crate::rig::{Fate, Id};
use executor_core::{RunState, Stats};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

#[derive(Clone)]
pub(crate) enum Snapshot {
    Pool(PoolSnapshot),
    Scheduler(SchedulerSnapshot),
    Stages(StagesSnapshot),
}

/// What every executor with threads shows.
#[derive(Clone)]
pub(crate) struct Activity {
    pub(crate) state: RunState,
    pub(crate) stats: Stats,
    pub(crate) busy: BTreeSet<Id>,
    pub(crate) interrupted: BTreeSet<Id>,
    /// Handed back by `shutdown_now`.
    pub(crate) returned: BTreeSet<Id>,
    pub(crate) fates: BTreeMap<Id, Fate>,
    pub(crate) next_id: Id,
}

#[derive(Clone)]
pub(crate) struct PoolSnapshot {
    pub(crate) activity: Activity,
    /// In the order of taking.
    pub(crate) queue: Vec<Id>,
    pub(crate) capacity: Option<usize>,
    pub(crate) has_priorities: bool,
    pub(crate) core: usize,
    pub(crate) max: usize,
    pub(crate) core_timeout: bool,
}

pub(crate) type Tick = u64;

#[derive(Clone)]
pub(crate) struct SchedulerSnapshot {
    pub(crate) activity: Activity,
    pub(crate) now: Tick,
    /// All that were ever accepted, by id.
    pub(crate) timers: Vec<Timer>,
    /// The runs that began in the last step. With several threads, their order is a race.
    pub(crate) begun: Vec<Run>,
    pub(crate) threads: usize,
    pub(crate) removes_on_cancel: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Timer {
    pub(crate) id: Id,
    pub(crate) timing: Timing,
    pub(crate) first_due: Tick,
    pub(crate) is_gated: bool,
    /// How many it has begun.
    pub(crate) runs: u32,
    /// When the last of them ended.
    pub(crate) last_end: Option<Tick>,
    pub(crate) place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Timing {
    Once,
    FixedRate(u32),
    FixedDelay(u32),
}

/// Where a timer is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// Queued, and waiting only for a worker.
    Overdue,
    DueAt(Tick),
    /// Running or over. A cancelled timer that is still queued shows only in the count.
    Elsewhere,
}

#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub(crate) id: Id,
    pub(crate) tick: Tick,
}

#[derive(Clone)]
pub(crate) struct StagesSnapshot {
    /// In order of creation.
    pub(crate) stages: Vec<Stage>,
}

/// A stage's value. Like the `int` of the recordings it wraps around.
pub(crate) type Value = i32;

#[derive(Clone)]
pub(crate) struct Stage {
    pub(crate) name: String,
    /// The step that made it, and that step's words after the name.
    pub(crate) verb: String,
    pub(crate) arguments: Vec<String>,
    pub(crate) outcome: Option<Outcome>,
    /// Whether its executor holds the call of its function.
    pub(crate) is_held: bool,
    pub(crate) called_with: Option<Value>,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Outcome {
    Value(Value),
    /// The root cause, as an observation writes it.
    Failure(String),
}

impl Activity {
    pub(crate) fn has(&self, id: Id, fate: Fate) -> bool {
        self.fates.get(&id) == Some(&fate)
    }

    pub(crate) fn ids_where(&self, test: impl Fn(Fate) -> bool) -> Vec<Id> {
        let matching = self.fates.iter().filter(|&(_, &fate)| test(fate));
        matching.map(|(&id, _)| id).collect()
    }

    pub(crate) fn by_fate(&self) -> BTreeMap<Fate, Vec<Id>> {
        let mut ids = BTreeMap::<Fate, Vec<Id>>::new();
        for (&id, &fate) in &self.fates {
            ids.entry(fate).or_default().push(id);
        }
        ids
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.state != RunState::Running
    }

    pub(crate) fn workers(&self) -> usize {
        self.stats.pool_size
    }

    pub(crate) fn idle(&self) -> usize {
        self.workers().saturating_sub(self.busy.len())
    }
}

impl Timer {
    /// The deadline of a queued timer. Once that has passed, its handle no longer tells it.
    pub(crate) fn next_due(&self) -> Tick {
        match (self.timing, self.last_end) {
            (Timing::FixedRate(every), _) => {
                self.first_due + Tick::from(every) * Tick::from(self.runs)
            }
            (Timing::FixedDelay(every), Some(end)) => end + Tick::from(every),
            _ => self.first_due,
        }
    }
}

impl SchedulerSnapshot {
    pub(crate) fn timer(&self, id: Id) -> Option<&Timer> {
        self.timers.iter().find(|timer| timer.id == id)
    }
}

impl StagesSnapshot {
    pub(crate) fn stage(&self, name: &str) -> Option<&Stage> {
        self.stages.iter().find(|stage| stage.name == name)
    }

    pub(crate) fn inputs<'a>(&'a self, stage: &'a Stage) -> impl Iterator<Item = &'a Stage> {
        stage.arguments.iter().filter_map(|word| self.stage(word))
    }
}

impl Stage {
    pub(crate) fn function(&self) -> Option<&str> {
        let mut words = self.arguments.iter().map(String::as_str);
        words.find(|word| word.starts_with(['+', '!']))
    }

    /// Its outcome, or `pending`.
    pub(crate) fn state(&self) -> String {
        (self.outcome.as_ref()).map_or_else(|| "pending".into(), Outcome::to_string)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => write!(f, "{value}"),
            Self::Failure(cause) => f.write_str(cause),
        }
    }
}
