//! Tries a level's orders, those with the fewest preemptions first.

use crate::level::Level;
use crate::run::{Code, Run};
use crate::view::as_typed;
use anyhow::{Result, bail};
use std::collections::VecDeque;
use std::io::Write;

/// A level that needs more is too hard.
const MAX_PREEMPTIONS: usize = 3;
/// A run leaves its unfinished threads behind, so a search must stay small.
const MAX_RUNS: usize = 600;

/// Returns the first order that wins, if any does, and how many were tried.
///
/// A preemption is a switch away from a thread that could have gone on.
pub(crate) fn search(level: &'static Level, code: Code, bound: usize) -> (Option<Run>, usize) {
    let (mut beginnings, mut runs) = (VecDeque::from([(0, Vec::new())]), 0);
    while let Some((preemptions, picks)) = beginnings.pop_front().filter(|_| runs < MAX_RUNS) {
        runs += 1;
        let mut run = Run::start(level, code);
        picks.iter().for_each(|&index| run.step(index));
        while let Some(&first) = run.runnable().first() {
            let last = run.steps.last().map(|step| step.index);
            let going_on = last.filter(|&index| run.can_run(index));
            let next = going_on.unwrap_or(first);
            for other in run.runnable().into_iter().filter(|&it| it != next) {
                let picks = [run.picks(), vec![other]].concat();
                match going_on {
                    None => beginnings.push_front((preemptions, picks)),
                    Some(_) if preemptions < bound => {
                        beginnings.push_back((preemptions + 1, picks))
                    }
                    Some(_) => {}
                }
            }
            run.step(next);
        }
        if run.win.is_some() {
            return (Some(run), runs);
        }
    }
    (None, runs)
}

/// Prints a solution, and sees that the correct code has none within the same bound.
pub(crate) fn report(level: &'static Level, out: &mut impl Write) -> Result<()> {
    let (name, (won, runs)) = (level.name, search(level, Code::Faulty, MAX_PREEMPTIONS));
    let Some(won) = won else {
        bail!(
            "none of {runs} orders wins {name}. Play it, and see whether its `stops` still let a \
             thread stop where the bug has left a gap"
        );
    };
    writeln!(
        out,
        "Order {runs} wins. Shorten each text to the part that will last.\n"
    )?;
    writeln!(out, "    solution: &[")?;
    let (mut run, mut preemptions) = (Run::start(level, Code::Faulty), 0);
    for turn in won.picks().chunk_by(|one, other| one == other) {
        turn.iter().for_each(|&index| run.step(index));
        let thread = run.threads().swap_remove(turn[0]);
        match thread.next_line().filter(|_| run.win.is_none()) {
            Some(line) => {
                preemptions += 1;
                let text = line.text().trim();
                // A move ends at the first line with its text, and the turn may have passed others.
                let steps = &run.steps[run.steps.len() - turn.len()..];
                let reached = steps.iter().filter_map(|step| step.reached);
                for _ in reached.filter(|it| it.text().contains(text)) {
                    writeln!(out, "        UpTo({:?}, {text:?}),", thread.name)?;
                }
            }
            None => writeln!(out, "        Run({:?}),", thread.name)?,
        }
    }
    writeln!(out, "    ],\n")?;
    match search(level, Code::Correct, preemptions) {
        (None, runs) => Ok(writeln!(
            out,
            "On the correct code none of {runs} orders wins."
        )?),
        (Some(run), _) => bail!(
            "the order {} wins on the correct code too, so the goal or the library is wrong",
            as_typed(&run.picks())
        ),
    }
}
