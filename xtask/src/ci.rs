//! `cargo xtask ci`: every check that a change must pass. It stops at the first failure.

use std::time::Instant;

use anyhow::{Context, Result};
use xshell::cmd;

use crate::checker::{self, Checker};
use crate::workspace::Workspace;
use crate::{api, bench, browser, layers, links, portability, seeded_bugs, soak};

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
    ("cross", portability::cross),
    ("msrv", |it| portability::msrv(it, &Default::default())),
    ("loom", quick_loom),
    ("shuttle", quick_shuttle),
    ("seeded-bugs", |it| {
        seeded_bugs::run(it, &seeded_bugs::IN_CI)
    }),
];

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    let start = Instant::now();
    for (name, step) in STEPS {
        eprintln!("==> {name}");
        let step_start = Instant::now();
        step(workspace)
            .with_context(|| format!("{name} failed after {:.1?}", step_start.elapsed()))?;
        eprintln!("==> {name} passed in {:.1?}\n", step_start.elapsed());
    }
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

fn quick_shuttle(workspace: &Workspace) -> Result<()> {
    Checker::Shuttle.run(workspace, &checker::Args::default())
}

fn quick_loom(workspace: &Workspace) -> Result<()> {
    Checker::Loom.run(workspace, &checker::Args::default())
}
