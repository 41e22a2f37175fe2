//! `cargo xtask soak`: builds and runs `executor-soak`, which has the options.

use anyhow::{Context, Result};
use xshell::cmd;

use crate::workspace::Workspace;

/// What `cargo run` needs before the soak's own arguments.
pub(crate) const PROGRAM: [&str; 2] = ["--package=executor-soak", "--"];

#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

pub(crate) fn run(workspace: &Workspace, Args { arguments }: &Args) -> Result<()> {
    let soak = cmd!(
        workspace.shell,
        "cargo run --release {PROGRAM...} {arguments...}"
    );
    soak.quiet().run().context("the soak did not pass")
}

/// For CI, in the profile that the tests have built already. That also turns debug assertions on.
pub(crate) fn briefly(workspace: &Workspace) -> Result<()> {
    let (shell, soak) = (
        &workspace.shell,
        workspace.target_dir.join("debug/executor-soak"),
    );
    // The same features as in the tests, which `cargo run` cannot ask for.
    cmd!(shell, "cargo build --workspace --bins --tests").run()?;
    Ok(cmd!(shell, "{soak} --seconds 5 --seed 1").run()?)
}
