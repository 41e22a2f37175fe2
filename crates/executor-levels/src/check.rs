//! What CI checks of each level.

use crate::level::Level;
use crate::replay::Replay;
use crate::run::{Code, Run};
use crate::search::search;
use crate::view::as_typed;
use crate::{levels, play, source};
use anyhow::{Context, Result, bail, ensure};
use std::io::Write;
use std::panic;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

/// More would try a student's patience.
const MAX_SOLUTION: usize = 24;
const MANUAL: &str = "docs/tour/levels.md";

/// Panics on any thread, even those that an executor contains.
static PANICS: AtomicUsize = AtomicUsize::new(0);

pub(crate) fn check(levels: &[&'static Level], out: &mut impl Write) -> Result<()> {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        PANICS.fetch_add(1, SeqCst);
        print(panic);
    }));
    let mut failed = Vec::new();
    for &level in levels {
        let name = level.name;
        match check_level(level) {
            Ok(summary) => writeln!(out, "ok      {name}: {summary}")?,
            Err(error) => {
                failed.push(name);
                writeln!(out, "FAILED  {name}: {error:#}")?;
                writeln!(
                    out,
                    "        The level is crates/executor-levels/src/levels/{}.rs.\n        \
                     `cargo xtask level {name} --search` finds a solution anew, and {MANUAL} says \
                     what else to try.",
                    name.replace('-', "_")
                )?;
            }
        }
    }
    ensure!(
        failed.is_empty(),
        "these levels are broken: {}",
        failed.join(", ")
    );
    match levels.len() == levels::ALL.len() {
        true => check_commands().context("the game's commands"),
        false => Ok(()),
    }
}

fn check_level(level: &'static Level) -> Result<String> {
    let panics = PANICS.load(SeqCst);
    let mut won = Run::start(level, Code::Faulty);
    (won.follow(level.solution)).context("its solution cannot be played")?;
    ensure!(
        won.win.is_some(),
        "its solution does not win: {}",
        won.outcome()
    );
    let steps = won.steps.len();
    ensure!(
        steps <= MAX_SOLUTION,
        "its solution has {steps} steps: give it fewer `stops`"
    );

    let replay = Replay::of(&won);
    ensure!(
        replay.run.win.is_none(),
        "its solution wins on the correct code too"
    );
    ensure!(
        replay.saving_step().is_some(),
        "on the correct code no step matches its `saved_by`, {:?}",
        level.saved_by
    );

    let (naive, orders) = search(level, Code::Faulty, 0);
    if let Some(run) = naive {
        bail!(
            "one thread after the other wins it: {}",
            as_typed(&run.picks())
        );
    }
    let threads = Run::start(level, Code::Faulty).runnable();
    for &first in &threads {
        let run = in_turns(level, first);
        ensure!(
            run.win.is_none(),
            "a step each in turn wins it: {}",
            as_typed(&run.picks())
        );
    }
    ensure!(PANICS.load(SeqCst) == panics, "a thread panicked");
    ensure!(level.hints.len() >= 2, "it has fewer than two hints");
    let is_listed = source::read(MANUAL).contains(&format!("| `{}` |", level.name));
    ensure!(is_listed, "{MANUAL} does not list it");
    let naive = orders + threads.len();
    Ok(format!(
        "won in {steps} steps, but not on the correct code or by {naive} naive orders"
    ))
}

/// Round robin.
fn in_turns(level: &'static Level, mut next: usize) -> Run {
    let mut run = Run::start(level, Code::Faulty);
    while let Some(&first) = run.runnable().first() {
        let index = run.runnable().into_iter().find(|&it| it >= next);
        run.step(index.unwrap_or(first));
        next = index.unwrap_or(first) + 1;
    }
    run
}

/// Plays the first level from piped input, with every command and some mistakes.
fn check_commands() -> Result<()> {
    let level = levels::ALL[0];
    let mut won = Run::start(level, Code::Faulty);
    won.follow(level.solution)?;
    let picks = won.picks();
    let (start, rest) = (as_typed(&picks[..1]), as_typed(&picks[1..]));
    let script = [
        (format!("\u{feff}{start}"), "asleep: nobody"),
        ("hnit".to_owned(), "neither a command nor a thread"),
        ("2 nobody".to_owned(), "neither a command nor a thread"),
        ("7".to_owned(), "no thread 7"),
        ("level 99".to_owned(), "no level"),
        ("HINT".to_owned(), "Hint 1 of"),
        ("hint".to_owned(), "Hint 2 of"),
        ("code 1".to_owned(), "fn "),
        ("bug".to_owned(), ".rs"),
        ("solution".to_owned(), &as_typed(&picks)),
        ("levels".to_owned(), levels::ALL[1].name),
        ("help".to_owned(), "restart"),
        ("finish".to_owned(), "No thread can run"),
        ("undo".to_owned(), "Back at step 1"),
        ("restart".to_owned(), "Goal:"),
        ("undo".to_owned(), "Back at step 1"),
        (rest, "This line saves it"),
        ("1".to_owned(), "already won"),
        ("next".to_owned(), levels::ALL[1].name),
    ];
    let input = String::from_iter(script.iter().map(|(line, _)| format!("{line} \r\n\r\n")));
    let mut output = Vec::new();
    play::play(level, input.as_bytes(), false, &mut output)?;
    let output = String::from_utf8(output)?;
    let answers = Vec::from_iter(output.split("\n> ").skip(1));
    ensure!(
        answers.len() == script.len(),
        "not every line was read:\n{output}"
    );
    for ((line, expected), answer) in script.iter().zip(answers) {
        ensure!(
            answer.contains(expected),
            "{line:?} did not give {expected:?}, but:\n{answer}"
        );
    }
    Ok(())
}
