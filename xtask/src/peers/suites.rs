//! Which suites are run, and which of their tests are not.

pub(super) struct Suite {
    pub(super) name: &'static str,
    pub(super) package: &'static str,
    pub(super) version: &'static str,
    pub(super) subject: Subject,
    /// What `cargo test` is asked for.
    pub(super) targets: &'static [&'static str],
    /// If only some of the package's tests are parallel, a part of all their names.
    pub(super) filter: Option<&'static str>,
    pub(super) exclusions: &'static [Exclusion],
}

/// How the tests come to run on our code.
pub(super) enum Subject {
    /// The package uses rayon, and gets the stand-in through `[patch]`.
    Patched,
    /// Its library is replaced by the adapter of its name in `xtask/peers/`, on this crate of ours.
    /// The adapter keeps the `mod test` at the end of the library, if that has one.
    Adapted { on: &'static str },
}

pub(super) struct Exclusion {
    pub(super) test: &'static str,
    pub(super) reason: &'static str,
    /// The test's file, if it cannot even be compiled.
    pub(super) removed_from: Option<&'static str>,
}

const fn only_own_tasks(test: &'static str) -> Exclusion {
    Exclusion {
        test,
        reason: "it expects the end of an inner scope to run the outer scope's tasks",
        removed_from: None,
    }
}

const fn private(test: &'static str, file: &'static str) -> Exclusion {
    Exclusion {
        test,
        reason: "it names a private item, which is not part of the API",
        removed_from: Some(file),
    }
}

pub(super) const RAYON_VERSION: &str = "1.12.0";

/// The slowest to build is last.
pub(super) const SUITES: &[Suite] = &[
    Suite {
        name: "rayon-core",
        package: "rayon-core",
        version: "1.13.0",
        subject: Subject::Adapted {
            on: "executor-rayon",
        },
        targets: &[],
        filter: None,
        exclusions: &[
            only_own_tasks("scope::test::mixed_fifo_lifo_order"),
            only_own_tasks("scope::test::mixed_fifo_order"),
            only_own_tasks("scope::test::mixed_lifo_fifo_order"),
            only_own_tasks("scope::test::mixed_lifo_order"),
            private("thread_pool::test::sleeper_stop", "src/thread_pool/test.rs"),
            private("thread_pool::test::workers_stop", "src/thread_pool/test.rs"),
        ],
    },
    Suite {
        name: "rayon",
        package: "rayon",
        version: RAYON_VERSION,
        subject: Subject::Patched,
        targets: &["--tests"],
        filter: None,
        exclusions: &[],
    },
    Suite {
        name: "ndarray",
        package: "ndarray",
        // Later releases are published without their tests.
        version: "0.16.1",
        subject: Subject::Patched,
        targets: &["--features=rayon,approx", "--test=par_*"],
        filter: None,
        exclusions: &[],
    },
    Suite {
        name: "hashbrown",
        package: "hashbrown",
        version: "0.17.2",
        subject: Subject::Patched,
        targets: &["--features=rayon", "--lib", "--test=rayon"],
        filter: Some("par_"),
        exclusions: &[],
    },
    Suite {
        name: "threadpool",
        package: "threadpool",
        version: "1.8.1",
        subject: Subject::Adapted {
            on: "executor-pool",
        },
        targets: &["--lib"],
        filter: None,
        exclusions: &[
            private("test::test_send_shared_data", "src/lib.rs"),
            private("test::test_sync_shared_data", "src/lib.rs"),
        ],
    },
    Suite {
        name: "scheduled-thread-pool",
        package: "scheduled-thread-pool",
        version: "0.2.8",
        subject: Subject::Adapted {
            on: "executor-scheduled",
        },
        targets: &["--lib"],
        filter: None,
        exclusions: &[],
    },
    Suite {
        name: "rayon-doc",
        package: "rayon",
        version: RAYON_VERSION,
        subject: Subject::Patched,
        targets: &["--doc"],
        filter: None,
        exclusions: &[],
    },
];
