//! `cargo xtask level`: builds the game on a copy of the source with the levels' bugs, and runs it.

use std::collections::BTreeSet;
use std::env::{self, consts::EXE_SUFFIX};
use std::path::PathBuf;
use std::process::{self, Command, ExitStatus};

use anyhow::{Context, Result, bail, ensure};
use xshell::{Cmd, cmd};

use crate::seeded_bugs::for_levels::with_copy;
use crate::workspace::Workspace;

const GAME: &str = "executor-levels";
const LEVELS: &str = "crates/executor-levels/src/levels";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The level's number or name [default: the first]
    level: Option<String>,
    /// List the levels
    #[arg(long, conflicts_with_all = ["level", "check", "search"])]
    list: bool,
    /// Check that level or all of them, as CI does
    #[arg(long, conflicts_with = "search")]
    check: bool,
    /// Look for a winning order, and print it as a solution for the level's file
    #[arg(long, requires = "level")]
    search: bool,
}

pub(crate) fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let mode = match args {
        Args { list: true, .. } => "list",
        Args { check: true, .. } => "check",
        Args { search: true, .. } => "search",
        _ => "play",
    };
    let status = run_game(workspace, mode, args.level.as_deref())?;
    match status.code() {
        Some(0) => Ok(()),
        // The game has said why.
        Some(code) => process::exit(code),
        None => bail!("the game ended with {status}"),
    }
}

pub(crate) fn check(workspace: &Workspace) -> Result<()> {
    let status = run_game(workspace, "check", None)?;
    ensure!(status.success(), "the levels failed their check");
    Ok(())
}

/// Clippy on the game, which is empty without its cfg.
pub(crate) fn clippy(workspace: &Workspace) -> Cmd<'_> {
    let target_dir = workspace.target_dir.join("levels-clippy");
    cmd!(
        workspace.shell,
        "cargo clippy --package {GAME} --target-dir {target_dir}"
    )
    .env("RUSTFLAGS", "--cfg executor_levels")
}

fn run_game(workspace: &Workspace, mode: &str, level: Option<&str>) -> Result<ExitStatus> {
    let game = with_copy(workspace, &bugs_of_levels(workspace)?, build)?;
    // Not through xshell, which gives a program no input.
    let status = Command::new(&game).arg(mode).args(level).status();
    status.with_context(|| format!("cannot start {}", game.display()))
}

/// Each level's file has a line `bug: "NAME",`.
fn bugs_of_levels(Workspace { shell, .. }: &Workspace) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for file in shell.read_dir(LEVELS)? {
        if file.extension().is_some_and(|it| it == "rs") {
            let text = shell.read_file(file)?;
            let name = |line: &str| {
                let name = line.trim().strip_prefix("bug: \"")?.strip_suffix("\",")?;
                Some(name.to_owned())
            };
            names.extend(text.lines().filter_map(name));
        }
    }
    Ok(names)
}

fn build(copy: &Workspace) -> Result<PathBuf> {
    let target_dir = &copy.target_dir;
    let game = target_dir.join(format!("debug/{GAME}{EXE_SUFFIX}"));
    if !game.exists() {
        eprintln!("building the levels; the first time takes up to a minute");
    }
    let flags = env::var("RUSTFLAGS").unwrap_or_default();
    cmd!(
        copy.shell,
        "cargo build --quiet --package {GAME} --target-dir {target_dir}"
    )
    // A fault may leave a variable or a function unused.
    .env(
        "RUSTFLAGS",
        format!("{flags} --cfg executor_levels -A unused"),
    )
    // The game reads its lines from backtraces.
    .env("CARGO_PROFILE_DEV_DEBUG", "line-tables-only")
    .env("CARGO_PROFILE_DEV_OPT_LEVEL", "0")
    .env_remove("CARGO_BUILD_TARGET")
    .quiet()
    .run()
    .context("cannot build the levels")?;
    Ok(game.into())
}
