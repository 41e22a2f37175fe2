//! `cargo xtask exercise`.

use anyhow::{Result, bail};

use crate::workspace::Workspace;

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: &Workspace, _: &Args) -> Result<()> {
    bail!("there are no exercises")
}

pub(crate) fn check(_: &Workspace) -> Result<()> {
    bail!("there are no exercises")
}
