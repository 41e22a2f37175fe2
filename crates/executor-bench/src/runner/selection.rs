//! Turns the command line's names into cases.

use crate::case::Case;
use anyhow::{Result, ensure};
use itertools::Itertools;

/// The chosen cases, grouped by workload. An empty list of names chooses all.
pub fn select<'a>(
    cases: &'a [Case],
    prefixes: &[String],
    only: &[String],
) -> Result<Vec<Vec<&'a Case>>> {
    for prefix in prefixes {
        ensure!(
            cases.iter().any(|case| case.workload.starts_with(prefix)),
            "no workload starts with {prefix:?}; the workloads are {}",
            cases.iter().map(|case| &case.workload).unique().join(", ")
        );
    }
    let mut chosen: Vec<_> = cases.iter().collect();
    if !prefixes.is_empty() {
        chosen.retain(|case| prefixes.iter().any(|it| case.workload.starts_with(it)));
    }
    for name in only {
        ensure!(
            chosen.iter().any(|case| case.contender == *name),
            "no contender {name:?} enters the chosen workloads; their contenders are {}",
            chosen
                .iter()
                .map(|case| &case.contender)
                .unique()
                .join(", ")
        );
    }
    if !only.is_empty() {
        chosen.retain(|case| only.contains(&case.contender));
    }
    let workloads = chosen.iter().map(|case| &case.workload).unique();
    let entrants = |workload: &String| {
        let entrants = chosen.iter().filter(|case| case.workload == *workload);
        entrants.copied().collect()
    };
    Ok(workloads.map(entrants).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Role;

    fn selected(prefixes: &[&str], only: &[&str]) -> Result<Vec<String>> {
        let cases = [("run-1", "a"), ("run-4", "a"), ("nap", "c"), ("run-1", "b")];
        let cases = cases.map(|(workload, contender)| Case::stub(workload, contender, Role::Peer));
        let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect_vec();
        let groups = select(&cases, &owned(prefixes), &owned(only))?;
        Ok(groups.iter().map(|group| group.iter().join(", ")).collect())
    }

    #[test]
    fn prefixes_choose_workloads_and_only_chooses_contenders() {
        let by_prefix = selected(&["run"], &[]).unwrap();
        assert_eq!(by_prefix, ["a on run-1, b on run-1", "a on run-4"]);
        assert_eq!(selected(&[], &["b"]).unwrap(), ["b on run-1"]);
    }

    #[test]
    fn an_unknown_workload_is_an_error_even_beside_a_known_one() {
        let error = selected(&["run", "walk"], &[]).unwrap_err().to_string();
        assert!(error.contains("\"walk\"") && error.ends_with("run-1, run-4, nap"));
    }

    #[test]
    fn a_contender_outside_the_chosen_workloads_is_an_error() {
        let error = selected(&["run"], &["a", "c"]).unwrap_err().to_string();
        assert!(error.contains("\"c\"") && error.ends_with("a, b"));
    }
}
