//! `cargo xtask layers`: a crate depends only on the crates below it, in tests and builds too.

use anyhow::{Result, ensure};
use cargo_metadata::{Dependency, DependencyKind};

use crate::workspace::Workspace;

/// Which of our crates a crate may depend on.
#[derive(Clone, Copy)]
enum Allowed {
    Only(&'static [&'static str]),
    /// These, and the testkit as a dev-dependency.
    WithTestkit(&'static [&'static str]),
    /// For unpublished tools.
    Anything,
}

const CORE: &str = "executor-core";
const TESTKIT: &str = "executor-testkit";
const POOL: &str = "executor-pool";
const FORKJOIN: &str = "executor-forkjoin";
const COMPLETABLE: &str = "executor-completable";
const SCHEDULED: &str = "executor-scheduled";
const FLOORS_1_TO_3: &[&str] = &[CORE, POOL, FORKJOIN, COMPLETABLE, SCHEDULED];

/// Every crate of ours, lowest first.
const LAYERS: &[(&str, Allowed)] = &[
    (CORE, Allowed::Only(&[])),
    (TESTKIT, Allowed::Only(&[CORE])),
    (POOL, Allowed::WithTestkit(&[CORE])),
    (FORKJOIN, Allowed::WithTestkit(&[CORE])),
    (COMPLETABLE, Allowed::WithTestkit(&[CORE])),
    (SCHEDULED, Allowed::WithTestkit(&[CORE, POOL])),
    ("executor-factories", Allowed::WithTestkit(FLOORS_1_TO_3)),
    ("executor-monitor", Allowed::WithTestkit(FLOORS_1_TO_3)),
    ("executor-models", Allowed::Anything),
    ("executor-docs", Allowed::Anything),
    ("executor-lab", Allowed::Anything),
    ("executor-soak", Allowed::Anything),
    ("executor-bench", Allowed::Anything),
    ("xtask", Allowed::Anything),
];

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    let mut found = Vec::new();
    for member in &workspace.members {
        let ours = member.dependencies.iter().filter(|it| is_ours(it));
        let ours: Vec<_> = ours.map(|it| (it.name.as_str(), it.kind)).collect();
        found.extend(violations(&member.name, &ours));
    }
    ensure!(
        found.is_empty(),
        "the layers in {} are broken:\n  {}",
        file!(),
        found.join("\n  ")
    );
    eprintln!("{} crates keep to their layers", workspace.members.len());
    Ok(())
}

fn is_ours(dependency: &Dependency) -> bool {
    dependency.path.is_some() || allowed_for(&dependency.name).is_some()
}

fn allowed_for(name: &str) -> Option<Allowed> {
    let layer = LAYERS.iter().find(|(listed, _)| *listed == name);
    layer.map(|&(_, allowed)| allowed)
}

/// What is wrong with the crate `name` depending on these crates of ours.
fn violations(name: &str, dependencies: &[(&str, DependencyKind)]) -> Vec<String> {
    let Some(allowed) = allowed_for(name) else {
        return vec![format!("{name} has no layer: add it to LAYERS")];
    };
    dependencies
        .iter()
        .filter(|&&(dependency, kind)| !allowed.permits(dependency, kind))
        .map(|(dependency, kind)| {
            format!("{name} may not have {dependency} as a {kind} dependency")
        })
        .collect()
}

impl Allowed {
    fn permits(self, dependency: &str, kind: DependencyKind) -> bool {
        match self {
            Self::WithTestkit(_) if dependency == TESTKIT => kind == DependencyKind::Development,
            Self::Only(below) | Self::WithTestkit(below) => below.contains(&dependency),
            Self::Anything => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use DependencyKind::{Build, Development, Normal};

    use super::*;

    fn passes(name: &str, dependency: &str, kind: DependencyKind) -> bool {
        violations(name, &[(dependency, kind)]).is_empty()
    }

    #[test]
    fn a_dependency_on_a_lower_floor_passes() {
        assert!(passes(POOL, CORE, Normal));
        assert!(passes(SCHEDULED, POOL, Normal));
        assert!(passes("executor-factories", SCHEDULED, Normal));
    }

    #[test]
    fn an_upward_dependency_of_any_kind_fails() {
        for kind in [Normal, Development, Build] {
            assert!(!passes(CORE, POOL, kind));
        }
    }

    #[test]
    fn a_dependency_on_the_same_floor_fails() {
        assert!(!passes(FORKJOIN, POOL, Normal));
        assert!(!passes("executor-monitor", "executor-factories", Normal));
    }

    #[test]
    fn the_scheduler_may_not_use_all_of_the_floor_below() {
        assert!(!passes(SCHEDULED, FORKJOIN, Normal));
    }

    #[test]
    fn the_testkit_is_only_for_the_tests_of_crates_above_core() {
        assert!(passes(POOL, TESTKIT, Development));
        assert!(!passes(POOL, TESTKIT, Normal));
        assert!(!passes(POOL, TESTKIT, Build));
        assert!(!passes(CORE, TESTKIT, Development));
        assert!(!passes(TESTKIT, POOL, Development));
    }

    #[test]
    fn a_tool_may_use_a_library_but_not_the_reverse() {
        assert!(passes("executor-lab", "executor-monitor", Normal));
        assert!(!passes("executor-monitor", "executor-lab", Development));
    }

    #[test]
    fn an_unknown_crate_fails() {
        assert_eq!(
            violations("executor-new", &[]),
            ["executor-new has no layer: add it to LAYERS"]
        );
    }

    #[test]
    fn every_violation_names_both_crates_and_the_kind() {
        assert_eq!(
            violations(
                POOL,
                &[(SCHEDULED, Development), (CORE, Normal), (FORKJOIN, Build)]
            ),
            [
                "executor-pool may not have executor-scheduled as a dev dependency",
                "executor-pool may not have executor-forkjoin as a build dependency",
            ]
        );
    }
}
