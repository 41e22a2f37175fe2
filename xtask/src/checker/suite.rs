//! Runs loom models, each in a process of its own: a failure often aborts, and would end the others.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cargo_metadata::Message;
use xshell::Cmd;

const SLOWEST_SHOWN: usize = 10;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Model {
    pub(super) package: String,
    pub(super) name: String,
    pub(super) program: PathBuf,
}

/// What one call of `Model::check` printed. A model makes several if it has variants.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Search {
    pub(super) executions: u64,
    pub(super) quick_bound: u32,
    pub(super) full_bound: u32,
}

/// A model that has passed.
#[derive(Clone)]
pub(super) struct Outcome {
    pub(super) model: Model,
    /// Empty for a plain `loom::model`, which prints nothing.
    pub(super) searches: Vec<Search>,
    pub(super) time: Duration,
}

impl Outcome {
    pub(super) fn executions(&self) -> u64 {
        self.searches.iter().map(|search| search.executions).sum()
    }

    pub(super) fn has_higher_full_bound(&self) -> bool {
        (self.searches.iter()).any(|search| search.full_bound > search.quick_bound)
    }

    fn describe(&self) -> String {
        let (seconds, Model { package, name, .. }) = (self.time.as_secs_f64(), &self.model);
        let executions = match self.executions() {
            0 => "uncounted".to_owned(),
            count => count.to_string(),
        };
        format!("{seconds:>6.1} s {executions:>9} executions  {package} {name}")
    }
}

/// Runs `build`, and lists the models in its test programs whose names contain `filter`.
pub(super) fn list(build: Cmd<'_>, filter: &str) -> Result<Vec<Model>> {
    let messages = build
        .arg("--message-format=json-render-diagnostics")
        .read()?;
    let mut models = Vec::new();
    for message in Message::parse_stream(messages.as_bytes()) {
        let Message::CompilerArtifact(built) = message? else {
            continue;
        };
        let Some(program) = built.executable.filter(|_| built.target.is_test()) else {
            continue;
        };
        // A crate's folder is named after it.
        let folder = built.manifest_path.parent().and_then(|it| it.file_name());
        let listing = Command::new(&program).args(["--list", filter]).output()?;
        ensure!(listing.status.success(), "{program} cannot list its models");
        let listing = String::from_utf8(listing.stdout)?;
        let names = listing.lines().filter_map(|it| it.strip_suffix(": test"));
        models.extend(names.map(|name| Model {
            package: folder.unwrap_or_default().to_owned(),
            name: name.to_owned(),
            program: program.clone().into(),
        }));
    }
    models.sort();
    Ok(models)
}

/// Runs all `models`, one on each core, with `prepare` applied to each command.
pub(super) fn run(models: &[Model], prepare: impl Fn(&mut Command) + Sync) -> Result<Vec<Outcome>> {
    let (waiting, ended) = (Mutex::new(models.iter()), Mutex::new(Vec::new()));
    let next = || waiting.lock().unwrap().next();
    let work = || {
        while let Some(model) = next() {
            let outcome = run_one(model, &prepare);
            let mut ended = ended.lock().unwrap();
            let line = match &outcome {
                Ok(outcome) => outcome.describe(),
                Err(error) => format!("FAILED {} {}: {error:#}", model.package, model.name),
            };
            println!("[{:>3}/{}] {line}", ended.len() + 1, models.len());
            ended.push((model, outcome.ok()));
        }
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| (0..cores).for_each(|_| _ = scope.spawn(work)));

    let ended = ended.into_inner().unwrap();
    let failed = ended.iter().filter(|(_, outcome)| outcome.is_none());
    let failed = Vec::from_iter(failed.map(|(model, _)| model.name.as_str()));
    ensure!(failed.is_empty(), "these failed: {}", failed.join(", "));
    let mut outcomes = Vec::from_iter(ended.into_iter().filter_map(|(_, outcome)| outcome));
    outcomes.sort_by_key(|outcome| std::cmp::Reverse(outcome.time));
    println!("\nthe slowest:");
    (outcomes.iter().take(SLOWEST_SHOWN)).for_each(|outcome| println!("{}", outcome.describe()));
    println!(
        "{} models ran to their end: {} executions, and {:.0?} on one core\n",
        outcomes.len(),
        outcomes.iter().map(Outcome::executions).sum::<u64>(),
        outcomes.iter().map(|it| it.time).sum::<Duration>(),
    );
    outcomes.sort_by(|a, b| a.model.cmp(&b.model));
    Ok(outcomes)
}

fn run_one(model: &Model, prepare: impl Fn(&mut Command)) -> Result<Outcome> {
    let mut command = Command::new(&model.program);
    prepare(command.args(["--nocapture", "--exact", &model.name]));
    let start = Instant::now();
    let ending = command.output()?;
    let output = String::from_utf8_lossy(&[ending.stdout, ending.stderr].concat()).into_owned();
    ensure!(ending.status.success(), "{}\n{output}", ending.status);
    Ok(Outcome {
        model: model.clone(),
        searches: searches(&output)?,
        time: start.elapsed(),
    })
}

/// Reads what a model printed, and refuses one that has checked nothing.
fn searches(output: &str) -> Result<Vec<Search>> {
    ensure!(output.contains("ok. 1 passed"), "it did not run\n{output}");
    let searches = Vec::from_iter(output.lines().filter_map(parse_search));
    ensure!(
        searches.iter().all(|search| search.executions > 1),
        "it explores only one execution, so nothing in it races"
    );
    Ok(searches)
}

fn parse_search(line: &str) -> Option<Search> {
    let (before, after) = line.split_once(" executions at preemption bound ")?;
    let bounds = after.split_once("(quick ")?.1.split_once(')')?.0;
    let (quick, full) = bounds.split_once(", full ")?;
    Some(Search {
        executions: before.rsplit(' ').next()?.parse().ok()?,
        quick_bound: quick.parse().ok()?,
        full_bound: full.parse().ok()?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn output(executions: u64, passed: u32) -> String {
        format!(
            "test a::b ... a::b: {executions} executions at preemption bound 2 (quick 2, full 3) in 1.2s\n\
             test result: ok. {passed} passed; 0 failed"
        )
    }

    #[test]
    fn a_models_line_is_read() {
        let expected = Search {
            executions: 7326,
            quick_bound: 2,
            full_bound: 3,
        };
        assert_eq!(searches(&output(7326, 1)).unwrap(), [expected]);
    }

    #[test]
    fn a_model_that_checks_nothing_fails() {
        let complaint = |output: String| searches(&output).unwrap_err().to_string();
        assert!(complaint(output(1, 1)).contains("only one execution"));
        assert!(complaint(output(9, 0)).contains("did not run"));
    }
}
