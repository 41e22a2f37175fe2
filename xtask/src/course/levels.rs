//! `cargo xtask level`.

use anyhow::{Result, bail};

use crate::workspace::Workspace;

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: &Workspace, _: &Args) -> Result<()> {
    bail!("there are no levels")
}

pub(crate) fn check(_: &Workspace) -> Result<()> {
    bail!("there are no levels")
}
