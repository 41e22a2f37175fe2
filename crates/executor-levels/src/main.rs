//! The program that `cargo xtask level` builds and starts.

use std::process::ExitCode;

#[cfg(executor_levels)]
fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let (mode, level) = (arguments.next().unwrap_or_default(), arguments.next());
    match executor_levels::run(&mode, level.as_deref()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(not(executor_levels))]
fn main() -> ExitCode {
    eprintln!("error: the levels need a build of their own: run `cargo xtask level`");
    ExitCode::FAILURE
}
