//! The timeline of a scenario from a file, in which each step takes one unit of time.

use super::record::{Event, Record, Sizes, State};
use crate::rig::{Fate, Id};
use crate::session::Step;
use crate::show::select;
use crate::snapshot::{Activity, Place, Snapshot};
use crate::walk::{self, Walk, scenario_name};
use anyhow::{Result, bail, ensure};

/// Task ids may skip numbers, so this finds each one's row.
struct Rows {
    record: Record,
    ids: Vec<Id>,
}

pub(super) fn run(text: &str, name: Option<&str>) -> Result<Record> {
    let lines = select(text, name)?;
    let names = Vec::from_iter(lines.iter().filter_map(|(_, line)| scenario_name(line)));
    let title = match names[..] {
        [] => bail!("there is no scenario in it"),
        [name] => format!("Scenario {name}"),
        [first, ..] => {
            ensure!(
                name.is_none(),
                "{} scenarios are called {first:?}",
                names.len()
            );
            bail!(
                "it has {} scenarios; name one, such as {first:?}",
                names.len()
            );
        }
    };
    let mut rows = Rows {
        record: Record::new(title, String::new(), "step"),
        ids: Vec::new(),
    };
    for event in Walk::new(lines.into_iter()) {
        match event? {
            walk::Event::Configured(line, snapshot) => {
                rows.record.subtitle = line;
                rows.note_states(&snapshot)?;
            }
            walk::Event::Stepped(step) => {
                rows.note_events(&step)?;
                rows.note_states(&step.after)?;
            }
            _ => {}
        }
    }
    Ok(rows.record)
}

fn activity(snapshot: &Snapshot) -> Result<&Activity> {
    match snapshot {
        Snapshot::Pool(pool) => Ok(&pool.activity),
        Snapshot::Scheduler(scheduler) => Ok(&scheduler.activity),
        Snapshot::Stages(_) => bail!("a scenario of stages has no threads and no queue to draw"),
    }
}

impl Rows {
    fn row(&mut self, id: Id) -> Result<usize> {
        if let Some(row) = self.ids.iter().position(|&known| known == id) {
            return Ok(row);
        }
        self.ids.push(id);
        self.record.add_row(format!("task {id}"))
    }

    fn note_events(&mut self, step: &Step) -> Result<()> {
        let (before, after) = (activity(&step.before)?, activity(&step.after)?);
        let mut events = Vec::new();
        if after.next_id != before.next_id {
            let id = after.next_id - 1;
            self.row(id)?;
            events.extend((step.outcome == "caller-ran").then_some((id, Event::Ran)));
        }
        for (&id, &fate) in after
            .fates
            .iter()
            .filter(|&(&id, &fate)| !before.has(id, fate))
        {
            events.extend(match fate {
                Fate::Rejected => Some((id, Event::Refused)),
                Fate::Lost => Some((id, Event::Discarded)),
                Fate::Cancelled | Fate::Removed => Some((id, Event::Cancelled)),
                Fate::Pending | Fate::Done | Fate::Failed => None,
            });
        }
        let returned = after.returned.difference(&before.returned);
        events.extend(returned.map(|&id| (id, Event::Cancelled)));
        if let Snapshot::Scheduler(scheduler) = &step.after {
            let ended = scheduler
                .begun
                .iter()
                .filter(|run| !after.busy.contains(&run.id));
            events.extend(ended.map(|run| (run.id, Event::Ran)));
        }
        // Several threads begin their runs in any order, and a timer may run many times in a step.
        events.sort();
        events.dedup();
        for (id, event) in events {
            let row = self.row(id)?;
            self.record.add_event(row, event);
        }
        Ok(())
    }

    fn note_states(&mut self, snapshot: &Snapshot) -> Result<()> {
        let (activity, mut sizes) = (activity(snapshot)?, Sizes::default());
        let mut states = Vec::from_iter(activity.busy.iter().map(|&id| (id, State::Running)));
        if let Snapshot::Pool(pool) = snapshot {
            states.extend(pool.queue.iter().map(|&id| (id, State::Queued)));
            (sizes.core, sizes.max, sizes.capacity) =
                (Some(pool.core), Some(pool.max), pool.capacity);
        }
        if let Snapshot::Scheduler(scheduler) = snapshot {
            states.extend(
                scheduler
                    .timers
                    .iter()
                    .filter_map(|timer| match timer.place {
                        Place::Overdue => Some((timer.id, State::Late)),
                        Place::DueAt(_) => Some((timer.id, State::Queued)),
                        Place::Elsewhere => None,
                    }),
            );
        }
        for (id, state) in states {
            let row = self.row(id)?;
            self.record.set_state(row, state);
        }
        self.record.add_sample(&activity.stats, sizes)
    }
}
