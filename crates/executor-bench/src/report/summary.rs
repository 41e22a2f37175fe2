//! The closing table: ours against the best Rust peer and the best JDK peer, on every row.

use super::comparison::{Comparison, Entrant};
use super::format::{self, ABSENT, number};
use crate::case::Language;

const HEADER: [&str; 10] = [
    "workload",
    "unit",
    "ours",
    "median",
    "best Rust peer",
    "median",
    "ratio",
    "best JDK peer",
    "median",
    "ratio",
];

pub fn render(comparisons: &[Comparison]) -> String {
    let mut table = format::table(&HEADER, &[3, 5, 6, 8, 9]);
    for comparison in comparisons {
        table.add_rows(comparison.units().filter_map(|unit| row(comparison, unit)));
    }
    let notes = notes(comparisons);
    if table.is_empty() {
        notes
    } else {
        format!("Summary\n\n{table}\n\n{notes}")
    }
}

/// `None` if only floors report this unit.
fn row(comparison: &Comparison, unit: &str) -> Option<Vec<String>> {
    let ours = comparison.our_median(unit);
    let peers = [Language::Rust, Language::Java].map(|it| comparison.best_peer(unit, it));
    if ours.is_none() && peers.iter().all(Option::is_none) {
        return None;
    }
    let mut row = vec![comparison.workload().to_owned(), unit.to_owned()];
    row.extend(match comparison.reference() {
        Some(Entrant {
            case,
            samples: None,
        }) => [case.contender.clone(), "failed".to_owned()],
        Some(Entrant { case, .. }) => [
            case.contender.clone(),
            ours.map_or(ABSENT.to_owned(), number),
        ],
        None => [ABSENT; 2].map(str::to_owned),
    });
    row.extend(peers.into_iter().flat_map(|best| match best {
        Some((peer, median)) => [
            peer.contender.clone(),
            number(median),
            format::ratio(unit, median, ours),
        ],
        None => [ABSENT; 3].map(str::to_owned),
    }));
    Some(row)
}

/// What a reader must know before trusting the ratios.
fn notes(comparisons: &[Comparison]) -> String {
    let failures = comparisons.iter().flat_map(Comparison::failures);
    let mut notes: String = failures.map(|case| format!("Failed: {case}.\n")).collect();
    let entrants = comparisons.iter().flat_map(|it| &it.entrants);
    let disturbed: usize = entrants.map(Entrant::disturbed_samples).sum();
    if disturbed > 0 {
        notes += &format!("Other processes disturbed {disturbed} of the samples.\n");
    }
    notes
}
