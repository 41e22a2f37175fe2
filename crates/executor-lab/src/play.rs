//! Steps as somebody types them.

use crate::display::{self, BOLD};
use crate::family::{KINDS, Kind};
use crate::session::Session;
use crate::words::Words;
use anyhow::{Context, Result, bail};
use std::fs::File;
use std::io::{self, Write};
use std::{fmt, mem};

const COMMANDS: [(&str, &str); 4] = [
    ("undo", "Take back the last step"),
    ("save FILE", "Write the steps so far to a new file"),
    ("help", "Show this"),
    ("quit", "Leave"),
];

/// An executor that takes one typed line at a time. A wrong line changes nothing.
///
/// ```
/// use executor_lab::{Play, Reply};
///
/// let mut screen = Vec::new();
/// let mut play = Play::start("pool max=1 queue=synchronous", &mut screen)?;
/// assert_eq!(play.enter("execute 1", &mut screen)?, Reply::Done);
/// assert_eq!(play.enter("finish 2", &mut screen)?, Reply::Mistake);
/// assert!(String::from_utf8(screen)?.contains("there is no task 2"));
/// # Ok::<(), anyhow::Error>(())
/// ```
pub struct Play {
    session: Session,
    /// The lines of the scenarios before this one.
    earlier: Vec<Vec<String>>,
}

/// What became of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    /// It was carried out.
    Done,
    /// It was refused, and the cause was written.
    Mistake,
    /// It asked to leave.
    Quit,
}

impl Play {
    /// Starts from a configuration line, in which any setting may be left out.
    pub fn start(configuration: &str, output: &mut impl Write) -> Result<Self> {
        let play = Self {
            session: Session::start(&with_defaults(configuration)?)?,
            earlier: Vec::new(),
        };
        play.draw_configuration(output)?;
        Ok(play)
    }

    /// Carries out a step, a configuration line or a command.
    pub fn enter(&mut self, line: &str, output: &mut impl Write) -> Result<Reply> {
        // Written only afterwards, so that a failure to write is not taken for a mistake.
        let mut answer = Vec::new();
        let reply = self.follow(line, &mut answer).or_else(|cause| {
            display::paragraph(&mut answer, &format!("{BOLD}Not done:{BOLD:#} {cause:#}."))?;
            // The executor may have been called before the mistake was seen.
            self.session = Session::after(self.session.lines())?;
            anyhow::Ok(Reply::Mistake)
        });
        output.write_all(&answer)?;
        reply
    }

    fn follow(&mut self, line: &str, output: &mut impl Write) -> Result<Reply> {
        let mut words = Words::of(line);
        match words.next() {
            // What a scenario file has besides, so that one can be pasted in.
            None | Some("scenario" | "=") => {}
            Some(first) if first.starts_with('#') => {}
            Some("quit" | "exit" | "q") => return words.end().map(|()| Reply::Quit),
            Some("help" | "?") => self.help(output)?,
            Some("undo") => words.end().and_then(|()| self.undo(output))?,
            Some("save") => self.save(line.trim()["save".len()..].trim_start(), output)?,
            Some(first) if Kind::named(first).is_ok() => {
                let next = Session::start(&with_defaults(line)?)?;
                self.earlier
                    .push(mem::replace(&mut self.session, next).lines().to_vec());
                self.draw_configuration(output)?;
            }
            Some(_) => display::step(output, &self.session.step(line)?)?,
        }
        Ok(Reply::Done)
    }

    fn draw_configuration(&self, output: &mut impl Write) -> io::Result<()> {
        display::paragraph(output, &self.session.lines()[0])?;
        display::picture(output, self.session.now())
    }

    fn undo(&mut self, output: &mut impl Write) -> Result<()> {
        let (last, kept) = self
            .session
            .lines()
            .split_last()
            .expect("it has a configuration");
        let news = format!("Took back `{last}`.");
        self.session = match kept {
            [] => Session::after(&self.earlier.pop().context("there is nothing to undo")?)?,
            _ => Session::after(kept)?,
        };
        display::paragraph(output, &news)?;
        Ok(display::picture(output, self.session.now())?)
    }

    fn save(&self, path: &str, output: &mut impl Write) -> Result<()> {
        let all = self
            .earlier
            .iter()
            .map(Vec::as_slice)
            .chain([self.session.lines()]);
        let scenarios = (1..).zip(all.filter(|lines| lines.len() > 1));
        let texts = Vec::from_iter(
            scenarios.map(|(n, lines)| format!("scenario play-{n}\n{}\n", lines.join("\n"))),
        );
        if path.is_empty() {
            bail!("the file's name is missing");
        } else if texts.is_empty() {
            bail!("there are no steps to save yet");
        }
        let written =
            File::create_new(path).and_then(|mut file| file.write_all(texts.join("\n").as_bytes()));
        written.with_context(|| format!("cannot create {path}"))?;
        Ok(display::paragraph(output, &format!("Saved to {path}."))?)
    }

    fn help(&self, output: &mut impl Write) -> io::Result<()> {
        let rows = Vec::from_iter(self.session.kind.steps().chain(COMMANDS));
        let width = rows.iter().map(|(usage, _)| usage.len()).max().unwrap_or(0);
        for (usage, meaning) in rows {
            writeln!(output, "  {BOLD}{usage:width$}{BOLD:#}  {meaning}")?;
        }
        writeln!(
            output,
            "\n  To start afresh, type a family and any settings that should differ:"
        )?;
        for kind in KINDS {
            display::paragraph(
                output,
                format!("{BOLD}{}{BOLD:#} {}", kind.name, kind.defaults).trim_end(),
            )?;
        }
        writeln!(
            output,
            "  A value that is wrong, such as `policy=?`, lists those that are right.\n"
        )
    }
}

impl fmt::Debug for Play {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Play")
            .field("lines", &self.session.lines())
            .finish_non_exhaustive()
    }
}

/// A whole configuration line, with the settings in their usual order.
fn with_defaults(line: &str) -> Result<String> {
    let mut words = Words::of(line);
    let kind = Kind::named(words.word("the family")?.text)?;
    let mut line = kind.name.to_owned();
    for (key, default) in Words::of(kind.defaults).filter_map(|setting| setting.split_once('=')) {
        line += &format!(
            " {key}={}",
            words.option(key).map_or(default, |given| given.text)
        );
    }
    words.end()?;
    Ok(line)
}
