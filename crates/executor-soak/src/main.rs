//! Stresses every executor at random, and accounts for every task. `docs/stress.md` is the manual.
//!
//! A soak is a series of [rounds](round). In each, a few [drivers](work) load one
//! [executor](subject) while it is tuned, [sabotaged](sabotage) and shut down; then the [`ledger`]
//! is audited. Some rounds are [floods](flood) instead.
//! Every check is an assertion, and the [`watchdog`] reports the first that fails.
//!
//! All the soak's atomics are relaxed, so that they lend the executors no ordering that could hide
//! a race from ThreadSanitizer.

mod busy;
mod conditions;
mod dice;
mod flood;
mod glibc;
mod ledger;
mod memory;
mod request;
mod round;
mod sabotage;
mod subject;
mod summary;
mod watchdog;
mod work;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{Parser, value_parser};

use crate::busy::Busy;
use crate::dice::Dice;
use crate::memory::Memory;
use crate::round::Fixtures;
use crate::summary::Summary;
use crate::watchdog::Leash;

const PROGRESS_EVERY: Duration = Duration::from_secs(30);
const DEFAULT_SECONDS: u32 = 60;

/// Stresses every executor at random, and accounts for every task.
#[derive(Clone, Copy, Parser)]
#[command(bin_name = "cargo xtask soak")]
struct Args {
    /// Stop after this many seconds [default: 60, or no limit with --tasks]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    seconds: Option<u32>,
    /// Stop once this many tasks are accounted for, such as 1e9
    #[arg(long, value_name = "N", value_parser = parse_count)]
    tasks: Option<u64>,
    /// How many rounds in a hundred are floods of small tasks
    #[arg(long, value_name = "PERCENT", default_value_t = 5, value_parser = value_parser!(u8).range(..=100))]
    floods: u8,
    /// Keep every core busy with a thread that only computes
    #[arg(long)]
    busy: bool,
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

fn parse_count(text: &str) -> Result<u64, &'static str> {
    let number = text.replace('_', "").parse::<f64>().ok();
    let count = number.filter(|it| (1.0..=1e15).contains(it) && it.fract() == 0.0);
    (count.map(|it| it as u64)).ok_or("it must be a whole number from 1 to 1e15")
}

impl Args {
    fn time_limit(&self) -> Option<u32> {
        (self.seconds).or(self.tasks.is_none().then_some(DEFAULT_SECONDS))
    }

    /// How far the soak has come towards its nearer limit. It is over at 1.
    fn progress(&self, elapsed: Duration, tasks: u64) -> f64 {
        let by_time = (self.time_limit()).map(|limit| elapsed.as_secs_f64() / f64::from(limit));
        let by_tasks = self.tasks.map(|limit| tasks as f64 / limit as f64);
        by_time.unwrap_or(0.0).max(by_tasks.unwrap_or(0.0))
    }

    /// The options, besides the seed, that a failure needs in order to happen again.
    fn load(&self) -> String {
        let busy = if self.busy { " --busy" } else { "" };
        format!("--floods {}{busy}", self.floods)
    }
}

fn main() -> ExitCode {
    let args = Args::parse();
    let seconds = args.time_limit().map(|limit| format!("{limit} s"));
    let tasks = args.tasks.map(|limit| format!("{limit} tasks"));
    let limits = Vec::from_iter(seconds.into_iter().chain(tasks)).join(" or ");
    println!(
        "soaking for {limits} with --seed {} {}",
        args.seed,
        args.load()
    );
    let _busy = args.busy.then(Busy::start);
    let patience = Duration::from_secs(args.patience.into());
    let verdict = watchdog::guard(args.seed, patience, move |leash| {
        leash.report_panics();
        soak(args, leash);
    });
    match verdict {
        Ok(()) => {
            println!("passed: no task lost, no hang, and a flat heap");
            ExitCode::SUCCESS
        }
        Err(report) => {
            eprintln!("{report} {}", args.load());
            ExitCode::FAILURE
        }
    }
}

fn soak(args: Args, leash: &Leash) {
    let start = Instant::now();
    let fixtures = Fixtures::new(&mut Dice::new(args.seed, 0));
    let (mut summary, mut memory) = (Summary::default(), Memory::default());
    let mut next_report = PROGRESS_EVERY;
    for number in 1.. {
        let (number, round_start) = (args.round.unwrap_or(number), Instant::now());
        let mut dice = Dice::new(args.seed, number);
        if dice.roll(1..=100) <= args.floods.into() {
            let (name, tasks) = flood::play(number, dice, leash);
            summary.add_flood(name, tasks, round_start.elapsed());
        } else {
            let played = round::play(number, dice, &fixtures, leash);
            summary.add_mixed(&played, round_start.elapsed());
        }
        let progress = args.progress(start.elapsed(), summary.tasks());
        memory.sample(progress);
        if progress >= 1.0 {
            break;
        }
        if start.elapsed() >= next_report {
            let (seconds, tasks) = (next_report.as_secs(), summary.tasks());
            println!("{seconds:>5} s  {tasks:>12} tasks  {}", memory::in_use());
            next_report += PROGRESS_EVERY;
        }
    }
    leash.announce_end();
    println!("\n{summary}\n{memory}at the end: {}", memory::in_use());
    if glibc::trim() {
        println!("after malloc_trim: {}", memory::in_use());
    }
    fixtures.retire();
    memory.assert_flat();
}

#[cfg(test)]
mod tests {
    use super::*;

    fn progress(options: &str, seconds: u64, tasks: u64) -> f64 {
        let words = ["soak"].into_iter().chain(options.split_whitespace());
        Args::parse_from(words).progress(Duration::from_secs(seconds), tasks)
    }

    #[test]
    fn the_nearer_limit_ends_the_soak() {
        assert_eq!(progress("", 30, u64::MAX), 0.5);
        assert_eq!(progress("--tasks 1e9", 9_999, 250_000_000), 0.25);
        assert_eq!(progress("--tasks 1_000 --seconds 8", 8, 1), 1.0);
        assert_eq!(progress("--tasks 1000 --seconds 8", 1, 1000), 1.0);
    }

    #[test]
    fn a_count_is_a_whole_number() {
        for text in ["0", "-1", "1.5", "inf", "NaN", "1e99", "many", ""] {
            assert!(parse_count(text).is_err(), "{text}");
        }
    }
}
