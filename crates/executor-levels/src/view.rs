//! All that the game prints.

use crate::level::{Level, Move};
use crate::levels;
use crate::replay::Replay;
use crate::run::{Run, Step};
use crate::source::{Line, note_on};
use crate::threads::{Status, Thread};
use executor_core::sync::Awaited;
use std::io::{Result, Write};

const WIDTH: usize = 100;
/// How many lines are shown before a thread's next line, and how many after it.
const CONTEXT: (usize, usize) = (1, 3);

pub(crate) fn paragraph(text: &str, out: &mut impl Write) -> Result<()> {
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    writeln!(out, "{}", textwrap::fill(&text, WIDTH))
}

/// Steps as a player would type them.
pub(crate) fn as_typed(picks: &[usize]) -> String {
    Vec::from_iter(picks.iter().map(|index| (index + 1).to_string())).join(" ")
}

pub(crate) fn list(out: &mut impl Write) -> Result<()> {
    writeln!(out, "Level                 Chapter  Goal")?;
    for (number, level) in (1..).zip(levels::ALL) {
        let (name, chapter, goal) = (level.name, level.chapter, level.goal);
        writeln!(out, "{number:>2} {name:<18} {chapter:<8} {goal}")?;
    }
    Ok(())
}

pub(crate) fn opening(run: &Run, out: &mut impl Write) -> Result<()> {
    let (level, count) = (run.level, levels::ALL.len());
    let (number, name, chapter) = (levels::number(level), level.name, level.chapter);
    writeln!(
        out,
        "=== Level {number} of {count}: {name} (chapter {chapter} of the tour) ===\n"
    )?;
    paragraph(level.story, out)?;
    writeln!(out)?;
    look(run, out)
}

pub(crate) fn rules(out: &mut impl Write) -> Result<()> {
    writeln!(out)?;
    paragraph(
        "You are the scheduler, and this is the library's real code with one bug in it. Type a \
         thread's number, and it runs its line marked `>` and goes on to the next that matters. \
         A `*` marks a line that the bug has put there. You can also type `hint`, `undo`, `help` \
         or `quit`.",
        out,
    )
}

pub(crate) fn look(run: &Run, out: &mut impl Write) -> Result<()> {
    paragraph(&format!("Goal: {}", run.level.goal), out)?;
    position(run, out)
}

pub(crate) fn position(run: &Run, out: &mut impl Write) -> Result<()> {
    writeln!(out)?;
    state(&run.state(), out)?;
    threads(run, out)
}

fn state(rows: &[String], out: &mut impl Write) -> Result<()> {
    writeln!(out, "    [ {} ]", rows.join(" | "))
}

fn place(line: Line) -> String {
    format!("{}:{}", line.path(), line.number())
}

pub(crate) fn status(thread: &Thread) -> &'static str {
    match thread.status {
        Status::New => "has been started, and has not run yet",
        Status::Stopped => "is ready",
        Status::Blocked(Awaited::WakeUp, _) => "is asleep until another thread wakes it",
        Status::Blocked(Awaited::Lock, _) => "waits for a lock that another thread holds",
        Status::Woken => "has been woken, and can go on",
        Status::Ended => "has ended",
    }
}

/// What each thread would do next.
pub(crate) fn threads(run: &Run, out: &mut impl Write) -> Result<()> {
    writeln!(out)?;
    for (index, thread) in run.threads().iter().enumerate() {
        heading(index, thread, out)?;
        if let Some(line) = thread.next_line() {
            listing(&with_context(line), line, out)?;
        }
    }
    if run.win.is_none() && run.runnable().is_empty() {
        writeln!(out)?;
        let outcome = run.outcome();
        paragraph(
            &format!("No thread can run, and the goal is not reached. {outcome}"),
            out,
        )?;
        writeln!(out, "Type `undo`, `restart` or `hint`.")?;
    }
    Ok(())
}

fn with_context(line: Line) -> Vec<Line> {
    let lines = line.function_lines();
    let at = lines.iter().position(|it| *it == line).unwrap_or_default();
    let end = lines.len().min(at + CONTEXT.1 + 1);
    if !line.is_in_a_level() {
        return lines[at.saturating_sub(CONTEXT.0)..end].to_vec();
    }
    // The rest of the thread's closure, without the setup around it.
    let is_in_closure = |it: &&Line| it.indentation() > lines[1].indentation();
    let rest = lines[at..end].iter().take_while(is_in_closure).skip(1);
    [line].into_iter().chain(rest.copied()).collect()
}

fn heading(index: usize, thread: &Thread, out: &mut impl Write) -> Result<()> {
    write!(out, "{} {} ", index + 1, thread.name)?;
    match (thread.line(), thread.status) {
        (Some(line), Status::Stopped) if line.is_in_a_level() => {
            writeln!(out, "is in the level's own code, {}", place(line))
        }
        (Some(line), Status::Stopped) => {
            writeln!(out, "is in `{}`, {}", line.function(), place(line))
        }
        _ => writeln!(out, "{}", status(thread)),
    }
}

pub(crate) fn code(run: &Run, index: usize, out: &mut impl Write) -> Result<()> {
    let thread = &run.threads()[index];
    heading(index, thread, out)?;
    (thread.line()).map_or(Ok(()), |line| listing(&line.function_lines(), line, out))
}

fn listing(lines: &[Line], next: Line, out: &mut impl Write) -> Result<()> {
    let written = lines.iter().filter(|it| !it.text().is_empty());
    let margin = written.map(|it| it.indentation()).min().unwrap_or_default();
    for &line in lines {
        let arrow = if line == next { '>' } else { ' ' };
        let star = if line.is_faulty() { '*' } else { ' ' };
        let text = line.text().get(margin..).unwrap_or_default();
        let row = format!("  {arrow} {:>4}{star} {text}", line.number());
        writeln!(out, "{}", row.trim_end())?;
    }
    Ok(())
}

pub(crate) fn step(step: &Step, out: &mut impl Write) -> Result<()> {
    let name = &step.thread.name;
    match (step.thread.line(), step.thread.status) {
        (Some(line), status) => {
            let verb = if status == Status::Stopped {
                "runs"
            } else {
                "goes on in"
            };
            let origin = if line.is_faulty() {
                ", a line of the bug's"
            } else {
                ""
            };
            writeln!(
                out,
                "{name} {verb} {}{origin}\n    {}",
                place(line),
                line.text().trim()
            )?;
        }
        (None, Status::New) => writeln!(out, "{name} begins")?,
        (None, _) => writeln!(out, "{name} wakes up")?,
    }
    for deed in &step.deeds {
        writeln!(out, "    - {deed}")?;
    }
    state(&step.state, out)
}

fn skip(step: &Step, out: &mut impl Write) -> Result<()> {
    let name = &step.thread.name;
    match step.line() {
        Some(line) => writeln!(
            out,
            "({name}'s step at `{}` has no counterpart here)",
            line.text().trim()
        ),
        None => writeln!(out, "({name}'s next step has no counterpart here)"),
    }
}

pub(crate) fn bug(level: &Level, out: &mut impl Write) -> Result<()> {
    writeln!(
        out,
        "The bug took out the lines with `-`, and put in those with `+`:\n"
    )?;
    write!(out, "{}", note_on(level.bug, "diff"))
}

pub(crate) fn solution(solved: &Run, must_restart: bool, out: &mut impl Write) -> Result<()> {
    for &it in solved.level.solution {
        match it {
            Move::UpTo(name, text) => {
                writeln!(out, "- Step {name} until `{text}` is in its next line.")?
            }
            Move::Run(name) => writeln!(out, "- Run {name} as far as it goes.")?,
        }
    }
    let start = if must_restart {
        "Type `restart`, and then"
    } else {
        "Type"
    };
    writeln!(out, "{start}: {}", as_typed(&solved.picks()))
}

pub(crate) fn win(won: &Run, replay: &Replay<'_>, out: &mut impl Write) -> Result<()> {
    let level = won.level;
    writeln!(out, "\n=== You have won ===\n")?;
    paragraph(&won.outcome(), out)?;
    writeln!(out, "\n=== The same order on the correct code ===\n")?;
    let saving = replay.saving_step();
    for (number, it) in replay.run.steps.iter().enumerate() {
        for (_, skipped) in replay.skipped.iter().filter(|it| it.0 == number) {
            skip(skipped, out)?;
        }
        if number == replay.followed {
            writeln!(
                out,
                "\nThat was your order. The threads now run to their end.\n"
            )?;
        }
        step(it, out)?;
        if Some(number) == saving {
            writeln!(out, "    ^^^ This line saves it.")?;
        }
    }
    writeln!(out, "\n=== What made the difference ===\n")?;
    bug(level, out)?;
    writeln!(out)?;
    paragraph(&note_on(level.bug, "why"), out)?;
    writeln!(out)?;
    paragraph(&format!("With the bug: {}", won.outcome()), out)?;
    paragraph(&format!("Without it: {}", replay.run.outcome()), out)?;
    if let Some(line) = saving.and_then(|number| replay.run.steps[number].line()) {
        writeln!(out, "Saved by {}\n    {}", place(line), line.text().trim())?;
    }
    match levels::ALL.get(levels::number(level)) {
        Some(next) => writeln!(
            out,
            "\nYou have won {}. Type `next` for {}, or `quit`.",
            level.name, next.name
        ),
        None => writeln!(
            out,
            "\nYou have won the last level. Type `levels`, or `quit`."
        ),
    }
}
