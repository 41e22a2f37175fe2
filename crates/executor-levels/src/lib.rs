//! The tour's levels. A player picks which thread takes the next step through the real executors.
//!
//! `cargo xtask level` builds this crate with `--cfg executor_levels`, on a copy of the source that
//! has the levels' seeded bugs behind switches. In any other build it is empty.
//! `docs/tour/levels.md` says how to play, and how to add a level.
#![cfg(executor_levels)]

mod check;
mod command;
mod level;
mod levels;
mod play;
mod replay;
mod run;
mod scene;
mod search;
mod source;
mod threads;
mod view;
mod words;

use anyhow::{Result, bail};
use std::io::{self, ErrorKind, IsTerminal};

/// Does what `cargo xtask level` was asked for. `level` is a number or a name.
pub fn run(mode: &str, level: Option<&str>) -> Result<()> {
    let (level, out) = (level.map(levels::find).transpose()?, &mut io::stdout());
    let result = match (mode, level) {
        ("play", _) => {
            let (level, input) = (level.unwrap_or(levels::ALL[0]), io::stdin());
            play::play(level, input.lock(), input.is_terminal(), out)
        }
        ("list", _) => Ok(view::list(out)?),
        ("check", Some(level)) => check::check(&[level], out),
        ("check", None) => check::check(levels::ALL, out),
        ("search", Some(level)) => search::report(level, out),
        _ => bail!("start this program with `cargo xtask level`"),
    };
    // A reader such as `head` may stop early.
    result.or_else(|error| match error.downcast_ref().map(io::Error::kind) {
        Some(ErrorKind::BrokenPipe) => Ok(()),
        _ => Err(error),
    })
}
