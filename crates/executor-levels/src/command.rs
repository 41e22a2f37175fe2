//! What a player can type.

use anyhow::{Result, bail};

pub(crate) const HELP: &str = "  1             thread 1 takes a step; its name will do too
  1 1 2         several steps
  (Enter)       the same thread takes another step
  run 1         thread 1 goes on until it ends or sleeps
  finish        each thread in turn does that
  undo          takes back your last command
  restart       begins the level again
  look          the goal, the state and the threads
  code 1        the whole function that thread 1 is in
  hint          the next hint
  bug           the lines that the bug has changed
  solution      an order that wins
  levels        the list; `level 3` or `next` goes to another
  quit";

/// A thread is given by its number or its name.
pub(crate) enum Command<'a> {
    Steps(Vec<&'a str>),
    Again,
    Run(&'a str),
    Finish,
    Undo,
    Restart,
    Look,
    Code(Option<&'a str>),
    Hint,
    Bug,
    Solution,
    Levels,
    Level(&'a str),
    Next,
    Help,
    Quit,
}

impl<'a> Command<'a> {
    /// `line` is in lower case.
    pub(crate) fn parse(line: &'a str) -> Result<Self> {
        let words = line.split(|it: char| it.is_whitespace() || it == ',');
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        Ok(match words[..] {
            [] => Self::Again,
            ["run", thread] => Self::Run(thread),
            ["run", ..] => bail!("`run` needs one thread, as in `run 1`"),
            ["code"] => Self::Code(None),
            ["code", thread] => Self::Code(Some(thread)),
            ["code", ..] => bail!("`code` takes one thread, as in `code 1`"),
            ["level", level] => Self::Level(level),
            ["level", _, ..] => bail!("`level` takes one number or name, as in `level 3`"),
            [first, ref rest @ ..] => match Self::named(first) {
                Some(command) if rest.is_empty() => command,
                Some(_) => bail!("`{first}` stands alone on its line"),
                None => Self::Steps(words),
            },
        })
    }

    fn named(word: &str) -> Option<Self> {
        Some(match word {
            "finish" => Self::Finish,
            "undo" | "u" => Self::Undo,
            "restart" => Self::Restart,
            "look" | "goal" => Self::Look,
            "hint" => Self::Hint,
            "bug" => Self::Bug,
            "solution" => Self::Solution,
            "levels" | "level" | "list" => Self::Levels,
            "next" => Self::Next,
            "help" | "h" | "?" => Self::Help,
            "quit" | "q" | "exit" => Self::Quit,
            _ => return None,
        })
    }
}
