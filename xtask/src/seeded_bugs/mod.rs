//! `cargo xtask seeded-bugs`: shows that the models can fail, by giving them faults to find.

mod bug;
pub(crate) mod for_levels;
mod models;
mod scratch;
mod switches;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use xshell::cmd;

use crate::workspace::Workspace;
use bug::{Bug, FOLDER, Model};
use models::Models;
use scratch::Scratch;
use switches::{Switched, is_in_environment};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Seed only the bugs whose names contain this
    filter: Option<String>,
    /// Seed only this many, which the commit chooses
    #[arg(long, value_name = "N")]
    share: Option<NonZeroUsize>,
    /// Start no further bug after this long
    #[arg(long, value_name = "N")]
    seconds: Option<u64>,
    /// Say what each bug breaks, and run nothing
    #[arg(long)]
    list: bool,
}

pub(crate) const IN_CI: Args = Args {
    filter: None,
    share: NonZeroUsize::new(20),
    seconds: Some(120),
    list: false,
};

pub(crate) fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let bugs = choose(workspace, args)?;
    if args.list {
        for Bug { name, why, .. } in bugs {
            println!("{name}\n    {}\n", why.trim().replace('\n', "\n    "));
        }
        return Ok(());
    }
    let trial = Trial {
        start: Instant::now(),
        limit: args.seconds.map_or(Duration::MAX, Duration::from_secs),
        verdicts: Mutex::default(),
    };
    let (root, scratch) = (
        workspace.shell.current_dir(),
        Scratch::of(workspace, "seeded-bugs", BTreeMap::new())?,
    );
    eprintln!("building the models; the first build takes up to a minute");
    let bugs = Vec::from_iter(&bugs);
    for bug in trial.run_in_one_build(&scratch, &root, &bugs)? {
        if trial.has_time() {
            trial.record(bug, run_in_own_build(&scratch, &root, bug));
        }
    }
    trial.conclude(bugs.len())
}

pub(crate) fn names(root: &Path) -> Result<Vec<String>> {
    Ok(Vec::from_iter(
        Bug::load_all(root)?.into_iter().map(|bug| bug.name),
    ))
}

fn choose(Workspace { shell, .. }: &Workspace, args: &Args) -> Result<Vec<Bug>> {
    let filter = args.filter.as_deref().unwrap_or_default();
    let mut bugs = Bug::load_all(&shell.current_dir())?;
    bugs.retain(|bug| bug.name.contains(filter));
    ensure!(
        !bugs.is_empty(),
        "no bug in {FOLDER} has a name that contains {filter:?}"
    );
    if let Some(share) = args.share {
        // A copy without history gets the first share.
        let commit = cmd!(shell, "git rev-parse HEAD").ignore_stderr().read();
        bugs = share_of(bugs, share.get(), &commit.unwrap_or_default());
    }
    Ok(bugs)
}

/// Neighbours, from a place that the commit's hash gives. Names begin with the crate, so
/// neighbours need few crates built.
fn share_of<T>(mut all: Vec<T>, share: usize, commit: &str) -> Vec<T> {
    let place = commit.get(..7).map(|it| usize::from_str_radix(it, 16));
    let place = place.and_then(Result::ok).unwrap_or_default() % all.len();
    all.rotate_left(place);
    all.truncate(share);
    all
}

struct Trial {
    start: Instant,
    limit: Duration,
    /// Whether each bug that was tried was caught.
    verdicts: Mutex<BTreeMap<String, bool>>,
}

impl Trial {
    /// Tries the bugs that can go behind switches, and returns the rest. Their models have then
    /// passed on the correct code too.
    fn run_in_one_build<'a>(
        &self,
        scratch: &Scratch,
        root: &Path,
        bugs: &[&'a Bug],
    ) -> Result<Vec<&'a Bug>> {
        let (mut files, mut switched) = (BTreeMap::new(), Vec::new());
        for &bug in bugs {
            if let Ok(faulty) = bug.seeded_text(root) {
                let correct = Switched::new(bug.correct_text(root)?);
                let file = files.entry(bug.file.as_path()).or_insert(correct);
                switched.extend(file.add(&bug.name, &faulty).then_some(bug));
            }
        }
        let models = loop {
            let texts = Vec::from_iter(
                files
                    .iter()
                    .map(|(&path, file)| (path, file.text(is_in_environment))),
            );
            match scratch.with_files(&texts, || Models::build(&scratch.workspace, bugs))? {
                Ok(models) => break models,
                Err(errors) if files.is_empty() => bail!("no models:\n{}", errors.text),
                // A build of its own will show which of that file's bugs is to blame.
                Err(errors) => {
                    let count = files.len();
                    files.retain(|&path, _| !errors.files.contains(path));
                    if files.len() == count {
                        files.clear();
                    }
                    switched.retain(|bug| files.contains_key(bug.file.as_path()));
                }
            }
        };

        let mut by_model = BTreeMap::<&Model, Vec<&Bug>>::new();
        for &bug in bugs {
            by_model.entry(&bug.caught_by).or_default().push(bug);
        }
        let rest = Mutex::new(Vec::new());
        in_parallel(by_model.into_iter(), |(model, bugs)| {
            if !self.has_time() {
                return;
            }
            let on_correct_code = models.expect_pass(model);
            for bug in bugs {
                match &on_correct_code {
                    Err(why) => self.record(bug, Err(anyhow!("{why:#}"))),
                    Ok(()) if switched.iter().any(|it| it.name == bug.name) => {
                        self.record(bug, models.expect_failure(bug));
                    }
                    Ok(()) => rest.lock().unwrap().push(bug),
                }
            }
        });
        let mut rest = rest.into_inner().unwrap();
        rest.sort_by_key(|bug| (&bug.caught_by.package, &bug.file));
        Ok(rest)
    }

    /// At least one bug is tried, however long the build took.
    fn has_time(&self) -> bool {
        self.start.elapsed() < self.limit || self.verdicts.lock().unwrap().is_empty()
    }

    fn record(&self, bug: &Bug, complaint: Result<String>) {
        let (name, Model { package, test, .. }) = (&bug.name, &bug.caught_by);
        match &complaint {
            Ok(panic) => println!("caught  {name}\n        by {package} {test}\n        {panic}"),
            Err(error) => println!("MISSED  {name}\n        {error:#}"),
        }
        (self.verdicts.lock().unwrap()).insert(name.clone(), complaint.is_ok());
    }

    fn conclude(self, chosen: usize) -> Result<()> {
        let mut verdicts = self.verdicts.into_inner().unwrap();
        let tried = verdicts.len();
        verdicts.retain(|_, was_caught| !*was_caught);
        let missed = Vec::from_iter(verdicts.into_keys());
        let (caught, elapsed) = (tried - missed.len(), self.start.elapsed());
        println!("{caught} of {tried} caught in {elapsed:.0?}");
        if tried < chosen {
            println!("there was no time for the other {}", chosen - tried);
        }
        ensure!(missed.is_empty(), "not caught: {}", missed.join(", "));
        Ok(())
    }
}

fn run_in_own_build(scratch: &Scratch, root: &Path, bug: &Bug) -> Result<String> {
    eprintln!("{} needs a build of its own", bug.name);
    let faulty = [(bug.file.as_path(), bug.seeded_text(root)?)];
    let built = scratch.with_files(&faulty, || Models::build(&scratch.workspace, &[bug]))?;
    let models = built.map_err(|errors| anyhow!(errors.text));
    models.context("it does not compile")?.expect_failure(bug)
}

/// On one thread for each core.
fn in_parallel<T>(items: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
    let items = Mutex::new(items);
    let next = || items.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZeroUsize::get) {
            scope.spawn(|| std::iter::from_fn(next).for_each(&work));
        }
    });
}

#[cfg(test)]
mod tests {
    use super::share_of;

    #[test]
    fn the_commit_chooses_a_share_which_wraps_round() {
        let share = |size, commit| share_of(vec![0, 1, 2, 3, 4], size, commit);
        assert_eq!(share(2, "000000bffff"), [1, 2]);
        assert_eq!(share(2, "0000004ffff"), [4, 0]);
        assert_eq!(share(9, ""), [0, 1, 2, 3, 4]);
    }
}
