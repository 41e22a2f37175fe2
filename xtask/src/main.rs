//! The workspace's checks and benchmarks, run as `cargo xtask COMMAND`. One module per command.

mod api;
mod bench;
mod browser;
mod checker;
mod ci;
mod course;
mod jdk_diff;
mod layers;
mod links;
mod package;
mod peers;
mod portability;
mod pre_release;
mod sanitize;
mod seeded_bugs;
mod soak;
mod toolchain;
mod workspace;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::checker::Checker;
use crate::workspace::Workspace;

/// The workspace's checks and benchmarks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Run every check that a change must pass
    Ci,
    /// Run every check there is, which takes hours
    PreRelease,
    /// Test the libraries on the oldest compiler that they allow
    Msrv(portability::Args),
    /// Check that the libraries compile for Windows, macOS and ARM Linux
    Cross,
    /// Test the libraries on 64-bit ARM, under qemu
    Arm(portability::Args),
    /// Compare the libraries' public API with its listings in docs/api, and with the released one
    Api(api::Args),
    /// Package the libraries, and run a program on each from outside the checkout
    Package,
    /// Check that each crate depends only on the crates below it, and each module likewise
    Layers(layers::Args),
    /// Check that what the Markdown files point to is there
    Links,
    /// Test the monitor's console in headless Chromium
    Browser,
    /// Lint the console's page, and check its types
    Page,
    /// Check the monitor's dashboard and alert rules against a real Prometheus
    Prometheus,
    /// Run fresh random scenarios on JDK 25 and on us, and show the first difference
    #[command(disable_help_flag = true)]
    JdkDiff(jdk_diff::Args),
    /// Run rayon's and other peers' own tests on our code, or time rayon on it
    Peers(peers::Args),
    /// Play a level of the tour: be the scheduler, and cause a race
    Level(course::levels::Args),
    /// Grade your work on the tour's exercises, and say which is next
    Exercise(course::exercises::Args),
    /// Check every level and every exercise of the tour
    Course,
    /// Run the loom models
    Loom(checker::Args),
    /// Run random mixes of submit, cancel, resize and shutdown under shuttle
    Shuttle(checker::Args),
    /// Put faults into a copy of the source, one at a time, and see the models catch them
    SeededBugs(seeded_bugs::Args),
    /// Stress every executor at random, and account for every task
    #[command(disable_help_flag = true)]
    Soak(soak::Args),
    /// Run the tests and a short soak under AddressSanitizer and ThreadSanitizer
    Sanitize(sanitize::Args),
    /// Measure our executors beside their peers
    #[command(disable_help_flag = true)]
    Bench(bench::Args),
}

fn main() -> ExitCode {
    match run(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // Not returned from `main`, which would bury the message under RUST_BACKTRACE.
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> Result<()> {
    let workspace = Workspace::load()?;
    match command {
        Command::Ci => ci::run(&workspace),
        Command::PreRelease => pre_release::run(&workspace),
        Command::Msrv(args) => portability::msrv(&workspace, &args),
        Command::Cross => portability::cross(&workspace),
        Command::Arm(args) => portability::arm(&workspace, &args),
        Command::Api(args) => api::run(&workspace, &args),
        Command::Package => package::run(&workspace),
        Command::Layers(args) => layers::run(&workspace, &args),
        Command::Links => links::run(&workspace),
        Command::Browser => browser::run(&workspace),
        Command::Page => browser::page(&workspace),
        Command::Prometheus => browser::prometheus(&workspace),
        Command::JdkDiff(args) => jdk_diff::run(&workspace, &args),
        Command::Peers(args) => peers::run(&workspace, &args),
        Command::Level(args) => course::levels::run(&workspace, &args),
        Command::Exercise(args) => course::exercises::run(&workspace, &args),
        Command::Course => course::check(&workspace),
        Command::Loom(args) => Checker::Loom.run(&workspace, &args),
        Command::Shuttle(args) => Checker::Shuttle.run(&workspace, &args),
        Command::SeededBugs(args) => seeded_bugs::run(&workspace, &args),
        Command::Soak(args) => soak::run(&workspace, &args),
        Command::Sanitize(args) => sanitize::run(&workspace, &args),
        Command::Bench(args) => bench::run(&workspace, &args),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_that_another_runs_exists() {
        for command in pre_release::COMMANDS.iter().chain(&ci::IN_BACKGROUND) {
            let words = ["xtask"].into_iter().chain(command.split(' '));
            assert!(Command::try_parse_from(words).is_ok(), "{command}");
        }
    }
}
