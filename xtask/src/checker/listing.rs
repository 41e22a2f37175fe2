//! The page that lists every loom model, with its bounds and its numbers of interleavings.

use std::fmt::Write;

use super::suite::{Outcome, Search};

pub(super) const PATH: &str = "docs/models.md";

const INTRODUCTION: &str = "\
# Models

Every loom model, and how many interleavings it explores. `cargo xtask loom --full --update` writes this page, and only if all
pass. Each search runs to its end: none has a limit on time or on executions. [Verification](verification.md#what-is-modelled)
says what the models cover, and what a bound is.
";

/// `full` has the models whose full bound is the higher, and `quick` has all, in order.
pub(super) fn page(quick: &[Outcome], full: &[Outcome]) -> String {
    let full_of = |outcome: &Outcome| full.iter().find(|it| it.model == outcome.model);
    let deepest = Vec::from_iter(quick.iter().map(|it| full_of(it).unwrap_or(it).clone()));
    let mut page = INTRODUCTION.to_owned();
    page += "\n| Set | Models | Interleavings | Seconds on one core |\n|---|---:|---:|---:|\n";
    for (name, set) in [("Quick", quick), ("Full", &deepest)] {
        let executions = grouped(set.iter().map(Outcome::executions).sum());
        let seconds: f64 = set.iter().map(|it| it.time.as_secs_f64()).sum();
        _ = writeln!(
            page,
            "| {name} | {} | {executions} | {seconds:.0} |",
            set.len()
        );
    }
    _ = writeln!(
        page,
        "\nThe full bound is the higher for {} models. Where it says *same*, one more preemption would take too long.\n\
         A model with no figures is a plain `loom::model`, at bound 2 in both sets.",
        full.len()
    );
    for outcomes in quick.chunk_by(|a, b| a.model.package == b.model.package) {
        _ = writeln!(page, "\n## {}\n", outcomes[0].model.package);
        page += "| Model | Quick bound | Interleavings | Full bound | Interleavings |\n";
        page += "|---|---:|---:|---:|---:|\n";
        for outcome in outcomes {
            let at_quick = cells(outcome, |search| search.quick_bound);
            let at_full = match full_of(outcome) {
                Some(outcome) => cells(outcome, |search| search.full_bound),
                None if outcome.searches.is_empty() => at_quick.clone(),
                None => "*same* | ".to_owned(),
            };
            _ = writeln!(
                page,
                "| `{}` | {at_quick} | {at_full} |",
                outcome.model.name
            );
        }
    }
    page
}

/// The lowest bound among a model's variants, and the executions of them all.
fn cells(outcome: &Outcome, bound: fn(&Search) -> u32) -> String {
    match outcome.searches.iter().map(bound).min() {
        Some(bound) => format!("{bound} | {}", grouped(outcome.executions())),
        None => " | ".to_owned(),
    }
}

fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::checker::suite::Model;

    fn outcome(name: &str, full_bound: u32, executions: u64) -> Outcome {
        Outcome {
            model: Model {
                package: "a-crate".to_owned(),
                name: name.to_owned(),
                program: "program".into(),
            },
            searches: vec![Search {
                executions,
                quick_bound: 2,
                full_bound,
            }],
            time: Duration::from_secs(3),
        }
    }

    #[test]
    fn the_page_shows_both_bounds_and_where_they_are_the_same() {
        let quick = [outcome("large", 2, 50_000), outcome("small", 3, 7)];
        let page = page(&quick, &[outcome("small", 3, 1_002_003)]);
        for row in [
            "| Quick | 2 | 50,007 | 6 |",
            "| Full | 2 | 1,052,003 | 6 |",
            "| `large` | 2 | 50,000 | *same* |  |",
            "| `small` | 2 | 7 | 3 | 1,002,003 |",
        ] {
            assert!(page.contains(row), "{row}\n{page}");
        }
    }
}
