//! Measures our executors beside their Rust and JDK peers. The README gives the method.

mod case;
mod contenders;
mod harness;
mod report;
mod runner;
mod workloads;

use anyhow::{Context, Result, bail, ensure};
use case::{Case, Role};
use clap::Parser;
use harness::shape::Shape;
use itertools::Itertools;
use report::check::Verdict;
use report::comparison::Comparison;
use report::targets::{self, Target};
use runner::{jdk::Jdk, rounds::Skip, sample};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// One row of each kind.
const QUICK: [&str; 9] = [
    "flood-1p",
    "clients-8",
    "paced",
    "open-loop-50",
    "timer-mostly-cancelled",
    "fj-queens",
    "wide-for-each-skewed",
    "stage-all-of",
    "refusal-1w",
];

/// Measures our executors beside their Rust and JDK peers.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Args {
    /// Run the workloads whose names start with any of these [default: all]
    #[arg(value_name = "WORKLOAD")]
    prefixes: Vec<String>,
    /// Samples of each contender on each workload; 2 with --quick
    #[arg(long, default_value = "5", default_value_if("quick", "true", "2"))]
    rounds: NonZeroUsize,
    /// Run only these contenders
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave the JDK out
    #[arg(long)]
    no_jdk: bool,
    /// Keep one computing thread for each core running meanwhile
    #[arg(long)]
    busy: bool,
    /// Run one row of each kind, without the floors
    #[arg(long, conflicts_with = "prefixes")]
    quick: bool,
    /// Run the rows that have a target, and fail unless all are met. Needs JDK 25
    #[arg(long, conflicts_with_all = ["only", "no_jdk", "quick"])]
    check: bool,
    /// Compare ours with ours in another build of the benchmark, and with no peer
    #[arg(long, value_name = "BINARY", conflicts_with = "check")]
    baseline: Option<PathBuf>,
    /// Draw the ratios of --check in this SVG file
    #[arg(long, value_name = "FILE", requires = "check")]
    chart: Option<PathBuf>,
    #[command(flatten)]
    shape: Shape,
    /// Take one sample in this process, without the runner: for profilers
    #[arg(long, num_args = 2, value_names = ["WORKLOAD", "CONTENDER"])]
    #[arg(conflicts_with_all = ["prefixes", "rounds", "only", "no_jdk", "quick", "check", "baseline"])]
    sample: Vec<String>,
}

fn main() -> ExitCode {
    let args = Args::parse();
    args.shape.choose();
    let outcome = match (args.sample.as_slice(), &args.baseline) {
        ([workload, contender], _) => take_one_sample(&args, workload, contender),
        (_, Some(binary)) => compare_builds(&args, binary),
        _ => compare(&args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // Not returned from `main`, which would bury the message under RUST_BACKTRACE.
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

impl Args {
    /// The cases to run, grouped by workload.
    fn select<'a>(&self, cases: &'a [Case]) -> Result<Vec<Vec<&'a Case>>> {
        match self.quick {
            true => runner::selection::select(cases, &QUICK.map(String::from), &self.only),
            false => runner::selection::select(cases, &self.prefixes, &self.only),
        }
    }

    /// Empty without `--check`.
    fn targets(&self) -> Vec<&'static Target> {
        let all = if self.busy {
            targets::BUSY
        } else {
            targets::QUIET
        };
        Vec::from_iter(all.iter().filter(|_| self.check))
    }

    /// Makes the machine busy if it should be, and describes the run.
    fn begin(&self) -> String {
        if self.busy {
            runner::busy::occupy_every_core();
        }
        let load = if self.busy { "busy" } else { "quiet" };
        format!("Rounds: {}. {} Machine: {load}.", self.rounds, self.shape)
    }
}

fn take_one_sample(args: &Args, workload: &str, contender: &str) -> Result<()> {
    let case = sample::find(workload, contender)?;
    if !args.busy {
        return sample::take_here(&case);
    }
    runner::busy::occupy_every_core();
    for (unit, value) in sample::take_in_child(&case)?.values {
        println!("{unit} {value}");
    }
    Ok(())
}

fn compare_builds(args: &Args, binary: &Path) -> Result<()> {
    ensure!(binary.is_file(), "there is no file {}", binary.display());
    let (binary, mut cases) = (binary.canonicalize()?, contenders::all());
    cases.retain(|case| case.role == Role::Ours);
    let chosen = args.select(&cases)?.concat();
    println!("{}\n", args.begin());
    let (mut pairs, mut failures) = (Vec::new(), Vec::new());
    for case in chosen {
        match runner::baseline::interleave(case, &binary, args.rounds) {
            Ok(pair) => pairs.extend(pair),
            Err(why) => failures.push(format!("{why:#}")),
        }
    }
    println!("{}", report::changes::render(&pairs));
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    ensure!(!pairs.is_empty(), "the baseline has none of these rows");
    Ok(())
}

fn compare(args: &Args) -> Result<()> {
    let mut cases = contenders::all();
    let jdk = if args.no_jdk {
        Err("--no-jdk was given".to_owned())
    } else {
        runner::jdk::version()
    };
    let jdk_note = match jdk {
        Ok(version) => {
            cases.extend(Jdk::compile()?.cases()?);
            format!("The JDK is version {version}.")
        }
        Err(why) if args.check => bail!("--check compares with the JDK: {why}"),
        Err(why) => format!("The JDK is left out: {why}."),
    };
    println!("{jdk_note}");

    let mut targets = args.targets();
    if args.check {
        cases = needed_by(&targets, cases);
    } else if args.quick {
        cases.retain(|case| case.role != Role::Floor);
    }
    let workloads = args.select(&cases)?;
    targets.retain(|target| workloads.iter().any(|it| it[0].workload == target.workload));
    println!("{} {}\n", args.begin(), report::LEGEND);
    let mut comparisons = Vec::new();
    for entrants in workloads {
        let on_row = (targets.iter()).filter(|it| it.workload == entrants[0].workload);
        let skip = match (args.check, args.quick) {
            (true, _) => Skip::FarBehindIn(on_row.map(|it| it.unit).collect()),
            (_, true) => Skip::FarBehind,
            _ => Skip::Nobody,
        };
        let first = comparisons.len() * args.rounds.get();
        let rounds = first..first + args.rounds.get();
        let comparison = runner::rounds::interleave(&entrants, rounds, &skip);
        print!("{}", report::tables::render(&comparison));
        comparisons.push(comparison);
    }
    println!("{}{jdk_note}", report::summary::render(&comparisons));

    if args.check {
        return check(&targets, &comparisons, args.chart.as_deref());
    }
    let failed = comparisons.iter().flat_map(|it| it.failures());
    let ours: Vec<&Case> = failed.filter(|case| case.role == Role::Ours).collect();
    ensure!(ours.is_empty(), "ours failed: {}", ours.iter().join(", "));
    Ok(())
}

/// The cases on which a verdict depends.
fn needed_by(targets: &[&Target], cases: Vec<Case>) -> Vec<Case> {
    let is_needed = |case: &Case| {
        let is_judged = |it: &Target| it.judged(&cases).is_some_and(|it| std::ptr::eq(it, case));
        targets
            .iter()
            .any(|it| it.counts_peer(case) || is_judged(it))
    };
    let needed = Vec::from_iter(cases.iter().map(is_needed));
    let cases = cases.into_iter().zip(needed);
    cases
        .filter_map(|(case, is_needed)| is_needed.then_some(case))
        .collect()
}

fn check(
    targets: &[&'static Target],
    comparisons: &[Comparison],
    chart: Option<&Path>,
) -> Result<()> {
    let verdicts = Vec::from_iter(targets.iter().map(|it| Verdict::new(it, comparisons)));
    println!("\n{}", report::check::render(&verdicts));
    if let Some(path) = chart {
        report::chart::draw(&verdicts, path)
            .with_context(|| format!("cannot draw {}", path.display()))?;
    }
    let missed = verdicts.iter().filter(|verdict| !verdict.holds());
    let missed = missed.map(Verdict::name).unique().join("; ");
    ensure!(missed.is_empty(), "targets missed: {missed}");
    Ok(())
}
