//! `cargo xtask exercise`: build your own pool, and have it graded. See docs/tour/exercises.md.

mod build;
mod catalog;
mod check;
mod unseen;
mod work;

use std::num::NonZeroUsize;

use anyhow::{Context, Result, bail, ensure};
use xshell::Shell;

use crate::workspace::Workspace;
use build::{Answer, Grader, UNFINISHED};
use catalog::Exercise;
pub(crate) use check::check;
use work::{Progress, Work};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Its number or name. Without one: the first that you have not passed
    exercise: Option<String>,
    /// List the exercises, and how far you are
    #[arg(long, group = "action", conflicts_with = "exercise")]
    list: bool,
    /// Show the first hint, or with `--hint=2` the first two
    #[arg(long, group = "action", value_name = "COUNT", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    hint: Option<NonZeroUsize>,
    /// Show the solution
    #[arg(long, group = "action")]
    solution: bool,
    /// Go back to the starting point, and keep a copy of your work
    #[arg(long, group = "action")]
    reset: bool,
}

const ALL_PASSED: &str = "You have passed every exercise, and built a ThreadPoolExecutor.";

pub(crate) fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let shell = &workspace.shell;
    let exercises = catalog::load(shell)?;
    if args.list {
        list(shell, &exercises);
        return Ok(());
    }
    let exercise = match (&args.exercise, next(shell, &exercises)) {
        (Some(wanted), _) => catalog::find(&exercises, wanted)?,
        (None, Some(next)) => next,
        (None, None) => {
            println!("{ALL_PASSED} To go back to one, give its number.");
            return Ok(());
        }
    };
    let work = Work::on(shell, exercise);
    if let Some(count) = args.hint {
        hint(exercise, count.get());
    } else if args.solution {
        print!("{}", shell.read_file(exercise.file("solution.rs"))?);
    } else if args.reset {
        if let Some(copy) = work.reset()? {
            println!("Your work is kept in {copy}.");
        }
        println!("{} is at its starting point.", work.file);
    } else if work.begin()? {
        introduce(exercise, &work);
    } else {
        grade(workspace, &exercises, exercise, &work)?;
        let (number, solution) = (exercise.number, exercise.file("solution.rs"));
        println!("\nExercise {number} is done. Compare your answer with {solution}.\n");
        match next(shell, &exercises) {
            Some(next) => {
                let work = Work::on(shell, next);
                work.begin()?;
                print!("Next: ");
                introduce(next, &work);
            }
            None => println!("{ALL_PASSED}"),
        }
    }
    Ok(())
}

fn next<'a>(shell: &Shell, exercises: &'a [Exercise]) -> Option<&'a Exercise> {
    (exercises.iter()).find(|it| Work::on(shell, it).progress() != Progress::Passed)
}

fn list(shell: &Shell, exercises: &[Exercise]) {
    let next = next(shell, exercises).map(|it| it.number);
    for exercise in exercises {
        let progress = match Work::on(shell, exercise).progress() {
            Progress::NotStarted => "",
            Progress::Started => "started",
            Progress::Passed => "passed",
            Progress::ChangedSincePassing => "changed since it passed",
        };
        let (number, name, title) = (exercise.number, &exercise.name, &exercise.manifest.title);
        let mark = if next == Some(number) { "next" } else { "" };
        let row = format!("{mark:4} {number}  {name:13} {title:41} {progress}");
        println!("{}", row.trim_end());
    }
}

fn hint(exercise: &Exercise, count: usize) {
    let (number, hints) = (exercise.number, &exercise.manifest.hints);
    for (index, hint) in (1..=count).zip(hints) {
        println!("Hint {index} of {}: {hint}\n", hints.len());
    }
    match count < hints.len() {
        true => println!(
            "Another: cargo xtask exercise {number} --hint={}",
            count + 1
        ),
        false => println!("The solution: cargo xtask exercise {number} --solution"),
    }
}

fn introduce(exercise: &Exercise, work: &Work<'_>) {
    let (number, title, file) = (exercise.number, &exercise.manifest.title, &work.file);
    println!("Exercise {number}: {title}");
    println!(
        "Open {file}, which says what to do. To have it graded: cargo xtask exercise {number}"
    );
}

/// Fails unless the learner's answer passes.
fn grade(
    workspace: &Workspace,
    exercises: &[Exercise],
    exercise: &Exercise,
    work: &Work<'_>,
) -> Result<()> {
    let (id, number, file) = (exercise.id(), exercise.number, &work.file);
    println!("Exercise {number}: {} ({file})\n", exercise.manifest.title);
    let source = work.read()?;
    let unseen = unseen::uses(&source);
    ensure!(
        unseen.is_empty(),
        "loom cannot see these in {file}. Use what `grader::sync` has instead:\n  {}",
        unseen.join("\n  ")
    );

    let grader = Grader::build(workspace)?;
    // The solutions, and not the learner's answers, so that each exercise is graded alone.
    let parts = Vec::from_iter(exercises.iter().filter(|it| it.number < number));
    let answer = Answer {
        exercise,
        file: file.into(),
        lints: UNFINISHED,
    };
    let program = grader.program(&id);
    let rustc = grader.on_answers("rustc", &id, &parts, &[answer])?;
    let mut rustc = std::process::Command::from(rustc.arg("-o").arg(&program));
    if !rustc.status().context("cannot run rustc")?.success() {
        bail!("{file} does not compile. If an error is in checks.rs, put back what was `pub`");
    }

    let verdict = build::grade(&workspace.shell.current_dir(), &program, 0, None)?;
    print!("{}", verdict.text);
    if !verdict.passed {
        let checks = exercise.file("checks.rs");
        println!("\nThe checks are in {checks}. For a hint: cargo xtask exercise {number} --hint");
        bail!("{file} does not pass yet");
    }
    work.record_pass(&source)
}
