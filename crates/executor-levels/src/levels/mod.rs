//! The levels, one in each file. Threads stop at the lines of these files too.

mod cancelled_task;
mod double_take;
mod last_worker;
mod late_worker;
mod lost_stage;
mod lost_wake_up;
mod next_task;
mod over_the_bound;
mod room_unnoticed;
mod stranded_task;
mod wrong_timer;

use crate::level::Level;
use anyhow::{Context, Result};

/// In the order of the tour.
pub(crate) const ALL: &[&Level] = &[
    &cancelled_task::LEVEL,
    &lost_wake_up::LEVEL,
    &late_worker::LEVEL,
    &last_worker::LEVEL,
    &room_unnoticed::LEVEL,
    &stranded_task::LEVEL,
    &next_task::LEVEL,
    &wrong_timer::LEVEL,
    &double_take::LEVEL,
    &lost_stage::LEVEL,
    &over_the_bound::LEVEL,
];

/// The first is 1.
pub(crate) fn number(level: &Level) -> usize {
    1 + ALL.iter().take_while(|it| it.name != level.name).count()
}

/// The level that has this number or name.
pub(crate) fn find(wanted: &str) -> Result<&'static Level> {
    let name = wanted.trim().to_lowercase().replace(['_', ' '], "-");
    let is_wanted = |level: &&Level| level.name == name || name.parse() == Ok(number(level));
    ALL.iter().copied().find(is_wanted).with_context(|| {
        let names = Vec::from_iter(ALL.iter().map(|level| level.name)).join(", ");
        let count = ALL.len();
        format!("there is no level {wanted:?}. Give a number from 1 to {count}, or one of: {names}")
    })
}
