//! `cargo xtask loom`: runs each crate's `tests/loom/main.rs` on the instrumented `sync` facade.

use std::env;

use anyhow::{Result, ensure};
use cargo_metadata::Package;
use xshell::{Cmd, cmd};

use crate::workspace::Workspace;

const TEST_TARGET: &str = "loom";

/// The models raise their preemption bound when this is set.
const FULL_VARIABLE: &str = "EXECUTOR_LOOM_FULL";

#[derive(clap::Args, Default)]
pub(crate) struct Args {
    /// Run only the models whose names contain this
    filter: Option<String>,
    /// Raise the preemption bound: finds more, and takes far longer
    #[arg(long)]
    full: bool,
}

pub(crate) fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    // The test harness passes when nothing matches, which would hide a mistyped filter.
    let listing = models(workspace, args)?.arg("--list").read()?;
    ensure!(
        listing.lines().any(|line| line.ends_with(": test")),
        "no loom model has a name that contains {:?}",
        args.filter.as_deref().unwrap_or_default()
    );
    // The models print how many executions they explored.
    Ok(models(workspace, args)?.arg("--nocapture").run()?)
}

fn models<'a>(workspace: &'a Workspace, args: &Args) -> Result<Cmd<'a>> {
    let test = cargo(workspace, "test")?
        .env("CARGO_PROFILE_RELEASE_LTO", "off")
        .args(["--release", "--"])
        .args(&args.filter);
    Ok(if args.full {
        test.env(FULL_VARIABLE, "1")
    } else {
        test.env_remove(FULL_VARIABLE)
    })
}

/// A cargo subcommand on every loom test target, under the loom cfg.
pub(crate) fn cargo<'a>(workspace: &'a Workspace, subcommand: &str) -> Result<Cmd<'a>> {
    let modelled = workspace.members.iter().filter(|member| has_models(member));
    let packages: Vec<_> = modelled
        .map(|member| format!("--package={}", member.name))
        .collect();
    ensure!(
        !packages.is_empty(),
        "no crate has a test target named `{TEST_TARGET}` (tests/{TEST_TARGET}/main.rs)"
    );
    // A folder of its own, since a change of flags rebuilds everything.
    let target_dir = workspace.target_dir.join("loom");
    let inherited_flags = env::var("RUSTFLAGS").unwrap_or_default();
    let command = cmd!(
        workspace.shell,
        "cargo {subcommand} {packages...} --test {TEST_TARGET} --target-dir {target_dir}"
    );
    Ok(command.env(
        "RUSTFLAGS",
        format!("{inherited_flags} --cfg executor_loom"),
    ))
}

fn has_models(member: &Package) -> bool {
    let mut targets = member.targets.iter();
    targets.any(|target| target.is_test() && target.name == TEST_TARGET)
}
