//! `cargo xtask pre-release`: every check there is. It takes hours, so it goes on after a failure.

use std::time::Instant;

use anyhow::{Result, ensure};
use xshell::cmd;

use crate::workspace::Workspace;

pub(crate) const COMMANDS: &[&str] = &[
    "ci",
    "package",
    "seeded-bugs",
    "jdk-diff --seed 1 --count 5000",
    "peers",
    "peers --sanitize",
    "arm",
    "sanitize",
    "shuttle --full",
    "loom --full",
    "soak --seconds 600",
    "bench --check --rounds 3",
    "bench --check --busy --rounds 5",
    "peers --bench",
    "peers --bench --busy",
];

pub(crate) fn run(Workspace { shell, .. }: &Workspace) -> Result<()> {
    let (mut summary, mut failed) = (String::new(), Vec::new());
    for &command in COMMANDS {
        let (start, words) = (Instant::now(), command.split(' '));
        let passed = cmd!(shell, "cargo xtask {words...}").run().is_ok();
        let verdict = if passed { "passed" } else { "FAILED" };
        summary += &format!("{verdict} {:>7.0?}  {command}\n", start.elapsed());
        failed.extend((!passed).then_some(command));
    }
    eprint!("\n{summary}");
    ensure!(failed.is_empty(), "not ready: {}", failed.join("; "));
    Ok(())
}
