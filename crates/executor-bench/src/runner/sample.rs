//! One sample, from both sides: a child process prints a `UNIT VALUE` line for each unit, and the
//! runner reads them.

use crate::case::{Case, Program};
use crate::contenders;
use crate::harness::{os, shape::Shape};
use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io};
use wait_timeout::ChildExt;

/// A lost task or wake-up shows as a hang, which must fail the sample and not the whole run.
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Other processes may use this much of a core before a sample counts as disturbed.
const QUIET_CORES: f64 = 0.25;

pub struct Sample {
    pub values: Vec<(String, f64)>,
    /// Whether other processes competed for the cores.
    pub disturbed: bool,
}

/// The child's side.
pub fn take_here(workload: &str, contender: &str) -> Result<()> {
    let mut cases = contenders::all().into_iter();
    let case = cases.find(|case| case.workload == workload && case.contender == contender);
    let Some(Program::Rust(run)) = case.map(|case| case.program) else {
        bail!("no Rust contender {contender:?} enters a workload {workload:?}");
    };
    for (unit, value) in run() {
        println!("{unit} {value}");
    }
    Ok(())
}

/// The runner's side.
pub fn take_in_child(case: &Case) -> Result<Sample> {
    let mut command = match &case.program {
        Program::Java(jdk) => jdk.sample_command(case),
        Program::Rust(_) => {
            let mut command = Command::new(env::current_exe()?);
            let Shape { workers, producers } = Shape::chosen();
            command.args([
                format!("--workers={workers}"),
                format!("--producers={producers}"),
            ]);
            command.args(["--sample", &case.workload, &case.contender]);
            command
        }
    };
    let (output, disturbed) = watch_for_other_work(|| run_within_limit(&mut command));
    let values: Vec<_> = output?.lines().map(parse_value).try_collect()?;
    ensure!(!values.is_empty(), "it printed no result");
    Ok(Sample { values, disturbed })
}

fn run_within_limit(command: &mut Command) -> Result<String> {
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let Some(status) = child.wait_timeout(TIME_LIMIT)? else {
        child.kill()?;
        child.wait()?;
        bail!("it was still running after {TIME_LIMIT:?}");
    };
    ensure!(status.success(), "it ended with {status}");
    Ok(io::read_to_string(child.stdout.expect("stdout is piped"))?)
}

fn parse_value(line: &str) -> Result<(String, f64)> {
    let parsed = line.split_once(' ').and_then(|(unit, value)| {
        let value = value.parse().ok()?;
        Some((unit.to_owned(), value))
    });
    parsed.with_context(|| format!("it printed {line:?}, not a unit and a value"))
}

/// Core time that went neither to idling nor to our child went to other processes.
fn watch_for_other_work<T>(run_child: impl FnOnce() -> T) -> (T, bool) {
    let accounted = || os::idle_seconds() + os::children_cpu_seconds();
    let (start, accounted_before) = (Instant::now(), accounted());
    let result = run_child();
    let (elapsed, cores) = (start.elapsed().as_secs_f64(), os::machine_cores() as f64);
    let others = cores * elapsed - (accounted() - accounted_before);
    let rounding = cores * os::TICK_SECONDS;
    (result, others > QUIET_CORES * elapsed + rounding)
}
