//! Builds the models in the scratch copy, and runs one at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::Message;
use cargo_metadata::diagnostic::DiagnosticLevel;

use super::bug::{Bug, Model};
use super::switches;
use crate::checker::{Checker, FULL_VARIABLE, PREEMPTIONS, PROFILE};
use crate::workspace::Workspace;

/// The test programs of one build.
pub(super) struct Models(BTreeMap<(Checker, String), PathBuf>);

/// Why a build failed.
pub(super) struct Errors {
    pub(super) text: String,
    /// Relative to the workspace.
    pub(super) files: BTreeSet<PathBuf>,
}

impl Models {
    /// Builds the models that should catch `bugs`.
    pub(super) fn build(workspace: &Workspace, bugs: &[&Bug]) -> Result<Result<Self, Errors>> {
        let mut programs = BTreeMap::new();
        for checker in BTreeSet::from_iter(bugs.iter().map(|bug| bug.caught_by.checker)) {
            let models = bugs.iter().map(|bug| &bug.caught_by);
            let models = models.filter(|model| model.checker == checker);
            let packages = Vec::from_iter(BTreeSet::from_iter(models.map(|it| &*it.package)));
            let build = (checker.cargo_on(workspace, "build", PROFILE, &packages))
                .args(["--quiet", "--keep-going", "--message-format=json"])
                .env("CARGO_INCREMENTAL", "1");
            let ending = build.quiet().ignore_status().output()?;
            let mut errors = Errors {
                text: String::from_utf8_lossy(&ending.stderr).into_owned(),
                files: BTreeSet::new(),
            };
            for message in Message::parse_stream(ending.stdout.as_slice()) {
                match message? {
                    Message::CompilerArtifact(built) if built.target.is_test() => {
                        // A crate's folder is named after it.
                        let folder = built.manifest_path.parent().and_then(|it| it.file_name());
                        let key = (checker, folder.unwrap_or_default().to_owned());
                        programs.extend(built.executable.map(|program| (key, program.into())));
                    }
                    Message::CompilerMessage(it) if it.message.level == DiagnosticLevel::Error => {
                        errors.text.extend(it.message.rendered);
                        let spans = it.message.spans.into_iter();
                        errors.files.extend(spans.map(|span| span.file_name.into()));
                    }
                    _ => {}
                }
            }
            if !ending.status.success() {
                return Ok(Err(errors));
            }
        }
        Ok(Ok(Self(programs)))
    }

    pub(super) fn expect_pass(&self, model: &Model) -> Result<()> {
        let (test, (passed, output)) = (&model.test, self.run(model, "")?);
        ensure!(passed, "{test} fails on the correct code:\n{output}");
        // The test harness also passes when nothing matches.
        ensure!(
            output.contains("ok. 1 passed"),
            "{} has no model {test}",
            model.package
        );
        Ok(())
    }

    /// Returns the model's complaint.
    pub(super) fn expect_failure(&self, bug: &Bug) -> Result<String> {
        let (test, (passed, output)) = (&bug.caught_by.test, self.run(&bug.caught_by, &bug.name)?);
        ensure!(!passed, "it survives {test}");
        match first_panic(&output) {
            Some(message) => Ok(message.to_owned()),
            None => bail!("{test} died without finding anything:\n{output}"),
        }
    }

    /// Whether the model passes with this switch on, and what it printed.
    fn run(&self, model: &Model, switch: &str) -> Result<(bool, String)> {
        let program = self.0.get(&(model.checker, model.package.clone()));
        let program = program.with_context(|| format!("{} has no models", model.package))?;
        let ending = Command::new(program)
            .args(["--quiet", "--nocapture", "--exact", &model.test])
            .envs([
                PREEMPTIONS,
                ("RUST_BACKTRACE", "0"),
                (switches::VARIABLE, switch),
            ])
            .env_remove(FULL_VARIABLE)
            .output()?;
        let output = [ending.stdout, ending.stderr].concat();
        Ok((
            ending.status.success(),
            String::from_utf8_lossy(&output).into_owned(),
        ))
    }
}

/// The gist of the first panic. Any later ones come from destructors that call the checker.
fn first_panic(output: &str) -> Option<&str> {
    let mut lines = output.lines();
    lines.find(|line| line.contains(" panicked at "))?;
    // A deadlock goes on to list every thread.
    lines.next()?.split(';').next()
}

#[cfg(test)]
mod tests {
    use super::first_panic;

    #[test]
    fn only_a_panic_is_a_finding() {
        let two = "thread 'a' panicked at a.rs:1:1:\ndeadlock; threads = []\n\
                   thread 'a' panicked at b.rs:1:1:\npanic in a destructor";
        assert_eq!(first_panic(two), Some("deadlock"));
        assert_eq!(first_panic("error: test failed (signal: 9, SIGKILL)"), None);
    }
}
