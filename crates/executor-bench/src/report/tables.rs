//! A workload's tables: one for each unit, with every contender.

use super::comparison::{Comparison, cost};
use super::format::{self, number};
use comfy_table::Table;
use itertools::Itertools;

pub fn render(comparison: &Comparison) -> String {
    let workload = comparison.workload();
    let titled = |unit| format!("{workload}, {unit}\n\n{}\n\n", table(comparison, unit));
    comparison.units().map(titled).collect()
}

fn table(comparison: &Comparison, unit: &str) -> Table {
    let header = [
        "contender",
        "role",
        "median",
        "min..max",
        "ratio",
        "disturbed",
    ];
    let mut table = format::table(&header, &[2, 3, 4, 5]);
    let ours = comparison.our_median(unit);
    let entrants = comparison.entrants.iter();
    let measured = entrants.filter_map(|entrant| Some((entrant, entrant.spread(unit)?)));
    let ranked = measured.sorted_by(|(a, a_spread), (b, b_spread)| {
        let by_role = a.case.role.cmp(&b.case.role);
        by_role.then(cost(unit, a_spread.median).total_cmp(&cost(unit, b_spread.median)))
    });
    for (entrant, spread) in ranked {
        table.add_row([
            entrant.case.contender.clone(),
            entrant.case.role.to_string(),
            number(spread.median),
            format!("{}..{}", number(spread.min), number(spread.max)),
            format::ratio(unit, spread.median, ours),
            entrant.disturbed_samples().to_string(),
        ]);
    }
    for case in comparison.failures() {
        table.add_row([&case.contender, &case.role.to_string(), "failed"]);
    }
    table
}
