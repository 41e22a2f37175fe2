//! Random scenarios.

use crate::replayed;
use std::collections::BTreeSet;

fn generated(seed: u64, count: usize) -> String {
    let scenarios = executor_lab::generate(seed).take(count);
    scenarios.collect::<Result<_, _>>().unwrap()
}

#[test]
fn the_seed_alone_decides_the_scenarios() {
    assert_eq!(generated(1, 12), generated(1, 12));
    assert_ne!(generated(1, 12), generated(2, 12).replace("-2-", "-1-"));
}

#[test]
fn fresh_scenarios_have_every_step_and_outcome_that_the_recordings_have() {
    let kinds = |text: &str| {
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        let firsts =
            lines.filter_map(|line| line.trim_start_matches("= ").split([' ', '=']).next());
        BTreeSet::from_iter(firsts.map(str::to_owned))
    };
    let recorded = [
        include_str!("../../scenarios/pool.txt"),
        include_str!("../../scenarios/scheduled.txt"),
        include_str!("../../scenarios/stages.txt"),
    ];
    let fresh = replayed(&generated(1, 240)).unwrap();
    assert_eq!(kinds(&fresh), kinds(&recorded.concat()));
}
