//! Pictures of a run over time.
//!
//! | Module | Job |
//! |---|---|
//! | `record` | What was seen at each tick |
//! | `settings` | Reads a load's numbers, within their limits |
//! | `pool`, `periodic`, `scenario` | Make a record, on the real executors |
//! | `draw` | Writes one as SVG |

mod draw;
mod periodic;
mod pool;
mod record;
mod scenario;
mod settings;

use crate::words::Words;
use anyhow::{Result, bail};

/// Puts a load on a real executor, and returns its timeline as SVG.
///
/// `load` is `pool` or `scheduled`, and any settings that differ from the defaults. The same load
/// always gives the same picture.
///
/// ```
/// let picture = executor_lab::timeline("pool max=2 queue=synchronous tasks=5 length=3")?;
/// assert!(picture.contains("task 3: refused at tick 2"));
/// # Ok::<(), anyhow::Error>(())
/// ```
pub fn timeline(load: &str) -> Result<String> {
    let mut words = Words::of(load);
    let record = match words.word("the family")?.text {
        "pool" => pool::run(words)?,
        "scheduled" => periodic::run(words)?,
        other => bail!("a load begins with pool or scheduled, not {other:?}"),
    };
    Ok(draw::svg(&record))
}

/// Runs the scenario called `name`, or the only one in `text`, and returns its timeline as SVG.
/// Its axis counts steps.
pub fn scenario_timeline(text: &str, name: Option<&str>) -> Result<String> {
    Ok(draw::svg(&scenario::run(text, name)?))
}
