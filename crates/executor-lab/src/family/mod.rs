//! The kinds of scenario: each turns steps into calls on a real executor.

pub(crate) mod pool;
mod scheduled;
mod stages;

use crate::snapshot::Snapshot;
use crate::words::Words;
use anyhow::{Context, Result};

/// One scenario in progress. Dropping it ends whatever is still running.
pub(crate) trait Family {
    /// Returns the step's outcome, or `None` if the family has no such step.
    fn perform(&mut self, verb: &str, words: &mut Words<'_>) -> Result<Option<String>>;

    /// Waits until nothing more can happen, and looks.
    fn snapshot(&self) -> Result<Snapshot>;
}

/// What is known of a family before a scenario starts.
pub(crate) struct Kind {
    pub(crate) name: &'static str,
    /// The settings that `play` fills in.
    pub(crate) defaults: &'static str,
    /// How each step is written, and what it does.
    steps: &'static [&'static [(&'static str, &'static str)]],
    pub(crate) start: fn(&mut Words<'_>) -> Result<Box<dyn Family>>,
}

pub(crate) const KINDS: &[Kind] = &[pool::KIND, scheduled::KIND, stages::KIND];

#[rustfmt::skip]
const SHARED_STEPS: &[(&str, &str)] = &[
    ("finish ID", "Let a running task return"),
    ("fail ID", "Make a running task panic"),
    ("cancel ID [interrupt]", "Cancel a task's future"),
    ("shutdown", "Refuse new tasks"),
    ("shutdown-now", "Also empty the queue, and interrupt"),
];

impl Kind {
    pub(crate) fn named(name: &str) -> Result<&'static Self> {
        KINDS
            .iter()
            .find(|kind| kind.name == name)
            .with_context(|| {
                format!(
                    "expected a configuration line for pool, scheduled or stages, found {name:?}"
                )
            })
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.steps.iter().copied().flatten().copied()
    }

    pub(crate) fn verbs(&self) -> impl Iterator<Item = &'static str> {
        self.steps()
            .filter_map(|(usage, _)| usage.split(' ').next())
    }
}
