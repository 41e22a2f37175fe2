//! `cargo xtask jdk-diff`: builds the lab, and has it compare the executors with the JDK.

use std::ffi::OsString;

use anyhow::{Result, anyhow};
use xshell::cmd;

use crate::workspace::Workspace;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Passed on to the lab; see `cargo xtask jdk-diff --help`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

pub(crate) fn run(Workspace { shell, .. }: &Workspace, Args { args }: &Args) -> Result<()> {
    let lab = cmd!(
        shell,
        "cargo run --quiet --package executor-lab -- jdk-diff {args...}"
    );
    lab.quiet().run().map_err(|_| anyhow!("jdk-diff failed"))
}
