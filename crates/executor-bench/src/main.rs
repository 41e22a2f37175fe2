//! Measures our executors beside their Rust and JDK peers. The README gives the method.

mod case;
mod contenders;
mod harness;
mod report;
mod runner;
mod workloads;

use anyhow::{Result, ensure};
use case::{Case, Role};
use clap::Parser;
use itertools::Itertools;
use runner::jdk::Jdk;
use std::num::NonZeroUsize;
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
    /// Take one sample in this process, without the runner: for profilers
    #[arg(long, num_args = 2, value_names = ["WORKLOAD", "CONTENDER"], exclusive = true)]
    sample: Vec<String>,
}

fn main() -> ExitCode {
    let args = Args::parse();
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
        Err(why) => format!("The JDK is left out: {why}."),
    };
    println!("{jdk_note}");

    let workloads = runner::selection::select(&cases, &args.prefixes, &args.only)?;
    println!("Rounds: {}. {}\n", args.rounds, report::LEGEND);
    let mut comparisons = Vec::new();
    for entrants in workloads {
        let comparison = runner::rounds::interleave(&entrants, args.rounds);
        print!("{}", report::tables::render(&comparison));
        comparisons.push(comparison);
    }
    println!("{}{jdk_note}", report::summary::render(&comparisons));

    let failed = comparisons.iter().flat_map(|it| it.failures());
    let ours: Vec<&Case> = failed.filter(|case| case.role == Role::Ours).collect();
    ensure!(ours.is_empty(), "ours failed: {}", ours.iter().join(", "));
    Ok(())
}
