//! `cargo xtask browser`: the monitor's console in headless Chromium.

use anyhow::{Context, Result};
use xshell::cmd;

use crate::workspace::Workspace;

pub(crate) fn run(Workspace { shell, .. }: &Workspace) -> Result<()> {
    cmd!(shell, "chromedriver --version")
        .run()
        .context("chromedriver must be on PATH; .ci/run installs it, with Chromium")?;
    // The same selection as in CI's tests, so that no dependency is built again.
    Ok(cmd!(shell, "cargo test --workspace --test browser").run()?)
}
