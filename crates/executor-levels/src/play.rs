//! The game at a keyboard, or at a pipe in its place.

use crate::command::{Command, HELP};
use crate::level::Level;
use crate::replay::Replay;
use crate::run::{Code, Run};
use crate::{levels, view};
use anyhow::{Context, Result, bail, ensure};
use std::io::{self, BufRead, Write};

/// Plays from `level` on, until `quit` or the end of the input.
pub(crate) fn play(
    level: &'static Level,
    input: impl BufRead,
    is_typed: bool,
    out: &mut impl Write,
) -> Result<()> {
    let mut game = Game::start(level, out)?;
    view::rules(out)?;
    let mut chunks = input.split(b'\n');
    loop {
        if is_typed {
            write!(out, "\n> ")?;
            out.flush()?;
        }
        let Some(bytes) = chunks.next().transpose()? else {
            return Ok(writeln!(out)?);
        };
        let text = String::from_utf8_lossy(&bytes).to_lowercase();
        // A lone CR ends a line too.
        for line in text.trim_start_matches('\u{feff}').trim().split('\r') {
            let line = line.trim();
            if !is_typed {
                // In a file a blank line is not a press of Enter.
                if line.is_empty() || line.starts_with('#') {
                    continue;
                }
                writeln!(out, "\n> {line}")?;
            }
            let result = match Command::parse(line) {
                Ok(Command::Quit) => return Ok(()),
                command => command.and_then(|command| game.obey(command, out)),
            };
            match result {
                Err(mistake) if !mistake.is::<io::Error>() => {
                    view::paragraph(&format!("Sorry: {mistake:#}."), out)?;
                }
                result => result?,
            }
        }
    }
}

/// One level being played.
struct Game {
    run: Run,
    /// The steps that had been taken before each command that changed them.
    history: Vec<Vec<usize>>,
    hints_given: usize,
}

impl Game {
    fn start(level: &'static Level, out: &mut impl Write) -> io::Result<Self> {
        let run = Run::start(level, Code::Faulty);
        view::opening(&run, out)?;
        Ok(Self {
            run,
            history: Vec::new(),
            hints_given: 0,
        })
    }

    fn obey(&mut self, command: Command<'_>, out: &mut impl Write) -> Result<()> {
        let level = self.run.level;
        match command {
            Command::Steps(threads) => {
                // A later word may mean a thread that an earlier step starts, so try them all first.
                let mut trial = (threads.len() > 1).then(|| Run::after(level, &self.run.picks()));
                let mut picks = Vec::new();
                for (place, thread) in (1..).zip(&threads) {
                    let Some(trial) = trial.as_mut() else {
                        picks.push(runnable(&self.run, thread)?);
                        continue;
                    };
                    if place > 1 && trial.win.is_some() {
                        break;
                    }
                    let index = runnable(trial, thread);
                    let index =
                        index.with_context(|| format!("no step was taken; at word {place}"))?;
                    trial.step(index);
                    picks.push(index);
                }
                self.advance(|run| picks.iter().for_each(|&index| run.step(index)), out)?;
            }
            Command::Again => {
                let last = self.run.steps.last();
                let last = last.context("type the number of a thread, or `help`")?;
                let index = runnable(&self.run, &last.thread.name)?;
                self.advance(|run| run.step(index), out)?;
            }
            Command::Run(thread) => {
                let index = runnable(&self.run, thread)?;
                self.advance(|run| run.run(index), out)?;
            }
            Command::Finish => {
                ensure!(!self.run.runnable().is_empty(), "no thread can run");
                self.advance(Run::finish, out)?;
            }
            Command::Undo => {
                let picks = self.history.pop().context("there is nothing to undo")?;
                self.run = Run::after(level, &picks);
                match picks.len() {
                    0 => writeln!(out, "Back at the start.")?,
                    steps => writeln!(
                        out,
                        "Back at step {steps}, after {}.",
                        view::as_typed(&picks)
                    )?,
                }
                view::position(&self.run, out)?;
            }
            Command::Restart => {
                self.history.push(self.run.picks());
                self.run = Run::start(level, Code::Faulty);
                view::look(&self.run, out)?;
            }
            Command::Look => view::look(&self.run, out)?,
            Command::Code(thread) => {
                let indices = match thread {
                    Some(thread) => vec![find(&self.run, thread)?],
                    None => Vec::from_iter(0..self.run.threads().len()),
                };
                for index in indices {
                    view::code(&self.run, index, out)?;
                }
            }
            Command::Hint => {
                let text = match level.hints.get(self.hints_given) {
                    Some(hint) => {
                        self.hints_given += 1;
                        format!("Hint {} of {}: {hint}", self.hints_given, level.hints.len())
                    }
                    None => "That was the last hint. `bug` shows what was changed, and `solution` \
                             an order that wins."
                        .to_owned(),
                };
                view::paragraph(&text, out)?;
            }
            Command::Bug => view::bug(level, out)?,
            Command::Solution => {
                let mut solved = Run::start(level, Code::Faulty);
                (solved.follow(level.solution)).context("the solution does not fit this code")?;
                view::solution(&solved, !self.run.steps.is_empty(), out)?;
            }
            Command::Levels => view::list(out)?,
            Command::Level(name) => *self = Self::start(levels::find(name)?, out)?,
            Command::Next => {
                let next = levels::ALL.get(levels::number(level));
                *self = Self::start(next.context("this is the last level")?, out)?;
            }
            Command::Help => writeln!(out, "{HELP}")?,
            Command::Quit => {}
        }
        Ok(())
    }

    /// Shows the steps that `take_steps` takes, and what has come of them.
    fn advance(
        &mut self,
        take_steps: impl FnOnce(&mut Run),
        out: &mut impl Write,
    ) -> io::Result<()> {
        let earlier = self.run.steps.len();
        self.history.push(self.run.picks());
        take_steps(&mut self.run);
        for step in &self.run.steps[earlier..] {
            view::step(step, out)?;
        }
        match self.run.win {
            Some(_) => view::win(&self.run, &Replay::of(&self.run), out),
            None => view::threads(&self.run, out),
        }
    }
}

/// The index of the thread that has this number or name.
fn find(run: &Run, thread: &str) -> Result<usize> {
    let threads = run.threads();
    let names = (1..)
        .zip(&threads)
        .map(|(number, it)| format!("{number} {}", it.name));
    let names = Vec::from_iter(names).join(", ");
    let shown = String::from_iter(thread.chars().take(30).flat_map(char::escape_debug));
    match thread.parse::<usize>() {
        Ok(number) if (1..=threads.len()).contains(&number) => Ok(number - 1),
        Ok(10..) => bail!("there is no thread {shown}; put spaces between steps, as in `1 2`"),
        Ok(_) => bail!("there is no thread {shown}. The threads are {names}"),
        Err(_) => run.index_of(thread).with_context(|| {
            format!(
                "`{shown}` is neither a command nor a thread. The threads are {names}, and `help` \
                 lists the commands"
            )
        }),
    }
}

/// The same, if that thread may take a step.
fn runnable(run: &Run, thread: &str) -> Result<usize> {
    let index = find(run, thread)?;
    ensure!(
        run.win.is_none(),
        "you have already won; type `next`, `restart` or `quit`"
    );
    let thread = &run.threads()[index];
    ensure!(thread.can_run(), "{} {}", thread.name, view::status(thread));
    Ok(index)
}
