//! The tables of how the tasks ended, and of how they divide among the kinds of round.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::ledger::{Ending, Tally};
use crate::round::Played;
use crate::subject::Kind;
use crate::work::Workload;

/// In the order of [`Ending`].
const ENDINGS: [&str; Ending::Dropped as usize + 1] = [
    "returned",
    "panicked",
    "cancelled",
    "refused",
    "taken back",
    "expired",
    "shed",
    "dropped",
];

#[derive(Default)]
struct Row {
    rounds: u64,
    time: Duration,
    tally: Tally,
}

impl Row {
    fn add(&mut self, tally: Tally, time: Duration) {
        self.rounds += 1;
        self.time += time;
        (self.tally.iter_mut().zip(tally)).for_each(|(sum, count)| *sum += count);
    }

    fn tasks(&self) -> u64 {
        self.tally.iter().sum()
    }

    /// Shows this many of the endings.
    fn write(&self, f: &mut fmt::Formatter<'_>, name: &str, endings: usize) -> fmt::Result {
        let totals = [self.rounds, self.time.as_secs(), self.tasks()];
        write_row(f, name, totals.iter().chain(&self.tally[..endings]))
    }
}

#[derive(Default)]
pub(crate) struct Summary {
    mixed: BTreeMap<Kind, Row>,
    all_mixed: Row,
    floods: BTreeMap<String, Row>,
    all_floods: Row,
    /// In how many rounds each took part.
    workloads: BTreeMap<Workload, u64>,
}

impl Summary {
    pub(crate) fn add_mixed(&mut self, played: &Played, time: Duration) {
        (self.mixed.entry(played.kind).or_default()).add(played.tally, time);
        self.all_mixed.add(played.tally, time);
        for &workload in &played.workloads {
            *self.workloads.entry(workload).or_default() += 1;
        }
    }

    pub(crate) fn add_flood(&mut self, name: String, tasks: u64, time: Duration) {
        let mut tally = Tally::default();
        tally[Ending::Returned as usize] = tasks;
        self.floods.entry(name).or_default().add(tally, time);
        self.all_floods.add(tally, time);
    }

    pub(crate) fn tasks(&self) -> u64 {
        self.all_mixed.tasks() + self.all_floods.tasks()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let totals = ["rounds", "seconds", "tasks"];
        write_row(f, "MIXED ROUNDS", totals.iter().chain(&ENDINGS))?;
        for (kind, row) in &self.mixed {
            row.write(f, kind.name(), ENDINGS.len())?;
        }
        self.all_mixed.write(f, "all", ENDINGS.len())?;
        writeln!(f, "rounds with each workload: {:?}\n", self.workloads)?;

        write_row(f, "FLOODS", totals)?;
        for (name, row) in &self.floods {
            row.write(f, name, 0)?;
        }
        self.all_floods.write(f, "all", 0)?;

        let time = (self.all_mixed.time + self.all_floods.time).as_secs_f64();
        writeln!(f, "\n{} tasks in {time:.0} s:", self.tasks())?;
        for (row, what) in [
            (
                &self.all_mixed,
                "mixed rounds, with cancels, panics, tuning and shutdowns",
            ),
            (
                &self.all_floods,
                "floods, where every task is empty and nothing goes wrong",
            ),
        ] {
            let of_tasks = 100.0 * row.tasks() as f64 / self.tasks().max(1) as f64;
            let of_time = 100.0 * row.time.as_secs_f64() / time;
            writeln!(
                f,
                "{of_tasks:>5.1}% of them, and {of_time:>5.1}% of the time, in {what}"
            )?;
        }
        Ok(())
    }
}

fn write_row(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    cells: impl IntoIterator<Item = impl fmt::Display>,
) -> fmt::Result {
    write!(f, "{name:22}")?;
    (cells.into_iter()).try_for_each(|cell| write!(f, " {cell:>10}"))?;
    writeln!(f)
}
