//! `cargo xtask seeded-bugs`: shows that the models can fail, by giving them faults to find.

mod bug;
mod scratch;

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use xshell::Cmd;

use crate::checker::FULL_VARIABLE;
use crate::workspace::Workspace;
use bug::{Bug, FOLDER, Model};
use scratch::Scratch;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Seed only the bugs whose names contain this
    filter: Option<String>,
    /// Say what each bug breaks, and run nothing
    #[arg(long)]
    list: bool,
}

pub(crate) fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let root = workspace.shell.current_dir();
    let filter = args.filter.as_deref().unwrap_or_default();
    let mut bugs = Bug::load_all(&root)?;
    bugs.retain(|bug| bug.name.contains(filter));
    ensure!(
        !bugs.is_empty(),
        "no bug in {FOLDER} has a name that contains {filter:?}"
    );
    if args.list {
        for bug in bugs {
            println!(
                "{}\n    {}\n",
                bug.name,
                bug.why.trim().replace('\n', "\n    ")
            );
        }
        return Ok(());
    }

    let (start, scratch) = (Instant::now(), Scratch::of(workspace)?);
    eprintln!("running the models on the correct code; the first build takes a minute or two");
    for (index, bug) in bugs.iter().enumerate() {
        if !bugs[..index].iter().any(|it| it.caught_by == bug.caught_by) {
            expect_pass(&scratch, &bug.caught_by).context(bug.name.clone())?;
        }
    }
    let mut missed = Vec::new();
    for bug in &bugs {
        let Model { package, test, .. } = &bug.caught_by;
        let failure = bug.seeded_text(&root).and_then(|text| {
            scratch.with_file(&bug.file, &text, || {
                expect_failure(&scratch, &bug.caught_by)
            })
        });
        match failure {
            Ok(panic) => println!(
                "caught  {}\n        by {package} {test}\n        {panic}",
                bug.name
            ),
            Err(error) => {
                println!("MISSED  {}\n        {error:#}", bug.name);
                missed.push(bug.name.as_str());
            }
        }
    }
    let caught = bugs.len() - missed.len();
    println!(
        "{caught} of {} caught in {:.0?}",
        bugs.len(),
        start.elapsed()
    );
    ensure!(missed.is_empty(), "not caught: {}", missed.join(", "));
    Ok(())
}

pub(crate) fn names(root: &Path) -> Result<Vec<String>> {
    Ok(Vec::from_iter(
        Bug::load_all(root)?.into_iter().map(|bug| bug.name),
    ))
}

fn expect_pass(scratch: &Scratch, model: &Model) -> Result<()> {
    let (test, Run { passed, output }) = (&model.test, run_model(scratch, model)?);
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
fn expect_failure(scratch: &Scratch, model: &Model) -> Result<String> {
    let (test, Run { passed, output }) = (&model.test, run_model(scratch, model)?);
    ensure!(!passed, "it survives {test}");
    match first_panic(&output) {
        Some(message) => Ok(message.to_owned()),
        None => bail!("{test} died without finding anything:\n{output}"),
    }
}

/// The gist of the first panic. Any later ones come from destructors that call the checker.
fn first_panic(output: &str) -> Option<&str> {
    let mut lines = output.lines();
    lines.find(|line| line.contains(" panicked at "))?;
    // A deadlock goes on to list every thread.
    lines.next()?.split(';').next()
}

struct Run {
    passed: bool,
    output: String,
}

/// Fails if the model does not compile.
fn run_model(scratch: &Scratch, model: &Model) -> Result<Run> {
    let test = || (model.checker).cargo_on(&scratch.workspace, "test", &[&model.package]);
    let build = capture(test().args(["--quiet", "--no-run"]))?;
    ensure!(build.passed, "it does not compile:\n{}", build.output);
    let run = test().args(["--quiet", "--", "--nocapture", "--exact", &model.test]);
    capture(run.env_remove(FULL_VARIABLE).env("RUST_BACKTRACE", "0"))
}

fn capture(command: Cmd<'_>) -> Result<Run> {
    let ending = command.quiet().ignore_status().output()?;
    Ok(Run {
        passed: ending.status.success(),
        output: String::from_utf8_lossy(&[ending.stdout, ending.stderr].concat()).into_owned(),
    })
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
