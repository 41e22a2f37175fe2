//! The table of how the tasks ended.

use std::collections::BTreeMap;
use std::fmt;

use crate::ledger::Tally;
use crate::subject::Kind;

/// The last six are in the order of [`Ending`](crate::ledger::Ending).
const COLUMNS: [&str; 8] = [
    "rounds",
    "tasks",
    "returned",
    "panicked",
    "cancelled",
    "refused",
    "taken back",
    "dropped",
];

type Row = [u64; COLUMNS.len()];

#[derive(Default)]
pub(crate) struct Summary {
    by_kind: BTreeMap<Kind, Row>,
    total: Row,
}

impl Summary {
    pub(crate) fn add(&mut self, kind: Kind, tally: Tally) {
        for row in [self.by_kind.entry(kind).or_default(), &mut self.total] {
            let counts = [1, tally.iter().sum()].into_iter().chain(tally);
            (row.iter_mut().zip(counts)).for_each(|(sum, count)| *sum += count);
        }
    }

    pub(crate) fn tasks(&self) -> u64 {
        self.total[1]
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_row(f, "", &COLUMNS)?;
        for (kind, row) in &self.by_kind {
            write_row(f, kind.name(), row)?;
        }
        write_row(f, "all", &self.total)
    }
}

fn write_row(f: &mut fmt::Formatter<'_>, name: &str, cells: &[impl fmt::Display]) -> fmt::Result {
    write!(f, "{name:18}")?;
    cells.iter().try_for_each(|cell| write!(f, "{cell:>11}"))?;
    writeln!(f)
}
