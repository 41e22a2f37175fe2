//! What a level consists of.

use crate::scene::Scene;
use crate::source::Line;

/// A few threads, a seeded bug and a goal.
pub(crate) struct Level {
    pub(crate) name: &'static str,
    /// Of the tour.
    pub(crate) chapter: usize,
    pub(crate) story: &'static str,
    pub(crate) goal: &'static str,
    /// A file in `xtask/seeded-bugs`.
    pub(crate) bug: &'static str,
    /// Where threads stop, besides in the level's own file.
    pub(crate) stops: &'static [Stop],
    pub(crate) hints: &'static [&'static str],
    /// After the last move, each thread runs in turn for as long as it can.
    pub(crate) solution: &'static [Move],
    /// A thread, and a part of the line in the correct code with which it saves the day.
    pub(crate) saved_by: (&'static str, &'static str),
    pub(crate) scene: fn(&mut Scene),
}

/// Lines of a library before which a thread stops. A file is given by the end of its path.
pub(crate) enum Stop {
    /// In that file and function, each line that does something for which there are words.
    Function(&'static str, &'static str),
    /// In that file and function, the line with this text, whatever it does through the facade.
    Text(&'static str, &'static str, &'static str),
}

/// A part of a solution. It names no line number and no count of steps, so it survives most edits.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Move {
    /// Steps that thread until its next line has this text.
    UpTo(&'static str, &'static str),
    /// Steps that thread until it ends, sleeps or waits for a lock.
    Run(&'static str),
}

impl Stop {
    pub(crate) fn covers(&self, line: Line) -> bool {
        match *self {
            Self::Function(file, function) => line.is_in(file, function),
            Self::Text(file, function, text) => {
                line.is_in(file, function) && line.text().contains(text)
            }
        }
    }
}
