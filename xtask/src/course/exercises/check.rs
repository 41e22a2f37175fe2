//! The exercises' part of `cargo xtask course`. It reads none of the learner's files.

use std::thread;

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use super::build::{self, Answer, GRADER, Grader, UNFINISHED, Verdict};
use super::catalog::{self, Exercise, Wrong};
use super::unseen;
use crate::workspace::Workspace;

/// What must come of an answer.
struct Expected<'a> {
    what: String,
    /// The check that fails and a part of what it prints, or `None` for a pass.
    failure: Option<(&'a str, &'a str)>,
    /// The one check to run.
    only: Option<&'a str>,
}

/// Checks that each solution passes, that each starting point and wrong answer fails as its
/// manifest says, and that the files are formatted and pass Clippy.
pub(crate) fn check(workspace: &Workspace) -> Result<()> {
    let shell = &workspace.shell;
    let exercises = catalog::load(shell)?;
    let grader = Grader::build(workspace)?;
    let (mut answers, mut expected) = (Vec::new(), Vec::new());
    for exercise in &exercises {
        let (id, manifest) = (exercise.id(), &exercise.manifest);
        ensure!(!manifest.hints.is_empty(), "{id} has no hint");
        ensure!(!manifest.wrong.is_empty(), "{id} has no wrong answer");
        let start = (&*manifest.start.fails, &*manifest.start.says);
        for (name, lints, failure) in [
            ("solution.rs", "", None),
            ("start.rs", UNFINISHED, Some(start)),
        ] {
            let what = exercise.file(name);
            let unseen = unseen::uses(&shell.read_file(&what)?);
            ensure!(unseen.is_empty(), "loom cannot see {unseen:?} in {what}");
            answers.push(Answer {
                exercise,
                file: what.clone().into(),
                lints,
            });
            expected.push(Expected {
                what,
                failure,
                only: None,
            });
        }
    }
    lint(workspace, &grader, &exercises, &answers)?;

    for exercise in &exercises {
        let solution = shell.read_file(exercise.file("solution.rs"))?;
        for (number, wrong) in (1..).zip(&exercise.manifest.wrong) {
            let what = format!("wrong answer {number} of {} ({})", exercise.id(), wrong.why);
            let file = grader
                .folder
                .join(format!("{}-wrong-{number}.rs", exercise.id()));
            shell.write_file(&file, edit(&solution, wrong).context(what.clone())?)?;
            answers.push(Answer {
                exercise,
                file: file.into(),
                lints: "#[allow(warnings)]",
            });
            expected.push(Expected {
                what,
                failure: Some((&wrong.fails, &wrong.says)),
                only: Some(&wrong.fails),
            });
        }
    }
    let (parts, program) = (Vec::from_iter(&exercises), grader.program("course"));
    let rustc = grader.on_answers("rustc", "course", &parts, &answers)?;
    (rustc.arg("-o").arg(&program).run()).context("an answer does not compile")?;

    let root = shell.current_dir();
    let problems: Vec<_> = thread::scope(|scope| {
        let (root, program) = (&root, &program);
        let runs = Vec::from_iter(expected.iter().enumerate().map(|(index, expected)| {
            scope.spawn(move || expected.judge(&build::grade(root, program, index, expected.only)?))
        }));
        let results = runs
            .into_iter()
            .map(|it| it.join().expect("a run does not panic"));
        results
            .filter_map(Result::err)
            .map(|it| format!("{it:#}"))
            .collect()
    });
    ensure!(problems.is_empty(), "{}", problems.join("\n"));
    let (count, wrong) = (exercises.len(), answers.len() - 2 * exercises.len());
    eprintln!(
        "{count} exercises: each solution passes; each starting point and {wrong} wrong answers fail"
    );
    Ok(())
}

/// The workspace's own runs of rustfmt and Clippy do not reach these files.
fn lint(
    workspace: &Workspace,
    grader: &Grader<'_>,
    exercises: &[Exercise],
    answers: &[Answer<'_>],
) -> Result<()> {
    let files = exercises
        .iter()
        .flat_map(|it| ["start.rs", "solution.rs", "checks.rs"].map(|name| it.file(name)));
    let rustfmt = cmd!(
        workspace.shell,
        "rustfmt --edition=2024 --check {GRADER} {files...}"
    );
    rustfmt
        .quiet()
        .run()
        .context("the exercises are not formatted")?;

    let on_answers = grader.on_answers(
        "clippy-driver",
        "clippy",
        &Vec::from_iter(exercises),
        answers,
    )?;
    for clippy in [
        grader.on_grader("clippy-driver").arg("-Wmissing-docs"),
        on_answers.args(["--crate-type=lib", "-Aclippy::duplicate_mod"]),
    ] {
        let clippy = clippy.args(["-Dwarnings", "-Dunsafe-code", "--emit=metadata", "-o"]);
        let run = clippy.arg(grader.folder.join("clippy.rmeta")).run();
        run.context("Clippy rejects the exercises")?;
    }
    Ok(())
}

fn edit(solution: &str, wrong: &Wrong) -> Result<String> {
    let mut text = solution.replace("\r\n", "\n");
    for (old, new) in &wrong.edits {
        let count = text.matches(old).count();
        ensure!(count == 1, "{old:?} occurs {count} times in the solution");
        text = text.replace(old, new);
    }
    Ok(text)
}

impl Expected<'_> {
    fn judge(&self, Verdict { passed, text }: &Verdict) -> Result<()> {
        let what = &self.what;
        match self.failure {
            None => ensure!(*passed, "{what} fails:\n{text}"),
            Some((check, says)) => {
                let heading = format!("FAIL  {}\n", check.replace('_', " "));
                let is_as_expected = text.contains(&heading) && text.contains(says);
                ensure!(
                    is_as_expected,
                    "{what} should fail {check} with {says:?}:\n{text}"
                );
            }
        }
        Ok(())
    }
}
