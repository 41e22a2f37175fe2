//! `cargo xtask browser`, `page` and `prometheus`: the monitor's checks that need other programs.

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use crate::workspace::Workspace;

const PAGE: &str = "crates/executor-monitor/page";

/// The embedded files of uPlot, and where its package has them.
const UPLOT: [(&str, &str); 3] = [
    ("LICENSE", ""),
    ("uPlot.iife.min.js", "dist/"),
    ("uPlot.min.css", "dist/"),
];

/// Tests the console in headless Chromium.
pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    require(workspace, &["chromedriver"])?;
    test(workspace, "browser")
}

/// Runs the dashboard's queries and the alert rules on a real Prometheus.
pub(crate) fn prometheus(workspace: &Workspace) -> Result<()> {
    require(workspace, &["prometheus", "promtool"])?;
    test(workspace, "prometheus")
}

/// Lints the page and checks its types, in a copy, which keeps `node_modules` out of the sources.
pub(crate) fn page(workspace: &Workspace) -> Result<()> {
    require(workspace, &["npm"])?;
    let (shell, copy) = (&workspace.shell, workspace.target_dir.join("page"));
    let source = shell.current_dir().join(PAGE);
    shell.remove_path(&copy)?;
    shell.create_dir(&copy)?;
    for file in shell.read_dir(&source)?.iter().filter(|it| it.is_file()) {
        shell.copy_file(file, &copy)?;
    }
    let _inside = shell.push_dir(&copy);
    cmd!(
        shell,
        "npm ci --ignore-scripts --no-audit --no-fund --prefer-offline"
    )
    .run()?;
    cmd!(shell, "npm exec --no -- biome ci --error-on-warnings").run()?;
    cmd!(shell, "npm exec --no -- tsc").run()?;
    for (name, folder) in UPLOT {
        let theirs = shell.read_file(format!("node_modules/uplot/{folder}{name}"))?;
        let ours = shell.read_file(source.join("uplot").join(name))?;
        ensure!(
            ours == theirs,
            "{PAGE}/uplot/{name} is not that of the version in package.json"
        );
    }
    Ok(())
}

fn require(Workspace { shell, .. }: &Workspace, programs: &[&str]) -> Result<()> {
    programs.iter().try_for_each(|program| {
        (cmd!(shell, "{program} --version").run())
            .with_context(|| format!("{program} must be on PATH; .ci/run installs it"))
    })
}

fn test(Workspace { shell, .. }: &Workspace, name: &str) -> Result<()> {
    // The same selection as in CI's tests, so that no dependency is built again.
    Ok(cmd!(shell, "cargo test --workspace --test {name}").run()?)
}
