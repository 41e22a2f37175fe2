//! The copy of the source on which the tour's levels are played.
//!
//! Its faults are behind switches that the game throws. Two kinds of file are added for the game to
//! read: `FILE.rs.lines` beside each changed file, and `NAME.why` and `NAME.diff` for each fault.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use similar::TextDiff;

use super::bug::{Bug, FOLDER};
use super::scratch::Scratch;
use super::switches::Switched;
use crate::workspace::Workspace;

/// Calls `build` on a copy that has the bugs of these names. They stay in it, so that the next
/// build has nothing to do.
pub(crate) fn with_copy<R>(
    original: &Workspace,
    names: &BTreeSet<String>,
    build: impl FnOnce(&Workspace) -> Result<R>,
) -> Result<R> {
    let root = original.shell.current_dir();
    let bugs = Bug::load_all(&root)?;
    let (mut files, mut contents) = (BTreeMap::new(), BTreeMap::new());
    for name in names {
        let bug = bugs.iter().find(|bug| bug.name == *name);
        let bug = bug.with_context(|| format!("a level needs {FOLDER}/{name}.toml"))?;
        let (correct, faulty) = (bug.correct_text(&root)?, bug.seeded_text(&root)?);
        let note = |extension| Path::new(FOLDER).join(format!("{name}.{extension}"));
        contents.insert(note("why"), bug.why.clone().into());
        contents.insert(note("diff"), diff(&bug.file, &correct, &faulty).into());
        let file = files.entry(&bug.file).or_insert(Switched::new(correct));
        ensure!(
            file.add(name, &faulty),
            "a level needs {name}, so that must change the body of one function and nothing else"
        );
    }
    for (path, file) in files {
        let facade = match path.starts_with("crates/executor-core") {
            true => "crate::sync",
            false => "::executor_core::sync",
        };
        let text = file.text(|name| format!("{facade}::has_fault({name:?})"));
        let origins = file.origins().into_iter();
        let lines = origins.map(|it| format!("{}\t{}\t{}\n", it.number, it.is_faulty, it.text));
        let lines = String::from_iter(lines);
        contents.insert(path.with_extension("rs.lines"), lines.into());
        contents.insert(path.clone(), text.into());
    }
    build(&Scratch::of(original, "levels", contents)?.workspace)
}

/// What the fault changes, with the correct file's line numbers.
fn diff(file: &Path, correct: &str, faulty: &str) -> String {
    let diff = TextDiff::from_lines(correct, faulty);
    let mut text = format!("{}\n", file.display());
    for operation in diff.grouped_ops(2).iter().flatten() {
        for change in diff.iter_changes(operation) {
            let number = change.old_index().map(|index| (index + 1).to_string());
            let (number, sign) = (number.unwrap_or_default(), change.tag());
            text += &format!("{number:>5} {sign} {}", change.value());
        }
    }
    text
}
