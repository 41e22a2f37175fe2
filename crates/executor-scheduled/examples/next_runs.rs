//! Prints the coming times of a cron expression, one a line, in UTC.
//!
//! ```sh
//! cargo run -p executor-scheduled --features cron --example next_runs -- \
//!     "30 2 * * *" America/New_York 2026-03-07T00:00:00Z 3
//! ```

use executor_scheduled::trigger::{Cron, CronDialect};
use jiff::Timestamp;
use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::SystemTime;

const USAGE: &str = "usage: next_runs EXPRESSION ZONE AFTER COUNT [unix|spring|quartz]
  as in: next_runs '30 2 * * *' Europe/Amsterdam 2026-03-07T07:30:00Z 5
  Sunday is 0 or 7, except for quartz, where it is 1.";

fn print_times(args: &[&str]) -> Result<(), Box<dyn Error>> {
    let [expression, zone, after, count, dialect @ ..] = args else {
        return Err(USAGE.into());
    };
    let cron = match dialect {
        [] => Cron::new(expression, zone),
        ["unix"] => Cron::with_dialect(expression, zone, CronDialect::Unix),
        ["spring"] => Cron::with_dialect(expression, zone, CronDialect::Spring),
        ["quartz"] => Cron::with_dialect(expression, zone, CronDialect::Quartz),
        _ => return Err(USAGE.into()),
    }?;
    let after: Timestamp = (after.parse())
        .map_err(|cause| format!("AFTER must be a time such as 2026-03-07T07:30:00Z: {cause}"))?;
    let count: u64 = (count.parse()).map_err(|cause| format!("COUNT is {count:?}: {cause}"))?;

    let mut time = SystemTime::try_from(after)?;
    for _ in 0..count {
        time = cron.next_after(time).ok_or("the calendar ends here")?;
        match writeln!(io::stdout(), "{}", Timestamp::try_from(time)?) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            written => written?,
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    let args = Vec::from_iter(std::env::args_os().skip(1));
    let args = Vec::from_iter(args.iter().map(|arg| arg.to_string_lossy()));
    match print_times(&Vec::from_iter(args.iter().map(AsRef::as_ref))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
