//! Counts the lines of the files in a directory every night, with retries, progress and Ctrl-C.
//!
//! `cargo run -p executor-factories --features cron --example nightly_job -- DIRECTORY [--now]`

use executor_factories::scheduled::trigger::{Cron, Series};
use executor_factories::{PoolHandle, RetryPolicy, SchedulerHandle, ScopeError, interrupt};
use executor_factories::{cpu_bound, new_fixed_thread_pool, new_scheduled_thread_pool, prelude::*};
use std::collections::BTreeMap;
use std::error::Error;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let directory = PathBuf::from(
        arguments
            .next()
            .ok_or("usage: nightly_job DIRECTORY [--now]")?,
    );
    let pool = new_fixed_thread_pool(cpu_bound())?;
    // One thread waits in the job while it runs, so the retries' timers need another.
    let scheduler = new_scheduled_thread_pool(2)?;

    let nightly = Series::new(Cron::new("30 2 * * *", "Europe/Amsterdam")?).with_name("nightly");
    let (workers, timer) = (pool.handle(), scheduler.handle());
    let series = scheduler.schedule_series(nightly, move || {
        match run_with_retries(directory.clone(), &workers, &timer) {
            Ok(lines) => println!("{lines} lines in all"),
            Err(error) => eprintln!("this run failed: {error}"),
        }
    })?;

    // The interrupt passes from the job to its attempt, and from there to each file's task.
    // A scope's canceller would end only one attempt, and nothing while the job waits for its time.
    let canceller = series.canceller();
    ctrlc::set_handler(move || _ = canceller.cancel_and_interrupt())?;
    println!("running every night at 02:30 in Amsterdam; Ctrl-C stops it");
    if arguments.next().is_some_and(|flag| flag == "--now") {
        series.run_now();
    }
    _ = series.join();
    // Dropping the scheduler and the pool waits for the interrupted tasks to exit.
    Ok(())
}

/// One night's run. The directory may be late, and its file system slow.
fn run_with_retries(
    directory: PathBuf,
    pool: &PoolHandle,
    timer: &SchedulerHandle,
) -> io::Result<usize> {
    let policy = RetryPolicy::new()
        .attempts(5)
        .backoff(Duration::from_secs(1), Duration::from_secs(60))
        .deadline(Duration::from_secs(3600))
        .retry_if(|error: &io::Error| {
            matches!(error.kind(), ErrorKind::NotFound | ErrorKind::TimedOut)
        });
    let (workers, mut counted) = (pool.clone(), BTreeMap::new());
    let total = policy.run(timer, pool, move || {
        count_the_rest(&directory, &workers, &mut counted)
            .inspect_err(|error| eprintln!("an attempt failed: {error}"))
    });
    // Unlike a join, this wait ends at an interrupt.
    total.wait().inspect_err(|_| _ = total.cancel())?;
    Ok(total.join()?)
}

/// One attempt, on the files that no earlier one has counted. The first error cancels the others.
fn count_the_rest(
    directory: &Path,
    pool: &PoolHandle,
    counted: &mut BTreeMap<PathBuf, usize>,
) -> io::Result<usize> {
    let entries = fs::read_dir(directory).map_err(|error| naming(directory, error))?;
    let mut files = entries
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<Vec<_>>>()?;
    files.retain(|path| path.is_file() && !counted.contains_key(path));
    let all = counted.len() + files.len();
    let count = |path: PathBuf| match count_lines(&path) {
        Ok(lines) => Ok((path, lines)),
        Err(error) => Err(naming(&path, error)),
    };
    for file in pool.map_unordered(files, 16, count).fail_fast() {
        let (path, lines) = file.map_err(ScopeError::flatten)?;
        counted.insert(path, lines);
        println!("{} of {all} files", counted.len());
    }
    Ok(counted.values().sum())
}

fn count_lines(path: &Path) -> io::Result<usize> {
    let mut lines = BufReader::new(File::open(path)?).split(b'\n');
    lines.try_fold(0, |count, line| {
        interrupt::check()?;
        line.map(|_| count + 1)
    })
}

fn naming(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

#[test]
fn a_run_waits_for_a_directory_that_is_late() {
    use executor_factories::{Factory, ManualClock};
    use executor_testkit::{Background, eventually};

    let (parent, clock) = (tempfile::tempdir().unwrap(), ManualClock::new());
    let pool = new_fixed_thread_pool(1).unwrap();
    let scheduler = Factory::new()
        .clock(clock.clone())
        .scheduled_thread_pool(1)
        .unwrap();
    let (directory, workers, timer) = (
        parent.path().join("late"),
        pool.handle(),
        scheduler.handle(),
    );
    let late = directory.clone();
    let run = Background::start(move || run_with_retries(late, &workers, &timer));
    eventually("the deadline and the delay are set", || {
        scheduler.stats().queued == 2
    });
    fs::create_dir(&directory).unwrap();
    fs::write(directory.join("a"), "1\n2\n").unwrap();
    fs::write(directory.join("b"), "3").unwrap();
    clock.advance(Duration::from_secs(1));
    assert_eq!(run.join().unwrap(), 3);
}
