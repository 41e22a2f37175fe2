//! `cargo xtask level`, `exercise` and `course`: the parts of the tour that the learner plays.

pub(crate) mod exercises;
pub(crate) mod levels;

use anyhow::Result;

use crate::workspace::Workspace;

/// Checks every level and every exercise.
pub(crate) fn check(workspace: &Workspace) -> Result<()> {
    levels::check(workspace)?;
    exercises::check(workspace)
}
