//! The learner's files. They are outside `target`, so that `cargo clean` spares them, and git ignores them.

use anyhow::{Context, Result};
use xshell::Shell;

use super::catalog::Exercise;

const FOLDER: &str = "my-pool";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    NotStarted,
    Started,
    Passed,
    ChangedSincePassing,
}

/// The learner's answer to one exercise.
pub(super) struct Work<'a> {
    shell: &'a Shell,
    pub(super) file: String,
    start: String,
    /// A copy of the last answer that passed.
    passed: String,
}

impl<'a> Work<'a> {
    pub(super) fn on(shell: &'a Shell, exercise: &Exercise) -> Self {
        Self::at(shell, &exercise.id(), exercise.file("start.rs"))
    }

    fn at(shell: &'a Shell, id: &str, start: String) -> Self {
        Self {
            shell,
            file: format!("{FOLDER}/{id}.rs"),
            start,
            passed: format!("{FOLDER}/.passed/{id}.rs"),
        }
    }

    pub(super) fn progress(&self) -> Progress {
        let read = |file| self.shell.read_binary_file(file).ok();
        let (answer, passed) = (read(&self.file), read(&self.passed));
        if answer.is_none() || answer == read(&self.start) {
            Progress::NotStarted
        } else if answer == passed {
            Progress::Passed
        } else if passed.is_some() {
            Progress::ChangedSincePassing
        } else {
            Progress::Started
        }
    }

    /// Makes the file from the starting point, unless it is there. Returns whether it did.
    pub(super) fn begin(&self) -> Result<bool> {
        let is_new = !self.shell.path_exists(&self.file);
        if is_new {
            self.write_start()?;
        }
        Ok(is_new)
    }

    pub(super) fn read(&self) -> Result<String> {
        let bytes = self.shell.read_binary_file(&self.file)?;
        String::from_utf8(bytes).with_context(|| format!("{} must be saved as UTF-8", self.file))
    }

    pub(super) fn record_pass(&self, answer: &str) -> Result<()> {
        Ok(self.shell.write_file(&self.passed, answer)?)
    }

    /// Goes back to the starting point. Returns where the learner's work now is, if there was any.
    pub(super) fn reset(&self) -> Result<Option<String>> {
        let mut kept = None;
        if self.progress() != Progress::NotStarted {
            let stem = self.file.trim_end_matches(".rs");
            let mut names = (1..).map(|number| format!("{stem}.old-{number}.rs"));
            let name = names.find(|it| !self.shell.path_exists(it));
            let name = name.expect("the numbers have no end");
            self.shell.copy_file(&self.file, &name)?;
            kept = Some(name);
        }
        self.write_start()?;
        self.shell.remove_path(&self.passed)?;
        Ok(kept)
    }

    fn write_start(&self) -> Result<()> {
        let start = self.shell.read_binary_file(&self.start)?;
        Ok(self.shell.write_file(&self.file, start)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_work(test: impl FnOnce(&Shell, &Work<'_>) -> Result<()>) -> Result<()> {
        let (shell, folder) = (Shell::new()?, tempfile::tempdir()?);
        shell.change_dir(folder.path());
        shell.write_file("start.rs", "start")?;
        test(&shell, &Work::at(&shell, "0-pool", "start.rs".into()))
    }

    #[test]
    fn a_pass_counts_only_for_the_text_that_passed() -> Result<()> {
        with_work(|shell, work| {
            assert!(work.begin()?);
            assert_eq!(work.progress(), Progress::NotStarted);
            shell.write_file(&work.file, "right")?;
            assert!(!work.begin()?);
            assert_eq!(work.progress(), Progress::Started);
            work.record_pass(&work.read()?)?;
            assert_eq!(work.progress(), Progress::Passed);
            shell.write_file(&work.file, "wrong")?;
            assert_eq!(work.progress(), Progress::ChangedSincePassing);
            Ok(())
        })
    }

    #[test]
    fn every_reset_keeps_a_copy_of_its_own() -> Result<()> {
        with_work(|shell, work| {
            assert_eq!(work.reset()?, None);
            let mut copies = Vec::new();
            for attempt in ["first", "second"] {
                shell.write_file(&work.file, attempt)?;
                copies.extend(work.reset()?);
                assert_eq!(work.read()?, "start");
            }
            assert_eq!(shell.read_file(&copies[0])?, "first");
            assert_eq!(shell.read_file(&copies[1])?, "second");
            Ok(())
        })
    }
}
