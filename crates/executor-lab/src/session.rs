//! One scenario on a real executor, a step at a time.

use crate::family::{Family, Kind};
use crate::observation::join;
use crate::snapshot::Snapshot;
use crate::words::Words;
use anyhow::{Result, bail};
use std::mem;

pub(crate) struct Session {
    pub(crate) kind: &'static Kind,
    /// The configuration line, and then every step that was taken.
    lines: Vec<String>,
    family: Box<dyn Family>,
    now: Snapshot,
}

/// A step that was taken.
pub(crate) struct Step {
    pub(crate) line: String,
    pub(crate) outcome: String,
    pub(crate) before: Snapshot,
    pub(crate) after: Snapshot,
}

impl Session {
    pub(crate) fn start(configuration: &str) -> Result<Self> {
        let mut words = Words::of(configuration);
        let lines = vec![words.to_string()];
        let kind = Kind::named(words.word("the family")?.text)?;
        let family = (kind.start)(&mut words)?;
        words.end()?;
        let now = family.snapshot()?;
        Ok(Self {
            kind,
            lines,
            family,
            now,
        })
    }

    /// A fresh executor that has been through `lines`, of which the first is the configuration.
    pub(crate) fn after(lines: &[String]) -> Result<Self> {
        let mut session = Self::start(&lines[0])?;
        for line in &lines[1..] {
            session.step(line)?;
        }
        Ok(session)
    }

    /// A step that fails may have been half taken. To go on, start again [`after`](Self::after)
    /// the [`lines`](Self::lines), which do not include it.
    pub(crate) fn step(&mut self, line: &str) -> Result<Step> {
        let mut words = Words::of(line);
        let line = words.to_string();
        let verb = words.word("the step")?.text;
        let Some(outcome) = self.family.perform(verb, &mut words)? else {
            bail!(
                "unknown step {verb:?}; this family has {}",
                join(self.kind.verbs(), ", ")
            );
        };
        words.end()?;
        let after = self.family.snapshot()?;
        self.lines.push(line.clone());
        let before = mem::replace(&mut self.now, after.clone());
        Ok(Step {
            line,
            outcome,
            before,
            after,
        })
    }

    pub(crate) fn lines(&self) -> &[String] {
        &self.lines
    }

    pub(crate) fn now(&self) -> &Snapshot {
        &self.now
    }
}

impl Step {
    pub(crate) fn verb(&self) -> &str {
        Words::of(&self.line).next().unwrap_or_default()
    }

    /// The word after the verb: a task, a stage or a size.
    pub(crate) fn subject(&self) -> &str {
        let mut words = Words::of(&self.line).skip(1);
        words.find(|word| !word.contains('=')).unwrap_or_default()
    }
}
