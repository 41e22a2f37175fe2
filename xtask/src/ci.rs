//! `cargo xtask ci`: every check that a change must pass. It stops at the first failure.

use std::env;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::checker::Checker;
use crate::workspace::Workspace;
use crate::{api, bench, browser, course, layers, links, portability, seeded_bugs, soak};

type Step = fn(&Workspace) -> Result<()>;

const STEPS: &[(&str, Step)] = &[
    ("tests", tests),
    ("browser", browser::run),
    ("page", browser::page),
    ("prometheus", browser::prometheus),
    ("soak", soak::briefly),
    ("rustfmt", rustfmt),
    ("clippy", clippy),
    ("features", each_crate_and_feature),
    ("rustdoc", rustdoc),
    ("api", api_listings),
    ("layers", |it| layers::run(it, &layers::Args::default())),
    ("links", links::run),
    ("cargo-deny", cargo_deny),
    ("msrv", |it| portability::msrv(it, &Default::default())),
    ("course", course::check),
    ("seeded-bugs", |it| {
        seeded_bugs::run(it, &seeded_bugs::IN_CI)
    }),
];

/// The commands that wait for no clock. They run beside [`STEPS`] at the lowest priority, and so
/// use the time in which those leave a core idle.
pub(crate) const IN_BACKGROUND: [&str; 3] = ["loom", "shuttle", "cross"];

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    let (start, has_failed) = (Instant::now(), AtomicBool::new(false));
    let step = |name: &str, check: &dyn Fn() -> Result<()>| {
        if has_failed.load(Relaxed) {
            return Ok(());
        }
        eprintln!("==> {name}");
        let start = Instant::now();
        let outcome = check();
        has_failed.fetch_or(outcome.is_err(), Relaxed);
        let verdict = if outcome.is_ok() { "passed" } else { "FAILED" };
        eprintln!("==> {name} {verdict} in {:.1?}\n", start.elapsed());
        outcome.with_context(|| format!("{name} failed"))
    };
    // A copy, because the tests' build may replace this program while it runs.
    let folder = workspace.shell.create_temp_dir()?;
    let xtask = folder.path().join("xtask");
    workspace.shell.copy_file(env::current_exe()?, &xtask)?;
    let in_background = |name: &str| {
        let shell = Shell::new()?;
        let command = cmd!(shell, "nice -n 19 {xtask} {name}");
        let output = command.ignore_status().output()?;
        for text in [output.stderr, output.stdout] {
            eprint!("{}", String::from_utf8_lossy(&text));
        }
        ensure!(output.status.success(), "it ended with {}", output.status);
        Ok(())
    };
    thread::scope(|scope| {
        let background = scope
            .spawn(|| (IN_BACKGROUND.iter()).try_for_each(|it| step(it, &|| in_background(it))));
        (STEPS.iter()).try_for_each(|(name, check)| step(name, &|| check(workspace)))?;
        background.join().expect("a step does not panic")
    })?;
    eprintln!("==> all steps passed in {:.1?}", start.elapsed());
    Ok(())
}

fn tests(Workspace { shell, .. }: &Workspace) -> Result<()> {
    Ok(cmd!(shell, "cargo test --workspace").run()?)
}

fn rustfmt(Workspace { shell, .. }: &Workspace) -> Result<()> {
    let bench = bench::MANIFEST;
    cmd!(shell, "cargo fmt --all --check").run()?;
    Ok(cmd!(shell, "cargo fmt --manifest-path {bench} --check").run()?)
}

fn clippy(workspace: &Workspace) -> Result<()> {
    let runs = [
        cmd!(
            workspace.shell,
            "cargo clippy --workspace --all-targets --all-features"
        ),
        bench::cargo(workspace, "clippy").arg("--all-targets"),
        Checker::Loom.cargo(workspace, "clippy")?,
        Checker::Shuttle.cargo(workspace, "clippy")?,
        course::levels::clippy(workspace),
    ];
    for clippy in runs {
        clippy.args(["--", "-D", "warnings"]).run()?;
    }
    Ok(())
}

/// A workspace build unifies features, and so hides a library that forgot to ask for one.
fn each_crate_and_feature(workspace: &Workspace) -> Result<()> {
    let shell = &workspace.shell;
    for member in workspace.libraries() {
        let name = member.name.as_str();
        let check = || cmd!(shell, "cargo check --package {name} --no-default-features");
        check().run()?;
        for feature in member.features.keys() {
            check().args(["--features", feature]).run()?;
        }
    }
    Ok(())
}

fn rustdoc(Workspace { shell, .. }: &Workspace) -> Result<()> {
    let doc = cmd!(shell, "cargo doc --workspace --all-features --no-deps");
    Ok(doc.env("RUSTDOCFLAGS", "-D warnings").run()?)
}

fn api_listings(workspace: &Workspace) -> Result<()> {
    api::run(workspace, &api::Args::default())
}

/// Leaves out the advisories, which need the internet and change without a commit.
fn cargo_deny(Workspace { shell, .. }: &Workspace) -> Result<()> {
    cmd!(shell, "cargo-deny --version")
        .run()
        .context("cargo-deny must be on PATH; .ci/run installs it")?;
    cmd!(shell, "cargo fetch").run()?;
    Ok(cmd!(shell, "cargo-deny --offline check bans licenses sources").run()?)
}
