//! The table of `--baseline`: how each figure has changed since another build.

use super::comparison::{Entrant, Spread, cost};
use super::format::{self, ABSENT, number};

/// Each pair is the baseline's samples of a case, and this build's.
pub fn render(pairs: &[[Entrant; 2]]) -> String {
    let header = ["row", "contender", "unit", "baseline", "now", "change", ""];
    let mut table = format::table(&header, &[3, 4, 5]);
    for [before, now] in pairs {
        table.add_rows(now.units().filter_map(|unit| {
            let (old, new) = (before.spread(unit)?, now.spread(unit)?);
            Some([
                now.case.workload.clone(),
                now.case.contender.clone(),
                unit.to_owned(),
                number(old.median),
                number(new.median),
                change(old, new),
                verdict(unit, old, new).to_owned(),
            ])
        }));
    }
    format!("Changes. Lower is better, except for rates.\n\n{table}\n")
}

fn change(old: Spread, new: Spread) -> String {
    match 100.0 * (new.median - old.median) / old.median.abs() {
        percent if percent.is_finite() => format!("{percent:+.1}%"),
        _ => ABSENT.to_owned(),
    }
}

/// Empty where the two builds' samples overlap.
fn verdict(unit: &str, old: Spread, new: Spread) -> &'static str {
    if new.min <= old.max && old.min <= new.max {
        ""
    } else if cost(unit, new.median) > cost(unit, old.median) {
        "every sample worse"
    } else {
        "every sample better"
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Role::Ours;

    #[test]
    fn a_change_is_relative_to_the_baseline_and_marked_if_no_samples_overlap() {
        let shown = |now: &[f64]| {
            render(&[[&[9.0, 10.0, 11.0], now].map(|it| Entrant::stub("ours", Ours, it))])
        };
        let (slower, unclear) = (shown(&[12.0]), shown(&[5.0, 8.0, 10.0]));
        assert!(slower.contains("+20.0%") && slower.contains("every sample worse"));
        assert!(unclear.contains("-20.0%") && !unclear.contains("every sample"));
    }
}
