//! The exercises, as the folders `exercises/NUMBER-NAME` describe them.

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use xshell::Shell;

pub(super) const FOLDER: &str = "exercises";

pub(super) struct Exercise {
    /// Also the number of its chapter.
    pub(super) number: u32,
    pub(super) name: String,
    pub(super) manifest: Manifest,
}

/// `exercise.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Manifest {
    pub(super) title: String,
    pub(super) hints: Vec<String>,
    pub(super) start: Start,
    pub(super) wrong: Vec<Wrong>,
}

/// How the starting point fails.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Start {
    /// The first check that fails.
    pub(super) fails: String,
    /// A part of what it prints.
    pub(super) says: String,
}

/// A typical wrong answer, and a check that it fails.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Wrong {
    pub(super) why: String,
    /// Each is a text that occurs once in the solution, and what replaces it.
    pub(super) edits: Vec<(String, String)>,
    pub(super) fails: String,
    pub(super) says: String,
}

impl Exercise {
    /// The name of its folder, and of the learner's file.
    pub(super) fn id(&self) -> String {
        format!("{}-{}", self.number, self.name)
    }

    /// A file in its folder, relative to the workspace.
    pub(super) fn file(&self, name: &str) -> String {
        format!("{FOLDER}/{}/{name}", self.id())
    }
}

/// All of them, in order.
pub(super) fn load(shell: &Shell) -> Result<Vec<Exercise>> {
    let mut exercises = Vec::new();
    for folder in shell.read_dir(FOLDER)? {
        let id = folder.file_name().unwrap_or_default().to_string_lossy();
        let Some((Ok(number), name)) = id.split_once('-').map(|(a, b)| (a.parse(), b)) else {
            continue;
        };
        let file = folder.join("exercise.toml");
        let manifest = toml::from_str(&shell.read_file(&file)?);
        exercises.push(Exercise {
            number,
            name: name.to_owned(),
            manifest: manifest.with_context(|| file.display().to_string())?,
        });
    }
    exercises.sort_by_key(|it| it.number);
    Ok(exercises)
}

/// The exercise with this number, name or file.
pub(super) fn find<'a>(exercises: &'a [Exercise], wanted: &str) -> Result<&'a Exercise> {
    let key = wanted.trim().to_lowercase().replace(['_', ' '], "-");
    let key = key.rsplit(['/', '\\']).next().unwrap_or_default();
    let key = key.trim_end_matches(".rs");
    let is_wanted =
        |it: &&Exercise| key.parse() == Ok(it.number) || key == it.name || key == it.id();
    match exercises.iter().find(is_wanted) {
        Some(exercise) => Ok(exercise),
        None => {
            let ids = Vec::from_iter(exercises.iter().map(Exercise::id)).join(", ");
            bail!("there is no exercise {wanted:?}. Give the number or the name of one of {ids}")
        }
    }
}
