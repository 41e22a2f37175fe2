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
use report::{comparison::Comparison, targets::TARGETS};
use runner::jdk::Jdk;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Measures our executors beside their Rust and JDK peers.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Args {
    /// Run the workloads whose names start with any of these [default: all]
    #[arg(value_name = "WORKLOAD")]
    prefixes: Vec<String>,
    /// Samples of each contender on each workload
    #[arg(long, default_value = "5")]
    rounds: NonZeroUsize,
    /// Run only these contenders
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave the JDK out
    #[arg(long)]
    no_jdk: bool,
    /// Run the rows that have a target, and fail unless all are met. Needs JDK 25
    #[arg(long, conflicts_with_all = ["prefixes", "only", "no_jdk"])]
    check: bool,
    /// Draw the ratios of --check in this SVG file
    #[arg(long, value_name = "FILE", requires = "check")]
    chart: Option<PathBuf>,
    #[command(flatten)]
    shape: Shape,
    /// Take one sample in this process, without the runner: for profilers
    #[arg(long, num_args = 2, value_names = ["WORKLOAD", "CONTENDER"])]
    #[arg(conflicts_with_all = ["prefixes", "rounds", "only", "no_jdk", "check"])]
    sample: Vec<String>,
}

fn main() -> ExitCode {
    let args = Args::parse();
    args.shape.choose();
    let outcome = match args.sample.as_slice() {
        [workload, contender] => runner::sample::take_here(workload, contender),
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

    if args.check {
        cases.retain(|case| TARGETS.iter().any(|it| it.workload == case.workload));
    }
    let workloads = runner::selection::select(&cases, &args.prefixes, &args.only)?;
    println!(
        "Rounds: {}. {} {}\n",
        args.rounds,
        args.shape,
        report::LEGEND
    );
    let mut comparisons = Vec::new();
    for entrants in workloads {
        let comparison = runner::rounds::interleave(&entrants, args.rounds);
        print!("{}", report::tables::render(&comparison));
        comparisons.push(comparison);
    }
    println!("{}{jdk_note}", report::summary::render(&comparisons));

    if args.check {
        return check(&comparisons, args.chart.as_deref());
    }
    let failed = comparisons.iter().flat_map(|it| it.failures());
    let ours: Vec<&Case> = failed.filter(|case| case.role == Role::Ours).collect();
    ensure!(ours.is_empty(), "ours failed: {}", ours.iter().join(", "));
    Ok(())
}

fn check(comparisons: &[Comparison], chart: Option<&Path>) -> Result<()> {
    let verdicts = report::check::judge(comparisons);
    println!("\n{}", report::check::render(&verdicts));
    if let Some(path) = chart {
        report::chart::draw(&verdicts, path)
            .with_context(|| format!("cannot draw {}", path.display()))?;
    }
    let missed = verdicts.iter().filter(|verdict| !verdict.holds());
    let missed = missed.map(|it| it.target.workload).dedup().join(", ");
    ensure!(missed.is_empty(), "targets missed: {missed}");
    Ok(())
}
