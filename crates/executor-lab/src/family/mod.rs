//! The kinds of scenario. To add one, write a module and name it in [`start`].

mod pool;
mod scheduled;
mod stages;

use crate::observation::Observation;
use crate::words::Words;
use anyhow::{Result, bail};

/// One scenario in progress. Dropping it ends whatever is still running.
pub(crate) trait Family {
    /// Performs a step, waits until nothing more can happen, and describes the result.
    fn step(&mut self, verb: &str, words: &mut Words<'_>) -> Result<Observation>;
}

/// Starts a scenario from its configuration line.
pub(crate) fn start(family: &str, settings: &mut Words<'_>) -> Result<Box<dyn Family>> {
    Ok(match family {
        "pool" => Box::new(pool::Pool::start(settings)?),
        "scheduled" => Box::new(scheduled::Scheduled::start(settings)?),
        "stages" => Box::new(stages::Stages::default()),
        _ => bail!("expected a configuration line for pool, scheduled or stages, found {family:?}"),
    })
}
