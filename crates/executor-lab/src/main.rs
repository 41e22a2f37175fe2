//! The lab's command line.

mod terminal;

use anyhow::{Context, Result};
use clap::{Args, Parser, value_parser};
use executor_lab::{Error, Jdk};
use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Shows the executors at work step by step, and compares them with the JDK.
#[derive(Parser)]
enum Command {
    /// Step through a scenario, drawing the executor and saying which rule decided
    ///
    /// In a terminal it waits for Enter before each step. Piped, it prints them all.
    Show {
        #[command(flatten)]
        file: Input,
        /// The name of one scenario in it; all of them if left out
        scenario: Option<String>,
    },
    /// Type steps yourself, and see what a real executor makes of each
    ///
    /// `help` lists the steps. A wrong line is refused with its cause and changes nothing; if the
    /// lines were piped in, the exit status is then 1.
    Play {
        /// pool, scheduled or stages, and any settings, such as: pool max=4 queue=synchronous
        #[arg(default_value = "pool")]
        configuration: Vec<String>,
    },
    /// Put a load on a real executor, and draw its timeline as SVG
    ///
    /// The picture has each task's wait and run, the threads, the queue and the refusals. Times are
    /// ticks of a manual clock. The loads, with their default settings:
    ///
    /// pool core=2 max=4 queue=array:2 policy=abort keep-alive=4 core-timeout=no growth=queue-first
    /// tasks=12 every=1 length=6
    ///
    /// scheduled core=2 period=3 missed=burst length=1,8,1x20 ticks=24
    ///
    /// `every` and `length` take lists, which repeat: every=0x3,8 is a burst of four tasks every
    /// eight ticks. crates/executor-lab/README.md explains the rest.
    Timeline {
        /// pool or scheduled, and any settings, such as: pool queue=linked tasks=20
        #[arg(default_value = "pool")]
        load: Vec<String>,
        /// Draw a scenario in place of a load: its file, and its name if the file has several
        #[arg(long, num_args = 1..=2, value_names = ["FILE", "NAME"], conflicts_with = "load")]
        scenario: Vec<OsString>,
        /// The file to write or replace [default: standard output]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Run a scenario file on the real executors, and print it with their observations
    ///
    /// To check a recording: executor-lab replay FILE | diff FILE -
    Replay(Input),
    /// Run a scenario file on JDK 25, and print it with the JDK's observations
    Record(Input),
    /// Print random scenarios of every family, without observations
    Generate(Sample),
    /// Run random scenarios on JDK 25 and on the executors, and show the first difference
    JdkDiff(Sample),
}

#[derive(Args)]
struct Input {
    /// A file as crates/executor-lab/FORMAT.md describes, or - for standard input
    file: PathBuf,
}

#[derive(Args)]
struct Sample {
    /// The same seed gives the same scenarios [default: a random one]
    #[arg(long)]
    seed: Option<u64>,
    /// How many scenarios in all; the three families take turns
    #[arg(long, default_value_t = 300, value_parser = value_parser!(u32).range(1..))]
    count: u32,
}

fn main() -> ExitCode {
    let command = Command::parse();
    // A comparison that was cut short has not passed.
    let is_check = matches!(command, Command::JdkDiff(_));
    match run(command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) && !is_check => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Show { file, scenario } => file.with_text(|text| {
            executor_lab::show(
                text,
                scenario.as_deref(),
                anstream::stdout(),
                terminal::pause,
            )
        }),
        Command::Play { configuration } => terminal::play(&configuration.join(" ")),
        Command::Timeline {
            load,
            scenario,
            output,
        } => {
            let picture = match scenario.first() {
                None => executor_lab::timeline(&load.join(" "))?,
                Some(file) => Input { file: file.into() }.with_text(|text| {
                    let name = scenario.get(1).map(|name| name.to_string_lossy());
                    executor_lab::scenario_timeline(text, name.as_deref())
                })?,
            };
            match output {
                Some(file) => fs::write(&file, picture)
                    .with_context(|| format!("cannot write {}", file.display())),
                None => Ok(write!(io::stdout(), "{picture}")?),
            }
        }
        Command::Replay(file) => {
            file.with_text(|text| Ok(executor_lab::replay(text, io::stdout().lock())?))
        }
        Command::Record(file) => {
            let jdk = Jdk::find()?;
            file.with_text(|text| jdk.record(text, io::stdout()))
        }
        Command::Generate(sample) => {
            let mut scenarios = executor_lab::generate(sample.seed()).take(sample.count());
            scenarios.try_for_each(|scenario| Ok(write!(io::stdout(), "{}", scenario?)?))
        }
        Command::JdkDiff(sample) => Jdk::find()?.diff(sample.seed(), sample.count(), io::stdout()),
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(Error::Output(cause)) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
}

impl Input {
    /// Hands the file's text to `command`, and puts the file's name before a complaint.
    fn with_text<T>(&self, command: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let name = self.file.display();
        let bytes = self.read().with_context(|| format!("cannot read {name}"))?;
        // A byte order mark overrides UTF-8.
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        command(&text).with_context(|| name.to_string())
    }

    fn read(&self) -> io::Result<Vec<u8>> {
        if self.file != Path::new("-") {
            return fs::read(&self.file);
        }
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl Sample {
    fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(|| fastrand::u32(..).into())
    }

    fn count(&self) -> usize {
        self.count as usize
    }
}
