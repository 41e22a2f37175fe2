//! `cargo xtask peers`: other projects' own tests, run on our code, and rayon's speed on it.
//!
//! Their sources are fetched from the registry into a folder outside the repository.

mod bench;
mod folder;
mod suites;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use xshell::cmd;

use self::folder::Folder;
use self::suites::{SUITES, Suite};
use crate::sanitize;
use crate::workspace::Workspace;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only these suites
    #[arg(value_parser = PossibleValuesParser::new(SUITES.iter().map(|it| it.name)))]
    suites: Vec<String>,
    /// Run only the test with this full name; may be repeated
    #[arg(long, value_name = "NAME")]
    test: Vec<String>,
    /// Run under AddressSanitizer; by default, rayon's unit and integration tests
    #[arg(long)]
    sanitize: bool,
    /// Instead of testing, time the same programs on rayon's own core and on ours
    #[arg(long, conflicts_with_all = ["suites", "test", "sanitize"])]
    bench: bool,
    /// Time them beside one spinning thread for each CPU
    #[arg(long, requires = "bench")]
    busy: bool,
    /// Keep the sources and builds here for the next run, instead of in a temporary folder
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
}

pub(crate) fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let temporary = workspace.shell.create_temp_dir()?;
    let folder = Folder::new(workspace, args.keep.as_deref().unwrap_or(temporary.path()))?;
    if args.bench {
        return bench::run(&folder, args.busy);
    }
    let is_chosen = |suite: &&Suite| match args.suites.is_empty() {
        true => !args.sanitize || suite.name == "rayon",
        false => args.suites.iter().any(|name| name == suite.name),
    };
    let (mut summary, mut failed) = (String::new(), Vec::new());
    for suite in SUITES.iter().filter(is_chosen) {
        let outcome = run_suite(&folder, suite, args);
        let verdict = if outcome.is_ok() { "passed" } else { "FAILED" };
        summary += &format!("{verdict} {}\n", suite.name);
        for exclusion in suite.exclusions {
            summary += &format!("    without {}: {}\n", exclusion.test, exclusion.reason);
        }
        failed.extend(outcome.err().map(|it| format!("{}: {it:#}", suite.name)));
    }
    eprint!("\n{summary}");
    ensure!(failed.is_empty(), "{}", failed.join("\n"));
    Ok(())
}

fn run_suite(folder: &Folder<'_>, suite: &Suite, args: &Args) -> Result<()> {
    let (manifest, shell) = (folder.prepare(suite)?, &folder.workspace.shell);
    let cargo = || {
        let cargo = match args.sanitize {
            true => sanitize::test_addresses(folder.workspace),
            false => cmd!(shell, "cargo test --target-dir").arg(folder.target_dir()),
        };
        let selection = (suite.filter.filter(|_| args.test.is_empty())).unwrap_or("--exact");
        let skipped = suite.exclusions.iter().flat_map(|it| ["--skip", it.test]);
        (cargo.arg("--manifest-path").arg(&manifest))
            .args(suite.targets)
            .args(["--no-fail-fast", "--", selection])
            .args(skipped)
            .args(&args.test)
            .quiet()
    };
    // The test harness passes when nothing matches, which would hide a mistyped name.
    let listing = cargo().arg("--list").read()?;
    let has_tests = listing.lines().any(|line| line.ends_with(": test"));
    ensure!(has_tests, "it has no such test");
    ensure!(cargo().arg("--quiet").run().is_ok(), "some tests failed");
    Ok(())
}
