//! Going through a file line by line.

use crate::session::{Session, Step};
use crate::snapshot::Snapshot;
use crate::words::Words;
use anyhow::bail;
use std::{fmt, io};

/// Why the lab stopped going through a file.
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

/// What a line led to. A recorded observation leads to nothing.
pub(crate) enum Event<'a> {
    Blank,
    Comment(&'a str),
    Named(&'a str),
    Configured(String, Box<Snapshot>),
    Stepped(Box<Step>),
}

/// Does what numbered lines say, each only when its event is asked for.
pub(crate) struct Walk<I> {
    lines: I,
    scenario: Scenario,
}

/// How far the current scenario has got.
enum Scenario {
    None,
    Named { on_line: usize },
    Started(Box<Session>),
}

/// A lone CR ends a line too, or a comment would swallow the whole of such a file.
pub(crate) fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let text = text.strip_suffix('\r').unwrap_or(text);
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

/// The name, if the line starts a scenario.
pub(crate) fn scenario_name(line: &str) -> Option<&str> {
    let mut words = Words::of(line);
    words
        .next()
        .filter(|&verb| verb == "scenario")
        .and(words.next())
}

impl<I> Walk<I> {
    pub(crate) fn new(lines: I) -> Self {
        let scenario = Scenario::None;
        Self { lines, scenario }
    }

    fn follow<'a>(&mut self, number: usize, line: &'a str) -> anyhow::Result<Event<'a>> {
        let mut words = Words::of(line);
        Ok(match (&mut self.scenario, words.next()) {
            (_, None) => Event::Blank,
            (_, Some(first)) if first.starts_with('#') => Event::Comment(line.trim_start()),
            (Scenario::Named { .. }, _) => {
                let session = Session::start(line)?;
                let event =
                    Event::Configured(session.lines()[0].clone(), session.now().clone().into());
                self.scenario = Scenario::Started(session.into());
                event
            }
            (_, Some("scenario")) => {
                let name = words.word("the scenario's name")?.text;
                words.end()?;
                self.scenario = Scenario::Named { on_line: number };
                Event::Named(name)
            }
            (Scenario::None, Some(verb)) => bail!("expected `scenario NAME`, found {verb:?}"),
            (Scenario::Started(session), _) => Event::Stepped(session.step(line)?.into()),
        })
    }
}

impl<'a, I: Iterator<Item = (usize, &'a str)>> Iterator for Walk<I> {
    type Item = Result<Event<'a>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let is_recorded = |line| Words::of(line).next() == Some("=");
        let Some((number, line)) = self.lines.find(|&(_, line)| !is_recorded(line)) else {
            let Scenario::Named { on_line: number } = self.scenario else {
                return None;
            };
            self.scenario = Scenario::None;
            let cause = "the scenario ends before its configuration line".to_owned();
            return Some(Err(Error::Line { number, cause }));
        };
        Some(self.follow(number, line).map_err(|cause| Error::Line {
            number,
            cause: format!("{cause:#}"),
        }))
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
