//! One fault, as a file in `xtask/seeded-bugs/` describes it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::checker::Checker;

pub(super) const FOLDER: &str = "xtask/seeded-bugs";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Bug {
    /// The file's name without `.toml`.
    #[serde(skip)]
    pub(super) name: String,
    /// What the correct code is there for.
    pub(super) why: String,
    pub(super) file: PathBuf,
    old: String,
    new: String,
    pub(super) caught_by: Model,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Model {
    #[serde(default)]
    pub(super) checker: Checker,
    pub(super) package: String,
    pub(super) test: String,
}

impl Bug {
    /// All the bugs of the workspace at `root`, in the order of their names.
    pub(super) fn load_all(root: &Path) -> Result<Vec<Self>> {
        let mut bugs = Vec::new();
        for entry in fs::read_dir(root.join(FOLDER)).context(FOLDER)? {
            let path = entry?.path();
            if (path.extension()).is_some_and(|it| it.eq_ignore_ascii_case("toml")) {
                bugs.push(Self::load(&path).with_context(|| path.display().to_string())?);
            }
        }
        bugs.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(bugs)
    }

    fn load(path: &Path) -> Result<Self> {
        let name = path.file_stem().unwrap_or_default().display().to_string();
        let bug: Self = toml::from_str(&read_text(path)?)?;
        // Any other path could lead out of the scratch copy.
        ensure!(
            bug.file.starts_with("crates") && bug.file.iter().all(|part| part != ".."),
            "`file` is {:?}; it must be a path under crates/",
            bug.file
        );
        Ok(Self { name, ..bug })
    }

    pub(super) fn correct_text(&self, root: &Path) -> Result<String> {
        read_text(&root.join(&self.file))
    }

    /// The text of its file under `root`, with the fault in it.
    pub(super) fn seeded_text(&self, root: &Path) -> Result<String> {
        let (name, file) = (&self.name, self.file.display());
        (self
            .correct_text(root)
            .and_then(|source| self.seed(&source)))
        .with_context(|| format!("{FOLDER}/{name}.toml no longer applies to {file}"))
    }

    fn seed(&self, source: &str) -> Result<String> {
        let count = source.matches(&self.old).count();
        ensure!(
            count == 1,
            "its `old` text is there {count} times, not once"
        );
        Ok(source.replace(&self.old, &self.new))
    }
}

/// Git may have checked the file out with either line ending.
fn read_text(path: &Path) -> Result<String> {
    Ok(fs::read_to_string(path)?.replace("\r\n", "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn root() -> &'static Path {
        Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
    }

    #[test]
    fn every_bug_still_applies_and_names_a_model_that_exists() {
        let mut faults = Vec::new();
        for Bug {
            name, caught_by, ..
        } in Bug::load_all(root()).unwrap()
        {
            let (module, function) = caught_by.test.split_once("::").expect("module::function");
            let (package, checker) = (caught_by.package, caught_by.checker.name());
            let file = format!("crates/{package}/tests/{checker}/{module}.rs");
            let models = read_text(&root().join(&file)).unwrap_or_default();
            if !models.contains(&format!("fn {function}()")) {
                faults.push(format!("{name}: {file} has no model {function}"));
            }
        }
        for bug in Bug::load_all(root()).unwrap() {
            faults.extend(bug.seeded_text(root()).err().map(|it| format!("{it:#}")));
        }
        assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    }

    #[test]
    fn a_bug_applies_only_where_its_text_is_unique() {
        let bug = Bug::load_all(root()).unwrap().remove(0);
        assert_eq!(bug.seed(&bug.old).unwrap(), bug.new);
        let complaint = |source: &str| bug.seed(source).unwrap_err().to_string();
        assert!(complaint("").contains("0 times"));
        assert!(complaint(&bug.old.repeat(2)).contains("2 times"));
    }
}
