//! The lab's command line.

use anyhow::{Context, Result, bail};
use clap::Parser;
use executor_lab::Error;
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Compares the executors with recordings of the JDK.
#[derive(Parser)]
enum Command {
    /// Runs a scenario file on the real executors, and prints it with their observations.
    ///
    /// To check a recording: executor-lab replay FILE | diff FILE -
    Replay {
        /// A file as crates/executor-lab/FORMAT.md describes, or - for standard input.
        file: PathBuf,
    },
}

fn main() -> ExitCode {
    let Command::Replay { file } = Command::parse();
    match replay(&file) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn replay(file: &Path) -> Result<()> {
    let bytes = read(file).with_context(|| format!("cannot read {}", file.display()))?;
    // A byte order mark overrides UTF-8.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    match executor_lab::replay(&text, io::stdout().lock()) {
        Ok(()) => Ok(()),
        Err(Error::Output(cause)) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
        Err(error) => bail!("{}: {error}", file.display()),
    }
}

fn read(file: &Path) -> io::Result<Vec<u8>> {
    if file != Path::new("-") {
        return fs::read(file);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}
