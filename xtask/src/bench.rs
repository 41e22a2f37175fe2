//! `cargo xtask bench`: builds the benchmark in release mode and runs it.

use std::ffi::OsString;

use anyhow::{Result, anyhow};
use xshell::{Cmd, cmd};

use crate::workspace::Workspace;

/// The benchmark is a workspace of its own, so cargo finds it only by its manifest.
pub(crate) const MANIFEST: &str = "crates/executor-bench/Cargo.toml";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Passed on to the benchmark; see `cargo xtask bench --help`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

pub(crate) fn run(workspace: &Workspace, Args { args }: &Args) -> Result<()> {
    let benchmark = cargo(workspace, "run").args(["--release", "--"]).args(args);
    // Cargo or the benchmark has said why; the command line would only add noise.
    let outcome = benchmark.quiet().run();
    outcome.map_err(|_| anyhow!("the benchmark failed"))
}

/// A cargo subcommand on the benchmark's workspace.
pub(crate) fn cargo<'a>(workspace: &'a Workspace, subcommand: &str) -> Cmd<'a> {
    let target_dir = workspace.target_dir.join("bench");
    cmd!(
        workspace.shell,
        "cargo {subcommand} --manifest-path {MANIFEST} --target-dir {target_dir}"
    )
}
