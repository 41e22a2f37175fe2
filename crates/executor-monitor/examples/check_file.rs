//! Says what a configuration file declares, or why it would be refused.
//!
//! ```sh
//! cargo run --example check_file -- crates/executor-monitor/examples/pools.toml
//! ```

use executor_monitor::Monitor;
use std::error::Error;
use std::process::ExitCode;

fn main() -> ExitCode {
    match check() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn check() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: check_file FILE")?;
    let monitor = Monitor::start()?;
    monitor.watch(path)?;
    for pool in monitor.pools() {
        println!(
            "[pools.{:?}]\nkind = \"{}\"\n{}",
            pool.name(),
            pool.kind(),
            pool.settings()
        );
    }
    Ok(())
}
