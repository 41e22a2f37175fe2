//! A winning order, played again on the correct code.
//!
//! The two have different lines, so the steps are matched by their lines and not by their count.

use crate::run::{Code, Run, Step};
use crate::source::Line;

pub(crate) struct Replay<'a> {
    pub(crate) run: Run,
    /// The player's steps that have no counterpart, each with the number of steps taken before it.
    pub(crate) skipped: Vec<(usize, &'a Step)>,
    /// How many of its steps follow the player's. The rest only bring the threads to rest.
    pub(crate) followed: usize,
}

impl<'a> Replay<'a> {
    pub(crate) fn of(won: &'a Run) -> Self {
        let (mut run, mut skipped) = (Run::start(won.level, Code::Correct), Vec::new());
        for (done, step) in won.steps.iter().enumerate() {
            let taken = run.steps.len();
            follow(&mut run, &won.steps[done..]);
            if run.steps.len() == taken {
                skipped.push((taken, step));
            }
        }
        let followed = run.steps.len();
        run.finish();
        Self {
            run,
            skipped,
            followed,
        }
    }

    /// The step in which the level's `saved_by` line runs.
    pub(crate) fn saving_step(&self) -> Option<usize> {
        let (name, text) = self.run.level.saved_by;
        self.run.steps.iter().position(|step| {
            step.thread.name == name && step.line().is_some_and(|it| it.text().contains(text))
        })
    }
}

/// Takes the first of the player's `steps`, with any lines after it that only the correct code has.
/// A thread that has come to a line which the player ran later waits for that.
fn follow(run: &mut Run, steps: &[Step]) {
    let wanted = &steps[0];
    let Some(index) = (run.index_of(&wanted.thread.name)).filter(|&it| run.can_run(it)) else {
        return;
    };
    let is_same = |theirs: Option<Line>, ours| theirs.is_some_and(|it| it.reads_like(ours));
    let comes_later = |line| {
        let mut own_steps = steps.iter().filter(|it| it.index == wanted.index);
        own_steps.any(|it| is_same(it.reached, line))
    };
    let next_line = |run: &Run| run.threads()[index].next_line();
    if next_line(run).is_some_and(|line| !is_same(wanted.line(), line) && comes_later(line)) {
        return;
    }
    run.step(index);
    // If the player came to a line of the bug's, the correct line in its place waits for that step.
    if !wanted.reached.is_some_and(Line::is_faulty) {
        while run.can_run(index) && next_line(run).is_some_and(|line| !comes_later(line)) {
            run.step(index);
        }
    }
}
