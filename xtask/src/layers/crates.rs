//! A crate depends only on the crates below it, in tests and builds too.
//! A library also brings its user no third-party crate beyond those listed here.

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
const MONITOR: &str = "executor-monitor";
const BELOW_THE_TOP: &[&str] = &[CORE, POOL, FORKJOIN, COMPLETABLE, SCHEDULED];

/// Every crate of ours, lowest first.
const LAYERS: &[(&str, Allowed)] = &[
    (CORE, Allowed::Only(&[])),
    (TESTKIT, Allowed::Only(&[CORE])),
    (POOL, Allowed::WithTestkit(&[CORE])),
    (FORKJOIN, Allowed::WithTestkit(&[CORE])),
    (COMPLETABLE, Allowed::WithTestkit(&[CORE])),
    (SCHEDULED, Allowed::WithTestkit(&[CORE, POOL])),
    ("executor-factories", Allowed::WithTestkit(BELOW_THE_TOP)),
    (MONITOR, Allowed::WithTestkit(BELOW_THE_TOP)),
    (
        "executor-deterministic",
        Allowed::WithTestkit(BELOW_THE_TOP),
    ),
    ("rayon-core", Allowed::WithTestkit(&[FORKJOIN])),
    ("executor-models", Allowed::Anything),
    ("executor-docs", Allowed::Anything),
    ("executor-lab", Allowed::Anything),
    ("executor-levels", Allowed::Anything),
    ("executor-soak", Allowed::Anything),
    ("executor-service-example", Allowed::Anything),
    ("executor-bench", Allowed::Anything),
    ("xtask", Allowed::Anything),
];

/// The third-party crates that any library may bring, since core does.
const EVERYWHERE: &[&str] = &["crossbeam-utils", "parking_lot", "tracing"];

/// What particular libraries may add with all features off.
const FURTHER: &[(&str, &str)] = &[
    (CORE, "corosensei"),
    (CORE, "libc"),
    (FORKJOIN, "crossbeam-deque"),
    (MONITOR, "humantime"),
    (MONITOR, "serde"),
];

/// What a feature may add. The monitor's may add anything.
const BEHIND_FEATURES: &[(&str, &str)] = &[
    (CORE, "futures-task"),
    (CORE, "tokio"),
    (CORE, "tower-layer"),
    (CORE, "tower-service"),
    (SCHEDULED, "croner"),
    (SCHEDULED, "jiff"),
];

/// Only our own model checks build for these.
const CHECKERS: &[&str] = &["cfg(executor_loom)", "cfg(executor_shuttle)"];

/// What is wrong with the dependencies of the workspace's crates.
pub(super) fn problems(workspace: &Workspace) -> Vec<String> {
    let mut found = Vec::new();
    for member in &workspace.members {
        let ours = member.dependencies.iter().filter(|it| is_ours(it));
        let ours: Vec<_> = ours.map(|it| (it.name.as_str(), it.kind)).collect();
        found.extend(violations(&member.name, &ours));
    }
    for library in workspace.libraries() {
        let brought = library.dependencies.iter().filter(|it| !is_ours(it));
        found.extend(brought.filter_map(|it| unlisted(&library.name, it)));
    }
    found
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

/// What is wrong with the library `name` having this third-party dependency.
fn unlisted(name: &str, dependency: &Dependency) -> Option<String> {
    let (other, target) = (dependency.name.as_str(), dependency.target.as_ref());
    let is_allowed = dependency.kind == DependencyKind::Development
        || target.is_some_and(|it| CHECKERS.contains(&it.to_string().as_str()))
        || EVERYWHERE.contains(&other)
        || FURTHER.contains(&(name, other))
        || dependency.optional && (name == MONITOR || BEHIND_FEATURES.contains(&(name, other)));
    (!is_allowed).then(|| format!("{name} may not bring {other} to its users"))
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
    use toml::toml;

    use super::*;

    fn passes(name: &str, dependency: &str, kind: DependencyKind) -> bool {
        violations(name, &[(dependency, kind)]).is_empty()
    }

    #[test]
    fn a_dependency_on_a_lower_layer_passes() {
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
    fn a_dependency_on_the_same_layer_fails() {
        assert!(!passes(FORKJOIN, POOL, Normal));
        assert!(!passes("executor-monitor", "executor-factories", Normal));
    }

    #[test]
    fn the_scheduler_may_not_use_all_of_the_layer_below() {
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

    fn may_bring(name: &str, description: toml::Table) -> bool {
        let mut dependency = toml! {
            req = "1"
            kind = "normal"
            optional = false
            uses_default_features = true
            features = []
        };
        dependency.extend(description);
        unlisted(name, &dependency.try_into().unwrap()).is_none()
    }

    #[test]
    fn a_third_party_crate_must_be_listed_for_that_library() {
        assert!(may_bring(POOL, toml! { name = "tracing" }));
        assert!(may_bring(FORKJOIN, toml! { name = "crossbeam-deque" }));
        assert!(!may_bring(POOL, toml! { name = "crossbeam-deque" }));
        assert!(!may_bring(POOL, toml! { name = "cc" kind = "build" }));
        assert!(!may_bring(
            SCHEDULED,
            toml! { name = "rustix" target = "cfg(unix)" }
        ));
    }

    #[test]
    fn tests_checkers_and_the_monitor_s_features_may_use_any_crate() {
        assert!(may_bring(POOL, toml! { name = "tokio" kind = "dev" }));
        assert!(may_bring(
            CORE,
            toml! { name = "loom" target = "cfg(executor_loom)" }
        ));
        assert!(may_bring(MONITOR, toml! { name = "axum" optional = true }));
        assert!(!may_bring(MONITOR, toml! { name = "axum" }));
        assert!(!may_bring(POOL, toml! { name = "axum" optional = true }));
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
