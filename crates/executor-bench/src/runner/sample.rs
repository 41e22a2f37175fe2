//! One sample, from both sides: a child process prints a `UNIT VALUE` line for each unit, and the
//! runner reads them.

use crate::case::{Case, Program};
use crate::contenders;
use crate::harness::{os, shape::Shape};
use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io};
use wait_timeout::ChildExt;

/// A lost task or wake-up shows as a hang, which must fail the sample and not the whole run.
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Other processes may use this much of a core before a sample counts as disturbed.
const QUIET_CORES: f64 = 0.25;

/// How every build begins to say that it lacks a case.
pub const UNKNOWN_CASE: &str = "no Rust contender";

pub struct Sample {
    pub values: Vec<(String, f64)>,
    /// Whether other processes competed for the cores.
    pub disturbed: bool,
}

/// The Rust case with these names.
pub fn find(workload: &str, contender: &str) -> Result<Case> {
    let mut cases = contenders::all().into_iter();
    let case = cases.find(|case| case.workload == workload && case.contender == contender);
    case.with_context(|| format!("{UNKNOWN_CASE} {contender:?} enters a workload {workload:?}"))
}

/// The child's side.
pub fn take_here(case: &Case) -> Result<()> {
    let Program::Rust(run) = case.program else {
        bail!("{case} needs a process of its own");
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
        Program::Rust(_) => rust_command(&env::current_exe()?, case),
        Program::Baseline(binary) => {
            let mut command = rust_command(binary, case);
            command.stderr(Stdio::piped());
            command
        }
    };
    let (output, disturbed) = watch_for_other_work(|| run_within_limit(&mut command));
    let values: Vec<_> = output?.lines().map(parse_value).try_collect()?;
    ensure!(!values.is_empty(), "it printed no result");
    Ok(Sample { values, disturbed })
}

fn rust_command(binary: &Path, case: &Case) -> Command {
    let mut command = Command::new(binary);
    let Shape { workers, producers } = Shape::chosen();
    command.args([
        format!("--workers={workers}"),
        format!("--producers={producers}"),
    ]);
    command.args(["--sample", &case.workload, &case.contender]);
    command
}

fn run_within_limit(command: &mut Command) -> Result<String> {
    let mut child = command
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot start it")?;
    let Some(status) = child.wait_timeout(TIME_LIMIT)? else {
        child.kill()?;
        child.wait()?;
        bail!("it was still running after {TIME_LIMIT:?}");
    };
    let complaint = child.stderr.map(io::read_to_string).transpose()?;
    let complaint = complaint.unwrap_or_default();
    ensure!(status.success(), "it ended with {status} {complaint}");
    Ok(io::read_to_string(child.stdout.expect("stdout is piped"))?)
}

fn parse_value(line: &str) -> Result<(String, f64)> {
    let parsed = line.split_once(' ').and_then(|(unit, value)| {
        let value = value.parse().ok()?;
        Some((unit.to_owned(), value))
    });
    parsed.with_context(|| format!("it printed {line:?}, not a unit and a value"))
}

/// Core time that went not to idling, our child or our own threads went to other processes.
fn watch_for_other_work<T>(run_child: impl FnOnce() -> T) -> (T, bool) {
    let accounted = || os::idle_seconds() + os::children_cpu_seconds() + os::own_cpu_seconds();
    let (start, accounted_before) = (Instant::now(), accounted());
    let result = run_child();
    let (elapsed, cores) = (start.elapsed().as_secs_f64(), os::machine_cores() as f64);
    let others = cores * elapsed - (accounted() - accounted_before);
    let rounding = cores * os::TICK_SECONDS;
    (result, others > QUIET_CORES * elapsed + rounding)
}
