//! Stresses every executor at random, and accounts for every task. `docs/stress.md` is the manual.
//!
//! A soak is a series of [rounds](round). In each, a few [drivers](work) load one
//! [executor](subject) while it is tuned, [sabotaged](sabotage) and shut down; then the [`ledger`]
//! is audited. Every check is an assertion, and the [`watchdog`] reports the first that fails.
//!
//! All the soak's atomics are relaxed, so that they lend the executors no ordering that could hide
//! a race from ThreadSanitizer.

mod conditions;
mod dice;
mod ledger;
mod memory;
mod round;
mod sabotage;
mod subject;
mod summary;
mod watchdog;
mod work;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{Parser, value_parser};

use crate::dice::Dice;
use crate::memory::Memory;
use crate::round::Fixtures;
use crate::summary::Summary;
use crate::watchdog::Leash;

const PROGRESS_EVERY: Duration = Duration::from_secs(30);

/// Stresses every executor at random, and accounts for every task.
#[derive(Clone, Copy, Parser)]
#[command(bin_name = "cargo xtask soak")]
struct Args {
    /// How long to run
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = value_parser!(u32).range(1..))]
    seconds: u32,
    /// Decides every choice but the threads' timing [default: a random one]
    #[arg(long, value_name = "S", default_value_t = fastrand::u32(..).into(), hide_default_value = true)]
    seed: u64,
    /// Repeat only this round of the seed, to make a failure happen again
    #[arg(long, value_name = "R", requires = "seed")]
    round: Option<u64>,
    /// How many seconds a round may take before it counts as hung
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    patience: u32,
}

fn main() -> ExitCode {
    let args = Args::parse();
    println!("soaking for {} s with seed {}", args.seconds, args.seed);
    let patience = Duration::from_secs(args.patience.into());
    let verdict = watchdog::guard(args.seed, patience, move |leash| {
        leash.report_panics();
        soak(args, leash);
    });
    match verdict {
        Ok(()) => {
            println!("passed: no task lost, no hang, and flat memory");
            ExitCode::SUCCESS
        }
        Err(report) => {
            eprintln!("{report}");
            ExitCode::FAILURE
        }
    }
}

fn soak(args: Args, leash: &Leash) {
    let (start, length) = (Instant::now(), Duration::from_secs(args.seconds.into()));
    let fixtures = Fixtures::new(&mut Dice::new(args.seed, 0));
    let (mut summary, mut memory) = (Summary::default(), Memory::default());
    let mut next_progress = PROGRESS_EVERY;
    for number in (1..).take_while(|_| start.elapsed() < length) {
        let number = args.round.unwrap_or(number);
        let (kind, tally) = round::play(number, Dice::new(args.seed, number), &fixtures, leash);
        summary.add(kind, tally);
        memory.sample(start.elapsed().div_duration_f64(length));
        if start.elapsed() >= next_progress {
            let (seconds, tasks) = (next_progress.as_secs(), summary.tasks());
            println!("{seconds:>5} s  {tasks:>12} tasks  {}", memory::in_use());
            next_progress += PROGRESS_EVERY;
        }
    }
    leash.announce_end();
    fixtures.retire();
    println!("\n{summary}\n{memory}");
    memory.assert_flat();
}
