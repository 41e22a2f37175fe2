//! Going through a file line by line.

use crate::family::{self, Family};
use crate::observation::Observation;
use crate::words::Words;
use anyhow::bail;
use std::fmt;
use std::io::{self, Write};

/// Why a replay stopped.
///
/// ```
/// let error = executor_lab::replay("\nsubmit 1\n", std::io::sink()).unwrap_err();
/// assert!(matches!(error, executor_lab::Error::Line { number: 2, .. }));
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// A line is malformed, or its step is impossible.
    Line {
        /// Counted from 1.
        number: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// The output could not be written.
    Output(io::Error),
}

/// Copies `text` to `output`, with what the executors do in place of the recorded observations.
///
/// It stops at the first line that is wrong, having written all before it.
pub fn replay(text: &str, mut output: impl Write) -> Result<(), Error> {
    let mut scenario = Scenario::None;
    for (number, line) in (1..).zip(text.lines()) {
        let mut words = Words::of(line);
        let tidy_line = words.to_string();
        match words.next() {
            Some("=") => {}
            None => writeln!(output)?,
            Some(first) if first.starts_with('#') => writeln!(output, "{}", line.trim_start())?,
            Some(verb) => {
                let observation = scenario.follow(number, verb, words);
                let observation = observation.map_err(|cause| Error::Line {
                    number,
                    cause: format!("{cause:#}"),
                })?;
                writeln!(output, "{tidy_line}")?;
                if let Some(observation) = observation {
                    writeln!(output, "= {observation}")?;
                }
            }
        }
    }
    if let Scenario::Named { on_line: number } = scenario {
        let cause = "the file ends before this scenario's configuration line".to_owned();
        return Err(Error::Line { number, cause });
    }
    Ok(output.flush()?)
}

/// How far the current scenario has got.
enum Scenario {
    None,
    Named { on_line: usize },
    Started(Box<dyn Family>),
}

impl Scenario {
    /// Does what a line says. Only a step has an observation.
    fn follow(
        &mut self,
        number: usize,
        verb: &str,
        mut words: Words<'_>,
    ) -> anyhow::Result<Option<Observation>> {
        let mut observation = None;
        match (&mut *self, verb) {
            (Self::Named { .. }, _) => *self = Self::Started(family::start(verb, &mut words)?),
            (_, "scenario") => {
                words.word("the scenario's name")?;
                *self = Self::Named { on_line: number };
            }
            (Self::None, _) => bail!("expected `scenario NAME`, found {verb:?}"),
            (Self::Started(family), _) => observation = Some(family.step(verb, &mut words)?),
        }
        words.end()?;
        Ok(observation)
    }
}

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        Self::Output(cause)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line { number, cause } => write!(f, "line {number}: {cause}"),
            Self::Output(cause) => write!(f, "cannot write the output: {cause}"),
        }
    }
}

impl std::error::Error for Error {}
