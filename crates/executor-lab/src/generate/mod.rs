//! Making random scenarios.
//!
//! A scenario is written while it runs: each step is drawn to suit what the real executor shows
//! after the last. So there is no model here, and a fault in an executor can lead to steps that
//! the JDK finds impossible, but only after the difference that gives the fault away.
//!
//! Each family avoids the steps that FORMAT.md leaves out on purpose.

mod dice;
mod pool;
mod scheduled;
mod stages;

use crate::session::Session;
use anyhow::{Context, Result};
use dice::Dice;

type Writer = fn(&Dice) -> Result<Vec<String>>;

const WRITERS: [(&str, Writer); 3] = [
    ("pool", pool::write),
    ("scheduled", scheduled::write),
    ("stages", stages::write),
];

/// Endless random scenarios without observations, of each family in turn.
///
/// ```
/// let scenario = executor_lab::generate(7).next().unwrap()?;
/// assert!(scenario.starts_with("scenario pool-7-1\npool core="));
/// executor_lab::replay(&scenario, std::io::sink())?;
/// # Ok::<(), anyhow::Error>(())
/// ```
pub fn generate(seed: u64) -> impl Iterator<Item = Result<String>> {
    let mut seeds = fastrand::Rng::with_seed(seed);
    (1_u64..)
        .zip(WRITERS.iter().cycle())
        .map(move |(number, (family, write))| {
            let name = format!("{family}-{seed}-{number}");
            let lines =
                write(&Dice::new(seeds.fork())).with_context(|| format!("scenario {name}"))?;
            Ok(format!("scenario {name}\n{}\n\n", lines.join("\n")))
        })
}

/// Takes a step that ought to be possible, so a failure is the executor's and needs its story.
fn take(session: &mut Session, step: &str) -> Result<()> {
    let taken = session.step(step).map(drop);
    taken.with_context(|| {
        format!(
            "after\n{}\nthe step `{step}` failed",
            session.lines().join("\n")
        )
    })
}
